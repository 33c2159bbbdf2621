// The table of a board or a list.
import { h } from "./dom.js";
import { brandAndPrice, count, measure, money, nameOf, warnings } from "./format.js";
import { bar } from "./parts.js";
import { address, view } from "./view.js";
import { follow, icon, picture, unseen } from "./widgets.js";

const calm = matchMedia("(prefers-reduced-motion: reduce)");

function movement({ rank, previousRank, present, filled }) {
  const before = present ? present.rank : previousRank;
  if (filled) return "";
  if (before === null) return h("span", { class: "new" }, "New");
  if (before === rank) return h("span", {}, h("span", { "aria-hidden": true }, "–"), unseen("unchanged"));
  const direction = before > rank ? "up" : "down";
  return h("span", { class: direction, title: `Was #${before}` }, icon(direction), unseen(`${direction} `), count(Math.abs(before - rank)));
}

const product = (item) => h("div", { class: "who" }, picture(item.imageUrl), h("div", {},
  h("a", { id: `row-${item.productId}`, href: address({ product: item.productId }), "aria-current": item.productId === view.product }, nameOf(item)),
  h("p", { class: "note" },
    warnings(item).map((text) => h("span", { class: "tag warn" }, text)),
    item.filled && h("span", { class: "tag", title: "It only fills the list up" }, "Filler"),
    brandAndPrice(item))));

/** Each has a heading, classes that say when it gives way on a narrow screen, and its text for a breakdown. */
const countColumns = {
  board: [
    ["Views", "count minor", ({ views }) => count(views)],
    ["Likes", "count minor", ({ likes }) => count(likes)],
    ["Orders", "count", ({ orders }) => count(orders)],
    ["Units", "count", ({ units }) => count(units)],
    ["Revenue", "wide", ({ revenue }) => money(revenue)],
  ],
  list: [
    ["Orders that day", "count wide", ({ orders }) => count(orders)],
    ["Orders in a year", "wide", ({ ordersInYear }) => count(ordersInYear)],
  ],
};

/** The columns that an answer can fill: a heading, classes, and the content for an item. */
function columnsOf(answer) {
  const [top] = answer.content, { name, spell } = measure(answer);
  const value = (item) => !item.filled &&
    h("div", {}, bar(item.score / top.score, answer, name === "Score" && item.breakdown), h("span", {}, spell(item.score)));
  const counts = top.breakdown && !answer.weights ? countColumns[answer.list ? "list" : "board"] : [];
  return [
    ["Rank", "rank", (item) => count(item.rank)],
    ["Move", "move", movement],
    [answer.weights ? "With your weights" : "Product", "name", product],
    ..."score" in top ? [[name, "value number", value]] : [],
    ...answer.weights ? [["Rank now", "present number", ({ present }) => (present.rank ? `#${present.rank}` : "–")]] : [],
    ...counts.filter(([heading]) => heading !== name).map(([heading, classes, text]) => [heading, `${classes} number`, (item) => item.breakdown && text(item.breakdown)]),
  ];
}

export function table(answer, items, loading) {
  const columns = columnsOf(answer);
  const row = (item) => h("tr", { key: item.productId, onclick: follow({ product: item.productId }) }, columns.map(([, classes, content]) =>
    h(classes === "name" ? "th" : "td", { class: classes, scope: classes === "name" && "row" }, content(item))));
  return h("table", { id: "table", "aria-labelledby": "title", "aria-busy": loading },
    h("thead", {}, h("tr", { id: "headings" }, columns.map(([heading, classes]) => h("th", { scope: "col", class: classes }, heading)))),
    h("tbody", { id: "rows" }, items.map(row)));
}

/** Notes where the rows are. What it returns slides those that have since moved to their new places. */
export function trackRows() {
  const tops = calm.matches ? [] : [...document.querySelectorAll("#rows tr")].map((row) => [row, row.rowIndex, row.offsetTop]);
  return () => tops.filter(([row, index]) => row.isConnected && row.rowIndex !== index).forEach(([row, , top]) =>
    row.animate({ translate: [`0 ${top - row.offsetTop}px`, "0 0"] }, { duration: 450, easing: "ease-in-out" }));
}
