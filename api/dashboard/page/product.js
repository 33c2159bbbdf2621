// The panel of one product: where it stands on the view's board, and why.
import { blockButton } from "./blocks.js";
import { board, boardParameters, isPaused } from "./board.js";
import { title } from "./board-card.js";
import { can } from "./connection.js";
import { h } from "./dom.js";
import { brandAndPrice, categoryName, counted, measure, nameOf, segmentName, titleOf, warnings, when } from "./format.js";
import { askForKey } from "./key.js";
import { explain } from "./parts.js";
import { rankChart } from "./rank-chart.js";
import { Resource } from "./resource.js";
import { isFuture } from "./time.js";
import { isLive, view } from "./view.js";
import { triedWeights } from "./weights.js";
import { button, figures, note, panel, picture, placeholder, waitingFor } from "./widgets.js";

const historySteps = { HOURLY: "hour", DAILY: "day", WEEKLY: "week", MONTHLY: "month", TRENDING: "day" };

const path = (end = "") => `products/${encodeURIComponent(view.product)}${end}`;
const onBoard = () => view.product && !isFuture() && boardParameters();
const seconds = () => (isLive() ? 10 : 30);

const facts = new Resource({ wanted: () => view.product && [path(), { list: view.list, segment: view.segment }], seconds });

const explanation = new Resource({
  wanted: () => can("read") && onBoard() && [path("/explanation"), { ...boardParameters(), weights: triedWeights() }],
  seconds,
});

const history = new Resource({
  wanted: () => !view.list && !triedWeights() && onBoard() && [path("/history"), boardParameters()],
  seconds: () => (isPaused() ? Infinity : 30),
});

const rankText = (rank) => (rank ? `#${rank}` : "–");

function reasonText(reason, { breakdown, minOrders, launchedWithin }) {
  return {
    BLOCKED: "It is blocked.",
    HIDDEN: "The catalog hides it from shoppers.",
    OUT_OF_STOCK: "It is out of stock.",
    OTHER_GROUP: "It is not in the category, or not of the brand, that you chose.",
    TOO_FEW_ORDERS: `This list needs ${counted(minOrders ?? 0, "order")} in 365 days, and it has ${breakdown.ordersInYear}.`,
    NOT_NEW: `This list takes products launched in the last ${counted(launchedWithin ?? 0, "day")}, and it is not one of them.`,
    NO_VALUE: view.period === "trending" ? "It is not rising, or it has under 1 point in these 24 hours." : "It has nothing that counts here in this period.",
  }[reason];
}

/** The figures of the product's row, if the board has one. Only for other products does the panel use the explanation's. */
function standing(answer, rankedId) {
  const at = answer.content.findIndex((item) => item.productId === rankedId), row = answer.content[at];
  if (row && !row.filled) return { ...row, reasons: [], above: answer.content[at - 1] };
  return explanation.data ? { ...explanation.data, filler: row, newer: isPaused() } : { filler: row };
}

