// The parts of a score.
import { figures, html } from "./dom.js";
import { count, money, points } from "./format.js";

const parts = [
  { id: "views", name: "Views", counted: (b) => count(b.views) },
  { id: "likes", name: "Likes", counted: (b) => count(b.likes) },
  { id: "orders", name: "Orders", counted: (b) => count(b.orders) },
  { id: "amount", name: "Order value", counted: (b) => money(b.revenue) },
  { id: "carriedOver", name: "From the day before", counted: () => "" },
];

// Only a daily score has a carry-over.
const partsOf = (view) => parts.filter(({ id }) => id !== "carriedOver" || view.period === "daily" && view.by === "score");

const named = ({ id, name }) => html("span", {}, html("span", { class: `swatch ${id}` }), name);

export const legend = (view) => partsOf(view).map((part) => html("li", {}, named(part)));

/** A bar of a length from 0 to 1, divided as a breakdown's points are if there is one. */
export function bar(length, breakdown) {
  const element = html("div", { class: "bar", "aria-hidden": true });
  element.style.width = `${Math.max(100 * length, 3).toFixed(1)}%`;
  for (const [id, size] of Object.entries(breakdown?.points ?? { whole: 1 })) {
    if (size > 0) element.appendChild(html("span", { class: id })).style.flexGrow = size * 10_000; // below 1 it would not fill
  }
  return element;
}

export function explain(view, breakdown) {
  const listed = partsOf(view);
  const total = listed.reduce((sum, { id }) => sum + breakdown.points[id], 0);
  const rows = listed.map((part) => [named(part), part.counted(breakdown), points(breakdown.points[part.id])]);
  const notes = [`Units sold: ${count(breakdown.units)}.`];
  if (view.period === "trending") notes.push(`Points in the 24 hours before: ${points(breakdown.earlierPoints)}.`);
  return [
    bar(1, { points: Object.fromEntries(listed.map(({ id }) => [id, breakdown.points[id]])) }),
    figures(["Part", "Counted", "Points"], rows, ["Total", "", points(total)]),
    html("p", { class: "byline" }, notes.join(" ")),
  ];
}
