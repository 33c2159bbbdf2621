// Whether the page can be trusted right now: the chip in the top bar, the banner, and the panel with the details.
import { can, connection } from "./connection.js";
import { h } from "./dom.js";
import { count, dateAndTime, duration, titleOf } from "./format.js";
import { shop, status } from "./shop.js";
import { go, view } from "./view.js";
import { figures, icon, note, panel, waitingFor } from "./widgets.js";

/** The chip's look and label, and the banner's text if there is anything to say. */
function health() {
  const { healthy, staleSeconds } = shop();
  if (connection.state === "down") return ["bad", "Not connected", "shelfrank is not answering, so what you see may be out of date. The page keeps trying."];
  if (staleSeconds || connection.keyUnchecked) {
    const key = connection.keyUnchecked ? " Your key cannot be checked meanwhile, so you see only what is public." : "";
    // A screen reader must not read the alert again whenever the age changes.
    const age = staleSeconds && h("span", { "aria-live": "off" }, ` The figures are ${duration(staleSeconds)} old.`);
    return ["bad", "Database down", h("span", {}, "shelfrank cannot reach its database.", age, key)];
  }
  if (status.failure?.needsKey) return ["", "Needs a key"];
  if (status.failure || status.late) return ["warn", "Status unknown"];
  if (!status.data) return ["", "Connecting…"];
  return healthy ? ["good", "Healthy"] : ["warn", "Needs attention"];
}

export function healthChip() {
  const [kind, label] = health();
  const onclick = () => go({ panel: "health", weights: "", product: "" });
  return h("button", { id: "health-open", class: `chip ${kind}`, "aria-expanded": view.panel === "health", onclick }, label);
}

export function banner() {
  const [, , text] = health();
  return h("div", { id: "banner", class: "banner", role: "alert" }, text && h("p", {}, icon("alert"), text));
}

function details({ healthy, lag, problems = [], troubles = [], boards, timezone, temporalUiUrl }) {
  // The other troubles are among the problems.
  const minor = troubles.filter((trouble) => !trouble.unhealthy)
    .map(({ role, host, task, since, error }) => `the task "${task}" of the ${role} on ${host} has been failing since ${dateAndTime(since)}: ${error}`);
  const age = (seconds) => (seconds === null ? "none yet" : seconds < 10 ? "just now" : `${duration(seconds)} ago`);
  return [
    !healthy && h("p", { class: "notice warn" }, "Something needs an engineer. Until then, rankings or feeds may be behind."),
    problems.length + minor.length > 0 && [h("h3", {}, "For your engineer"), h("ul", { id: "problems", class: "problems" }, [...problems, ...minor].map((text) => h("li", {}, text)))],
    h("h3", {}, "When each board last changed"),
    figures({ id: "ages", rows: boards.map(({ period, ageSeconds }) => [titleOf(period.toLowerCase()), age(ageSeconds)]) }),
    lag !== undefined && h("p", { id: "lag", class: "note" }, `Events waiting to be counted: ${count(lag)}.`),
    note(`Days and hours are in shop time, ${timezone}.`),
    !can("read") && note("A key shows more."),
    temporalUiUrl && h("a", { id: "temporal", class: "button wide", href: temporalUiUrl, target: "_blank", rel: "noreferrer" }, "Open Temporal", icon("out")),
  ];
}

export const healthPanel = () => panel({ id: "health", title: "Status", byline: health()[1] },
  status.data && !status.failure && connection.state === "up" ? details(status.data) : waitingFor(status));
