// The board's table. Rows outlive a refresh, so that focus stays where it is.
import { $, html, icon, picture, unseen, update } from "./dom.js";
import { brandAndPrice, count, measure, money, nameOf, warnings } from "./format.js";
import { bar, legend } from "./parts.js";
import { address, go, view, watch } from "./view.js";

const rows = new Map();
const calm = matchMedia("(prefers-reduced-motion: reduce)");

function movement(rank, before) {
  if (before === null) return html("span", { class: "new" }, "New");
  if (before === rank) return html("span", {}, html("span", { "aria-hidden": true }, "–"), unseen("unchanged"));
  const direction = before > rank ? "up" : "down";
  return html("span", { class: direction, title: `Was #${before}` }, icon(direction), unseen(`${direction} `), count(Math.abs(before - rank)));
}

function linkTo(product, link) {
  link.setAttribute("href", address({ product }));
  link.setAttribute("aria-current", product === view.product);
  return link;
}

function who(item) {
  const link = linkTo(item.productId, html("a", {}, nameOf(item)));
  const marks = warnings(item).map((text) => html("span", { class: "warn" }, text));
  return html("div", { class: "who" }, picture(item.imageUrl), html("div", {}, link, html("p", { class: "byline" }, ...marks, brandAndPrice(item))));
}

/** The columns that this answer can fill: a heading, classes, and the content for an item. */
function columnsOf(page, present) {
  const [first] = page.content;
  const { name, spell } = measure(view);
  const divided = name === "Score" && first.breakdown;
  const value = (item) => html("div", {}, bar(item.score / first.score, view, divided ? item.breakdown : null), html("span", {}, spell(item.score)));
  const holder = (item) => item && html("div", { class: "who" }, picture(item.imageUrl), html("p", {}, nameOf(item)));
  const counts = [
    ["Views", "count number minor", (item) => count(item.breakdown.views)],
    ["Likes", "count number minor", (item) => count(item.breakdown.likes)],
    ["Orders", "count number", (item) => count(item.breakdown.orders)],
    ["Units", "count number", (item) => count(item.breakdown.units)],
    ["Revenue", "revenue number", (item) => money(item.breakdown.revenue, 0)],
  ];
  update($("legend"), ...(divided ? legend(view, first.breakdown) : []));
  return [
    ["Rank", "rank", (item) => String(item.rank)],
    ["Move", "move", (item) => movement(item.rank, present ? item.present.rank : item.previousRank)],
    [present ? "With your weights" : "Product", "name", who],
    "score" in first && [name, "value number", value],
    present && ["Present order", "present", (_, i) => holder(present.content[i])],
    ...(first.breakdown && !present ? counts.filter(([heading]) => heading !== name) : []),
  ].filter(Boolean);
}

/** The colour that a column's count has in the bars, if they are divided. */
const swatchOf = (heading) => measure(view).name === "Score" && ["Views", "Likes", "Orders"].includes(heading) &&
  html("span", { class: `swatch ${heading.toLowerCase()}` });

function newRow(product) {
  return html("tr", {
    click(event) {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return; // the link opens elsewhere
      event.preventDefault();
      go({ product });
    },
  });
}

function fillRow(row, columns, item, place) {
  columns.forEach(([, classes, content], i) => {
    const cell = row.cells[i] ?? row.appendChild(classes === "name" ? html("th", { scope: "row" }) : html("td"));
    cell.className = classes;
    update(cell, content(item, place));
  });
  while (row.cells.length > columns.length) row.deleteCell(-1);
}

/** Puts the rows in order around the one with the focus, which moving would take from it. */
function arrange(wanted) {
  const body = $("rows");
  if (wanted.every((row, i) => body.rows[i] === row)) return;
  const tops = new Map([...body.rows].map((row) => [row, row.offsetTop]));
  const held = wanted.findIndex((row) => row.contains(document.activeElement));
  body.prepend(...wanted.slice(0, Math.max(held, 0)));
  body.append(...wanted.slice(held + 1));
  for (const row of calm.matches ? [] : wanted) {
    const distance = tops.get(row) - row.offsetTop;
    if (distance) row.animate({ translate: [`0 ${distance}px`, "0 0"] }, { duration: 450, easing: "ease-in-out" });
  }
}

export function focusProduct(product, options) {
  (rows.get(product)?.querySelector("a") ?? $("title")).focus(options);
}

/** Shows a page of a board, beside the present order if that is given. */
export function showRows(page, present) {
  const focused = [...rows].find(([, row]) => row.contains(document.activeElement))?.[0];
  const listed = new Set(page.content.map((item) => item.productId));
  for (const [product, row] of rows) {
    if (!listed.has(product) && rows.delete(product)) row.remove();
  }
  $("table").hidden = listed.size === 0;
  if (listed.size > 0) {
    const columns = columnsOf(page, present);
    update($("headings"), ...columns.map(([heading, classes]) =>
      html("th", { scope: "col", class: classes }, swatchOf(heading), heading)));
    page.content.forEach((item, place) => {
      if (!rows.has(item.productId)) rows.set(item.productId, newRow(item.productId));
      fillRow(rows.get(item.productId), columns, item, place);
    });
    arrange([...listed].map((product) => rows.get(product)));
  }
  if (focused && !$("rows").contains(document.activeElement)) focusProduct(focused, { preventScroll: true });
}

watch(() => view, () => rows.forEach((row, product) => linkTo(product, row.querySelector("a"))));
