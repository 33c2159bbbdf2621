// The card that shows the board: its heading, buttons, notices, table and pages.
import { board, isPaused, itemsOnPage, rowsPerPage, setPaused } from "./board.js";
import { can, connection } from "./connection.js";
import { $, h } from "./dom.js";
import { downloadButton, exportButton } from "./download.js";
import { emptyBoard, missingBoard } from "./empty.js";
import { measureToggle } from "./filters.js";
import { categoryName, count, counted, measure, segmentName, titleOf, when } from "./format.js";
import { withKey } from "./key.js";
import { legend } from "./parts.js";
import { table } from "./rows.js";
import { shop } from "./shop.js";
import { daysIn, earliest } from "./time.js";
import { choose, go, isLatest, isLive, noTime, view } from "./view.js";
import { button } from "./widgets.js";

const boardTitles = { score: "Top products", orders: "Most orders", units: "Most units sold", revenue: "Highest revenue" };

/** Which products the view is narrowed to, as the end of a title. */
export const shelfName = () => (view.category && ` in ${categoryName(view.category)}`) + (view.brand && ` from ${view.brand}`);

export function title() {
  if (view.list) return titleOf(view.list) + shelfName();
  return (view.period === "trending" ? "Trending" : boardTitles[view.by] ?? boardTitles.score) + shelfName();
}

function liveButton() {
  const [label, kind] = isPaused() ? ["Paused", "paused"] : board.isFresh ? ["Live", "good"] : ["Not updating", "warn"];
  const hint = isPaused() ? "resume updates" : "pause updates";
  return h("button", { id: "live", class: `chip ${kind}`, title: titleOf(hint), "aria-label": `${label}: ${hint}`, onclick: () => setPaused(!isPaused()) }, label);
}

const byline = (answer) => h("p", { class: "byline" },
  h("span", { id: "subtitle" }, [answer && when(answer.period, answer) + (answer.hour ? " shop time" : ""), segmentName(view.segment)].filter(Boolean).join(" · ")),
  isLive() && board.data && liveButton(),
  !isLatest() && view.period !== "span" && button({ id: "latest", kind: "link", onclick: () => choose(noTime) }, "Back to the latest"));

function tuneButton() {
  const [id, panel, label, reason] = view.list ? ["edit-open", "edit", "Edit list", "Editing a list"] : ["weights-open", "weights", "Try weights", "Trying other weights"];
  const onclick = () => withKey("admin", reason, () => go({ panel, by: "", product: "" }));
  return button({ id, icon: "sliders", "aria-expanded": view.panel === panel, onclick }, label);
}

/** Says when a board of several days stands for fewer. */
function coverageNotice({ period, from, to, windowDays, totalElements }) {
  const { today } = shop();
  if (!today || !from || from === to || period === "LIST" || totalElements === 0 || windowDays >= daysIn(from, to)) return "";
  const begun = daysIn(from, earliest(to, today));
  if (windowDays >= begun) return `This period is not over: it has ${count(begun)} of its ${counted(daysIn(from, to), "day")} so far.`;
  return `Only ${count(windowDays)} of these ${counted(daysIn(from, to), "day")} ${windowDays === 1 ? "has" : "have"} any data.`;
}

/** Why the figures on show are not being renewed. A lost connection or database has a banner of its own. */
function whyStuck() {
  if (!board.data || isPaused() || connection.state !== "up") return "";
  if (board.failure) return board.failure.message;
  if (board.late) return "shelfrank is slow to answer.";
  return board.stale && !shop().staleSeconds && "shelfrank cannot work out newer figures right now.";
}

function notices(answer) {
  const stuck = whyStuck();
  return h("div", { id: "notices", role: "status" },
    stuck && h("p", { class: "notice warn" }, `${stuck} These are the last figures that arrived.`),
    answer && coverageNotice(answer) && h("p", { class: "notice" }, coverageNotice(answer)));
}

function footer(answer, items) {
  const turn = (by) => () => {
    go({ page: String(Number(view.page) + by) });
    if ($("board").getBoundingClientRect().top < 0) $("board").scrollIntoView();
  };
  const explained = measure(answer).name === "Score" && items[0].breakdown;
  return h("footer", {},
    explained && legend(answer, items),
    can("read") && !answer.weights && exportButton(),
    h("nav", { "aria-label": "Pages" },
      h("span", { id: "range" }, `${count(items[0].rank)}–${count(items.at(-1).rank)} of ${count(answer.totalElements)}`),
      button({ id: "page-before", kind: "square", icon: "left", "aria-label": "Previous page", disabled: view.page === "1", onclick: turn(-1) }),
      button({ id: "page-after", kind: "square", icon: "right", "aria-label": "Next page", disabled: view.page * rowsPerPage >= answer.totalElements, onclick: turn(1) })));
}

function content() {
  const loading = !board.data && !board.failure && !board.late && connection.state === "up";
  const answer = board.data ?? (loading && board.previous), items = answer ? itemsOnPage(answer) : [];
  if (items.length > 0) return [table(answer, items, loading), footer(answer, items)];
  return board.data ? emptyBoard(board.data) : missingBoard();
}

export const boardCard = () => h("section", { id: "board", class: "card board", "aria-labelledby": "title" },
  h("header", {},
    h("div", {}, h("h1", { id: "title", tabindex: -1 }, title()), byline(board.data)),
    h("div", { class: "actions" }, measureToggle(), tuneButton(), downloadButton())),
  notices(board.data),
  content());
