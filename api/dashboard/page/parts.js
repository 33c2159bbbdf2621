// The parts of the number that a product is ranked by.
import { h } from "./dom.js";
import { count, counted, digitsFor, measure, money, points, shortDayName, titleOf } from "./format.js";
import { figures, note } from "./widgets.js";

const builtInSignals = { order: "Orders", view: "Views", like: "Likes", cart: "Adds to cart" };
const ownColours = 2;

/** The points that trending adds to those of the day before, so that one order on a quiet product is no boom. */
const trendingDamping = 10;

/** Each part has a class that gives its colour, a name, what was counted, and its points. */
function partsOf({ period }, breakdown) {
  const signal = (id, colour, name) => ({ colour, name, counted: count(breakdown.signals[id]), size: breakdown.points.signals[id] });
  const own = Object.keys(breakdown.signals).filter((id) => !Object.hasOwn(builtInSignals, id));
  const earlier = { LIST: "Earlier days", DAILY: "From the day before" }[period];
  return [
    ...Object.entries(builtInSignals).map(([id, name]) => signal(id, id, name)),
    ...own.map((id, i) => signal(id, `own-${i % ownColours}`, titleOf(id))),
    { colour: "amount", name: "Order value", counted: money(breakdown.revenue), size: breakdown.points.amount },
    ...earlier ? [{ colour: "earlier", name: earlier, counted: "", size: breakdown.points.carriedOver }] : [],
  ];
}

const named = ({ colour, name }) => h("span", {}, h("span", { class: `swatch part-${colour}` }), name);

/** Names the colours that are in the bars of some items. */
export function legend(heading, items) {
  const parts = items.filter((item) => item.breakdown).map((item) => partsOf(heading, item.breakdown));
  const shown = parts[0].filter((_, i) => parts.some((ofItem) => ofItem[i].size > 0));
  return h("ul", { class: "legend", "aria-label": "The parts of a score" }, shown.map((part) => h("li", {}, named(part))));
}

/** A bar of a length from 0 to 1, divided as a breakdown's points are if there is one. */
export function bar(length, heading, breakdown) {
  const parts = (breakdown ? partsOf(heading, breakdown) : [{ colour: "whole", size: 1 }]).filter(({ size }) => size > 0);
  const total = sum(parts.map(({ size }) => size));
  return h("div", { class: "bar", "aria-hidden": true, style: { width: `${Math.max(100 * length, 3)}%` } },
    parts.map(({ colour, size }) => h("span", { class: `part-${colour}`, style: { flexGrow: (1000 * size) / total } })));
}

const sum = (values) => values.reduce((a, b) => a + b, 0);

/** Rounds values so that they add up to the rounded total. What is left over goes to those that rounding changed most. */
function roundToTotal(values, total, digits) {
  const scale = 10 ** digits, units = values.map((value) => Math.round(value * scale));
  const left = Math.round(total * scale) - sum(units), direction = Math.sign(left);
  const loss = (i) => direction * (values[i] * scale - units[i]);
  const takers = [...values.keys()].filter((i) => values[i] !== 0).sort((a, b) => loss(b) - loss(a));
  for (let n = 0; takers.length > 0 && n < Math.abs(left); n++) units[takers[n % takers.length]] += direction;
  return units.map((unit) => unit / scale);
}

function explainSales(heading, breakdown) {
  const { name } = measure(heading);
  const rows = [["Orders", count(breakdown.orders)], ["Units", count(breakdown.units)], ["Revenue", money(breakdown.revenue)]];
  return [
    figures({ id: "parts", rows: rows.filter(([own]) => own !== name), totals: rows.filter(([own]) => own === name) }),
    note("Cancels, refunds and returns are taken off."),
  ];
}

function explainGrowth(heading, breakdown, score, recent) {
  const [now, before] = [points(recent, 2), points(breakdown.earlierPoints, 2)];
  const growth = score ?? (recent - breakdown.earlierPoints) / (breakdown.earlierPoints + trendingDamping);
  return {
    totals: [["These 24 hours", "", now], ["The 24 hours before", "", before], ["Growth", "", measure(heading).spell(growth)]],
    remark: `Growth is (${now} − ${before}) ÷ (${before} + ${trendingDamping}). The ${trendingDamping} keeps a quiet product from leaping ahead on one order.`,
  };
}

const listRemark = ({ to, halfLifeDays }, { ordersInYear }) => `The counts are those of ${shortDayName(to)}. What came before loses half its worth ` +
  `in ${counted(halfLifeDays, "day")}. It has ${counted(ordersInYear, "order")} in 365 days.`;

/** Explains the score of a row. A product that is not ranked has no score, only its parts. */
export function explain(heading, { breakdown, score }) {
  if (heading.by !== "score") return explainSales(heading, breakdown);
  const trending = heading.period === "TRENDING";
  // A list weighs few signals, and the rest would only be in the way.
  const parts = partsOf(heading, breakdown).filter(({ size, colour }) => size !== 0 || (heading.list ? colour === "earlier" : ["order", "view", "like"].includes(colour)));
  const sizes = parts.map(({ size }) => size), total = (!trending && score) || sum(sizes), digits = trending ? 2 : digitsFor(total);
  const { totals, remark } = trending ? explainGrowth(heading, breakdown, score, total) :
    { totals: [["Score", "", points(total)]], remark: heading.list && listRemark(heading, breakdown) };
  const rows = roundToTotal(sizes, total, digits).map((size, i) => [named(parts[i]), parts[i].counted, points(size, digits)]);
  return [total > 0 && bar(1, heading, breakdown), figures({ id: "parts", headings: ["Part", "Counted", "Points"], rows, totals }), remark && note(remark)];
}
