// The lists and boards to choose from: a sidebar where there is room, and else a menu.
import { h } from "./dom.js";
import { titleOf } from "./format.js";
import { withKey } from "./key.js";
import { choices, shop } from "./shop.js";
import { addDays, isDay } from "./time.js";
import { go, isOfHours, noTime, view } from "./view.js";
import { button, link, options, select } from "./widgets.js";

const periods = { hourly: "Hourly", daily: "Daily", weekly: "Weekly", monthly: "Monthly", last_30_days: "30 days", trending: "Trending", span: "Any dates" };

function toList(list) {
  const keepsPanel = view.panel !== "weights";
  return { ...noTime, list, page: "", weights: "", panel: keepsPanel ? view.panel : "" };
}

/** A chosen day carries over to the other periods of days. */
function toPeriod(period) {
  const day = [view.date, view.to].find(isDay) ?? "";
  const changes = { ...noTime, list: "", period, page: "", panel: view.panel === "edit" ? "" : view.panel };
  if (period === "trending") return { ...changes, by: "" };
  if (period !== "span") return { ...changes, date: isOfHours(period) ? "" : day };
  const to = day || shop().today;
  return to ? { ...changes, from: addDays(to, -13), to } : changes;
}

function groups() {
  const lists = [...new Set([...choices().lists, view.list])].filter(Boolean);
  return [
    ["Lists", lists.map((list) => ({ id: `list-${list}`, label: titleOf(list), changes: toList(list), current: list === view.list }))],
    ["Boards", Object.entries(periods).map(([period, label]) => ({ id: `period-${period}`, label, changes: toPeriod(period), current: period === view.period }))],
  ];
}

const tool = (panel, iconName, label, reason) => button({
  id: `${panel}-open`, kind: "quiet", icon: iconName, "aria-expanded": view.panel === panel && !view.product,
  onclick: () => withKey("admin", reason, () => go({ panel, weights: "", product: "" })),
}, label);

export function navigation() {
  const all = groups(), places = all.flatMap(([, group]) => group);
  return h("nav", { class: "navigation", "aria-label": "Lists and boards" },
    all.map(([heading, group]) => h("div", { class: "places" }, h("h2", {}, heading),
      h("ul", {}, group.map(({ id, label, changes, current }) => h("li", { key: id }, link(changes, { id, "aria-current": current && "page" }, label)))))),
    select({ id: "place", "aria-label": "List or board", value: places.find(({ current }) => current)?.id ?? "", onchange: (id) => go(places.find((place) => place.id === id).changes) },
      all.map(([label, group]) => h("optgroup", { label }, options(group.map(({ id, label }) => [id, label]))))),
    h("div", { class: "tools" }, tool("blocks", "block", "Blocked", "Seeing blocked products"), tool("feeds", "feed", "Feeds", "Seeing the feeds")));
}
