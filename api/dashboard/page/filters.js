// The controls that narrow a board or a list. Each shows a part of the view and changes only that.
import { showsEverything } from "./board.js";
import { can } from "./connection.js";
import { h } from "./dom.js";
import { categoryName, monthName, timeName, titleOf } from "./format.js";
import { withKey } from "./key.js";
import { redraw } from "./redraw.js";
import { choices, shop } from "./shop.js";
import { addDays, addMonth, atHour, chosenDay, chosenHour, earliest, firstOfMonth, hours, isDay, latest, onDay, step } from "./time.js";
import { choose, isOfHours, view } from "./view.js";
import { button, options, select, toggle } from "./widgets.js";

const dayInput = (id, label, day, changesFor) => h("input", {
  id, type: "date", min: "2000-01-01", max: shop().today, required: true, "aria-label": label, value: isDay(day) ? day : "",
  // A year that is still being typed is out of range. Leaving the field then puts the view's day back.
  onchange: ({ target }) => target.validity.valid && choose(changesFor(target.value)),
  onblur: redraw,
});

function monthSelect() {
  const { today, data } = shop(), chosen = isDay(chosenDay()) ? firstOfMonth(chosenDay()) : "";
  const oldest = firstOfMonth(latest("2000-01-01", earliest(data?.from ?? today, addDays(today, -365)))), months = [];
  for (let month = firstOfMonth(today); month >= oldest; month = addMonth(month, -1)) months.push(month);
  const offered = [...new Set([...months, chosen])].filter(Boolean);
  return select({ id: "month", "aria-label": "Month", value: chosen, onchange: (month) => choose(onDay(month)) }, options(offered.map((month) => [month, monthName(month)])));
}

function timeInputs() {
  if (isOfHours()) {
    return select({ id: "hour", "aria-label": "Hour, in shop time", value: String(chosenHour()), onchange: (back) => choose(atHour(Number(back))) },
      options(hours().map((start, back) => [String(back), timeName(start)])));
  }
  if (view.period === "monthly") return monthSelect();
  if (view.period !== "span") return dayInput("date", view.list || view.period === "daily" ? "Day" : "Last day", chosenDay(), onDay);
  return [
    dayInput("from", "First day", view.from, (from) => ({ from, to: latest(from, view.to) })),
    dayInput("to", "Last day", view.to, (to) => ({ from: earliest(view.from || to, to), to })),
  ];
}

const arrow = (id, direction, iconName, label) =>
  button({ id, kind: "square", icon: iconName, "aria-label": label, disabled: !step(direction), onclick: () => choose(step(direction) || {}) });

const timeControls = () => h("div", { id: "when", class: "when", role: "group", "aria-label": "Time" },
  arrow("earlier", -1, "left", "One period earlier"), timeInputs(), arrow("later", 1, "right", "One period later"));

/** A select of some values, and of the chosen one even if the shop no longer has it. */
function filter({ id, label, all, values, chosen, spell = String, onchange }) {
  const offered = [...new Set([...values, chosen])].filter(Boolean);
  return offered.length > 0 && select({ id, class: chosen && "chosen", "aria-label": label, value: chosen, onchange },
    options([["", all], ...offered.map((value) => [value, spell(value)])]));
}

/** One select for each name of segment. An address can name several values of one, which then make one option. */
function segmentFilters() {
  const segments = new Map(Object.entries(choices().segments));
  const names = new Set([...segments.keys(), ...view.segment.map((label) => label.split(":")[0])]);
  return [...names].sort((a, b) => (b === "market") - (a === "market")).map((name) => {
    const isOwn = (label) => label.startsWith(`${name}:`);
    return filter({
      id: `segment-${name}`, label: titleOf(name), all: `${titleOf(name)}: all`,
      values: (segments.get(name) ?? []).map((value) => `${name}:${value}`), chosen: view.segment.filter(isOwn).join("\n"),
      spell: (labels) => `${titleOf(name)}: ${labels.split("\n").map((label) => label.slice(name.length + 1)).join(" + ")}`,
      onchange: (labels) => choose({ segment: [...view.segment.filter((label) => !isOwn(label)), ...labels.split("\n")] }),
    });
  });
}

export const measureToggle = () => !view.list && view.period !== "trending" && toggle(
  { id: "by", legend: "Rank by", value: view.by, onchange: (by) => (by === "score" ? choose({ by }) : withKey("read", "Seeing sales figures", () => choose({ by, panel: "", weights: "" }))) },
  [["score", "Score"], ["orders", "Orders"], ["units", "Units"], ["revenue", "Revenue"]]);

const includeToggle = () => toggle(
  { id: "include", legend: "Products", value: showsEverything() ? "unblocked" : "listed", onchange: (include) => withKey("read", "Seeing everything that sold", () => choose({ include })) },
  [["listed", "What shoppers see"], ["unblocked", "Everything that sold"]]);

/** A backtest has its own days and rules, so beside the editor only the filters of products apply. */
export const filters = (editing) => h("div", { class: "filters", role: "group", "aria-label": "Filters" },
  h("div", { class: "selects" }, segmentFilters(),
    filter({ id: "category", label: "Category", all: "All categories", values: choices().categories, chosen: view.category, spell: categoryName, onchange: (category) => choose({ category }) }),
    filter({ id: "brand", label: "Brand", all: "All brands", values: choices().brands, chosen: view.brand, onchange: (brand) => choose({ brand }) })),
  !editing && [
    shop().today && (!view.list || can("read")) && timeControls(),
    includeToggle(),
  ]);
