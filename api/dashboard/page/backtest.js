// How many of the shop's past orders the edited list would have caught, beside the saved one and plain best sellers.
import { shelfName } from "./board-card.js";
import { h } from "./dom.js";
import { count, counted, percent, segmentName, shortDayName, titleOf, when } from "./format.js";
import { draftForm, draftProblem, isEditing, isLoaded, recipeOf, savedForm } from "./recipe.js";
import { Resource } from "./resource.js";
import { shop } from "./shop.js";
import { addDays, daysIn, earliest, latest } from "./time.js";
import { view } from "./view.js";
import { note, placeholder, waitingFor } from "./widgets.js";

const testedDays = 90;
/** One day's orders are too few to draw, so each point of a line covers this many days. */
const smoothedDays = 7;

const windows = { yesterday: "yesterday", week: "7 days", "30Days": "30 days", "90Days": "90 days", allTime: "all time" };

/** The last days that have ended and have a day of data before them, or nothing. */
function days() {
  const { data, today } = shop();
  if (!data) return false;
  const to = earliest(data.to, addDays(today, -1)), from = latest(addDays(data.from, 1), addDays(to, 1 - testedDays));
  return from <= to && { from, to };
}

function requestFor(form) {
  const { weights, halfLife, minOrders, launchedWithin, borrow } = recipeOf(form), { list, category, brand, segment } = view;
  return ["backtest", {
    list, category, brand, segment, ...days(), halfLife, minOrders: String(minOrders), launchedWithin: String(launchedWithin), borrow: String(borrow),
    weights: weights ? Object.entries(weights).map((pair) => pair.join("=")).join() : "shop",
  }];
}

const isTestable = () => isEditing() && isLoaded() && days();

const hasDraft = () => isTestable() && !draftProblem() && JSON.stringify(requestFor(draftForm())) !== JSON.stringify(requestFor(savedForm()));

const once = { seconds: () => Infinity, timeoutSeconds: 600 };
const saved = new Resource({ ...once, wanted: () => isTestable() && requestFor(savedForm()) });
// It waits for the other, since a replica runs one backtest at a time.
const draft = new Resource({ ...once, wanted: () => saved.data && hasDraft() && requestFor(draftForm()), delay: () => 300 });

/** For each day with orders, the share that one top caught in the days up to it. */
function smoothed(report, top) {
  return report.days.map(({ date }) => {
    const recent = report.days.filter((day) => day.date <= date && day.date > addDays(date, -smoothedDays));
    const total = (read) => recent.reduce((sum, day) => sum + read(day), 0);
    return { date, share: total((day) => day.caught[top]) / total((day) => day.orders) };
  });
}

function chart(lines, { from, to }) {
  const shares = lines.flatMap(({ points }) => points.map(({ share }) => 100 * share));
  const [least, most] = [Math.min(...shares), Math.max(...shares)];
  const step = [0.5, 1, 2, 5, 10, 20, 25].find((size) => Math.ceil(most / size) - Math.floor(least / size) <= 5);
  const high = Math.max(Math.ceil(most / step), 1) * step, low = Math.min(Math.floor(least / step) * step, high - step);
  const levels = Array.from({ length: (high - low) / step + 1 }, (_, i) => high - i * step);
  const last = daysIn(from, to) - 1, x = (date) => (last ? (100 * (daysIn(from, date) - 1)) / last : 50), y = (level) => (100 * (high - level)) / (high - low);
  const labelled = [...new Set([0, 1, 2, 3].map((i) => addDays(from, Math.round((i * last) / 3))))];
  return h("div", { id: "backtest-chart", class: "line-chart", role: "img", "aria-label": `The share of orders caught over time by ${lines.map(({ label }) => label).join(", ")}. The totals follow.` },
    h("div", { class: "levels" }, levels.map((level) => h("span", {}, percent(level / 100, step < 1 ? 1 : 0)))),
    h("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
      levels.map((level) => h("line", { class: "grid", x1: 0, x2: 100, y1: y(level), y2: y(level) })),
      // The closing h0 makes a line of one day show as a dot.
      lines.toReversed().map(({ kind, points }) => h("path", { key: kind, class: `line-${kind}`, d: `M${points.map(({ date, share }) => `${x(date)},${y(100 * share)}`).join("L")}h0` }))),
    h("div", { class: "dates" }, labelled.map((date) => h("span", {}, shortDayName(date)))));
}

