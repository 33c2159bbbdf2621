// The parts of a score.
import { figures, html } from "./dom.js";
import { count, money, points, signalName } from "./format.js";

const coreSignals = { view: ["views", "Views"], like: ["likes", "Likes"], order: ["orders", "Orders"] };
const furtherColours = 3;

/** Each part has a class that gives its colour, a name, what was counted, and its points. */
function partsOf(view, breakdown) {
  const signal = (id, colour, name) => ({ colour, name, counted: count(breakdown.signals[id]), size: breakdown.points.signals[id] });
  const further = Object.keys(breakdown.signals).filter((id) => !Object.hasOwn(coreSignals, id));
  return [
    ...Object.entries(coreSignals).map(([id, [colour, name]]) => signal(id, colour, name)),
    ...further.map((id, i) => signal(id, `further-${i % furtherColours}`, signalName(id))),
    { colour: "amount", name: "Order value", counted: money(breakdown.revenue), size: breakdown.points.amount },
    // Only a daily score has a carry-over.
    view.period === "daily" && view.by === "score" &&
      { colour: "carriedOver", name: "From the day before", counted: "", size: breakdown.points.carriedOver },
  ].filter(Boolean);
}

const named = ({ colour, name }) => html("span", {}, html("span", { class: `swatch ${colour}` }), name);

export const legend = (view, breakdown) => partsOf(view, breakdown).map((part) => html("li", {}, named(part)));

/** A bar of a length from 0 to 1, divided as a breakdown's points are if there is one. */
export function bar(length, view, breakdown) {
  const element = html("div", { class: "bar", "aria-hidden": true });
  element.style.width = `${Math.max(100 * length, 3).toFixed(1)}%`;
  for (const { colour, size } of breakdown ? partsOf(view, breakdown) : [{ colour: "whole", size: 1 }]) {
    if (size > 0) element.appendChild(html("span", { class: colour })).style.flexGrow = size * 10_000; // below 1 it would not fill
  }
  return element;
}

export function explain(view, breakdown) {
  const listed = partsOf(view, breakdown);
  const total = listed.reduce((sum, { size }) => sum + size, 0);
  const rows = listed.map((part) => [named(part), part.counted, points(part.size)]);
  const notes = [`Units sold: ${count(breakdown.units)}.`];
  if (view.period === "trending") notes.push(`Points in the 24 hours before: ${points(breakdown.earlierPoints)}.`);
  return [
    bar(1, view, breakdown),
    figures(["Part", "Counted", "Points"], rows, ["Total", "", points(total)]),
    html("p", { class: "byline" }, notes.join(" ")),
  ];
}