function verdict(answer, { rank, filler, present }) {
  const where = [title(), when(answer.period, answer), segmentName(view.segment), answer.weights && "with your weights"].filter(Boolean).join(" · ");
  // Without a key, the page knows only the products that it has loaded.
  const absent = can("read") || answer.content.length === 0 ? "Not ranked" : `Not in ranks ${answer.content[0].rank} to ${answer.content.at(-1).rank}`;
  const place = rank ? `#${rank}` : filler ? `#${filler.rank}, as a filler` : absent;
  return h("div", { id: "verdict", class: `verdict ${rank ? "" : "unranked"}` }, h("strong", {}, place), note(where, present && `. Now it is ${present.rank ? `#${present.rank}` : "not ranked"}.`));
}

function why(answer, place) {
  const { reasons = [], above, filler, newer, breakdown } = place, { name, spell } = measure(answer);
  if (can("read") && !breakdown) return waitingFor(explanation);
  return [
    verdict(answer, place),
    newer && note("It is not on the paused board, so these figures are newer than the table's."),
    h("ul", { id: "reasons", class: "reasons" },
      filler && h("li", {}, "It is only here to keep the list full."),
      reasons.map((reason) => h("li", {}, reasonText(reason, place)))),
    breakdown ? [h("h3", {}, answer.by === "score" ? `Its ${name.toLowerCase()}` : "Its sales"), explain(answer, place)] :
      note("A key shows the views, likes and sales behind this. ", button({ kind: "link", onclick: () => askForKey() }, "Enter key")),
    above?.score !== undefined && h("p", { id: "above", class: "note" }, `Just above it: ${nameOf(above)}, with ${spell(above.score)}.`),
  ];
}

function rankHistory(answer, { rank, score, newer }) {
  if (!history.data) return false;
  // The newest place is the board on show, which may have been loaded at another moment.
  const places = history.data.content.map((place, i, all) => (i === all.length - 1 && rank && !newer ? { ...place, rank, score } : place));
  const { name, spell } = measure(answer), scored = places.some((place) => place.score !== undefined);
  const row = (place) => [when(answer.period, place), rankText(place.rank), ...scored ? [place.rank ? spell(place.score) : "–"] : []];
  return [
    h("h3", {}, `Rank by ${historySteps[answer.period] ?? "period"}`),
    places.some((place) => place.rank) ? [
      rankChart(answer.period, places),
      h("details", { id: "history" }, h("summary", {}, "Show as a table"), figures({ headings: ["When", "Rank", ...scored ? [name] : []], rows: places.toReversed().map(row) })),
    ] : note(`Not in the top ${history.data.depth} of this board, or of those before it.`),
  ];
}

const ranksNow = ({ ranks, categoryRanks }) => h("section", { id: "ranks-now" },
  h("h3", {}, "Right now, on the latest boards"),
  h("dl", { class: "tiles" }, Object.entries(ranks).map(([period, rank]) => h("div", {}, h("dt", {}, titleOf(period)), h("dd", {}, rankText(rank))))),
  h("ul", { class: "tags" }, categoryRanks.map(({ category, rank }) =>
    h("li", { class: "tag accent" }, `${view.list ? titleOf(view.list) : "Daily"}: #${rank} in ${categoryName(category)}`))));

function body(product) {
  const ranked = explanation.data?.rankedAs ?? product, answer = board.data;
  const place = answer && standing(answer, explanation.data ? ranked.productId : product.parentId ?? product.productId);
  return [
    h("ul", { id: "product-tags", class: "tags" }, warnings(product).map((text) => h("li", { class: "tag warn" }, text))),
    product.parentId && h("p", { id: "variant", class: "notice" },
      `This is a variant of ${ranked === product ? `product ${product.parentId}` : nameOf(ranked)}, and is ranked as part of it.`),
    h("section", { id: "why" }, answer ? why(answer, place) : !isFuture() && waitingFor(board)),
    h("section", { id: "past" }, answer && rankHistory(answer, place)),
    !isPaused() && facts.isFresh && ranksNow(facts.data),
    // Until the explanation has come, a variant's top parent is not known.
    blockButton(ranked, { disabled: can("admin") && Boolean(product.parentId) && !explanation.data, namesIt: ranked.productId !== product.productId }),
  ];
}

export function productPanel() {
  const product = [facts.data, facts.previous].find((found) => found?.productId === view.product);
  const heading = product ? { title: nameOf(product), byline: [brandAndPrice(product), `ID ${product.productId}`].filter(Boolean).join(" · "), picture: picture(product.imageUrl) } :
    { title: `Product ${view.product}` };
  const missing = () => (facts.failure?.status === 404 ? placeholder("box", "There is no such product", facts.failure.message) : waitingFor(facts, 6));
  return panel({ id: "product", close: { product: "" }, ...heading }, h("div", { key: view.product }, product ? body(product) : missing()));
}