function comparison(base, tried) {
  const difference = tried && tried.caught.list - base.caught.list;
  if (!tried) return `The saved list's top ${base.size} caught ${percent(base.catchRates.list)} of ${counted(base.orders, "order")}.`;
  const change = difference === 0 ? "as many orders as" : `${counted(Math.abs(difference), `${difference > 0 ? "more" : "fewer"} order`)} than`;
  return `Your change would have caught ${change} the saved list, out of ${count(base.orders)}.`;
}

function results(base, tried) {
  const best = Object.keys(windows).reduce((a, b) => (base.caught[b] > base.caught[a] ? b : a));
  const tops = [
    ...tried ? [{ kind: "draft", label: "Your change", report: tried, top: "list" }] : [],
    { kind: tried ? "saved" : "draft", label: "The saved list", report: base, top: "list" },
    ...Object.entries(windows).map(([top, name]) => ({ kind: top === best ? "window" : "other", label: `Most orders, ${name}`, report: base, top })),
    { kind: "other", label: "The best possible", report: base, top: "hindsight" },
  ];
  const lines = tops.filter(({ kind }) => kind !== "other").map((line) => ({ ...line, points: smoothed(line.report, line.top) }));
  const row = ({ kind, label, report, top }) => h("tr", { key: label, class: `line-${kind}` }, h("th", { scope: "row" }, label),
    h("td", {}, h("div", { class: "bar", style: { width: `${(100 * report.caught[top]) / base.caught.hindsight}%` } })),
    h("td", { class: "number" }, percent(report.catchRates[top])));
  return [
    h("p", { id: "comparison", class: "comparison", role: "status" }, comparison(base, tried)),
    h("ul", { class: "legend" }, lines.map(({ kind, label }) => h("li", { class: `line-${kind}` }, h("span", { class: "swatch" }), label))),
    chart(lines, base),
    h("table", { id: "catch-rates", class: "catch-rates", "aria-label": "The share of all orders that each top caught" }, h("tbody", {}, tops.map(row))),
    note(`Each day takes the top ${base.size} as it stood that morning, and counts the orders that went to it. A line shows ${smoothedDays} days at a time. `,
      "Past stock is not known, nor what shoppers would have bought had they seen the list."),
  ];
}

function content() {
  if (shop().today && !days()) return placeholder("calendar", "There is nothing to test on yet", "A backtest needs two days of data that have ended. You can still edit and save.");
  // A 503 mostly means that someone else's backtest is running, so it is waited out.
  const failure = [saved, draft].map((test) => test.failure).find((found) => found && found.status !== 503);
  if (!saved.data || failure) return waitingFor({ failure }, 6);
  if (saved.data.orders === 0) return placeholder("box", "There are no orders to test on", "These products had none in these days.");
  return h("div", { class: "backtest", "aria-busy": Boolean(hasDraft() && !draft.data) }, results(saved.data, hasDraft() && (draft.data ?? draft.previous)));
}

export const backtestCard = () => h("section", { id: "backtest", class: "card board", "aria-labelledby": "title" },
  h("header", {}, h("div", {},
    h("h1", { id: "title", tabindex: -1 }, `Backtest of ${titleOf(view.list).toLowerCase()}${shelfName()}`),
    h("p", { class: "byline" }, [days() && when("CUSTOM", days()), segmentName(view.segment)].filter(Boolean).join(" · ")))),
  content());
