// The controls that choose a board.
import { call } from "./api.js";
import { $, enable, html, onClick, update } from "./dom.js";
import { addDays, categoryName, dayLength, shop } from "./format.js";
import { poller } from "./poll.js";
import { go, isLatest, isOfHours, isReport, view, watch } from "./view.js";

const form = $("filters");
const noTime = { date: "", hour: "", from: "", to: "" };

/** The heading of the board on show, which says what time "the latest" is. */
let shown = {};
let groups = { categories: [], brands: [] };

const choose = (changes) => go({ page: "", ...changes });

function choosePeriod(period) {
  const changes = { ...noTime, period };
  if (period === "span") {
    changes.to = $("date").value || shop.today || new Date().toISOString().slice(0, 10);
    changes.from = addDays(changes.to, -13);
  } else if (!isOfHours(period)) {
    changes.date = view.date || view.to;
  }
  choose(period === "trending" ? { ...changes, by: "" } : changes);
}

function chooseTime() {
  const [from, date] = [$("from"), $("date")];
  // A year that is still being typed is out of range.
  if (![date, from].every((input) => input.hidden || input.value && input.validity.valid)) return;
  if (view.period === "span") choose({ from: from.value, to: date.value });
  else if (isOfHours()) choose({ hour: date.value.replaceAll("-", "") + $("hour").value });
  else choose({ date: date.value });
}

function step(direction) {
  if (shown.hour) return choose({ hour: new Date(Date.parse(shown.hour) + direction * 3_600_000).toISOString() });
  const days = direction * ((Date.parse(shown.to) - Date.parse(shown.from)) / dayLength + 1);
  if (view.period === "span") return choose({ from: addDays(shown.from, days), to: addDays(shown.to, days) });
  const date = addDays(shown.to, view.period === "monthly" && direction > 0 ? 1 : days);
  choose({ date: view.period === "daily" && date === shop.today ? "" : date });
}

function chooseGroup() {
  const [, kind, name] = $("group").value.match(/^(category|brand):(.*)$/s) ?? [];
  choose({ category: "", brand: "", ...(kind && { [kind]: name }) });
}

function showGroups() {
  const options = (label, kind, names, spell) => {
    const all = [...new Set([...names, view[kind]])].filter(Boolean);
    return all.length && html("optgroup", { label }, ...all.map((name) => html("option", { value: `${kind}:${name}` }, spell(name))));
  };
  update($("group"), html("option", { value: "" }, "All products"),
    options("Categories", "category", groups.categories, categoryName), options("Brands", "brand", groups.brands, String));
  $("group").value = view.category ? `category:${view.category}` : view.brand && `brand:${view.brand}`;
}

/** Shows the time of the board that has arrived. */
export function showTime(heading) {
  shown = heading;
  const day = shown.hour?.slice(0, 10) ?? shown.to;
  const values = { from: shown.from ?? view.from, date: (view.period === "monthly" && view.date) || (day ?? view.to), hour: shown.hour?.slice(11, 13) };
  for (const [id, value] of Object.entries(values)) {
    if (value && $(id) !== document.activeElement) $(id).value = value.replace(/^(\d{4})(\d\d)(\d\d)$/, "$1-$2-$3");
  }
  enable($("earlier"), Boolean(day));
  enable($("later"), shown.hour ? Date.parse(shown.hour) + 3_600_000 < Date.now() : Boolean(day) && !(shop.today && day >= shop.today));
}

function showChoices() {
  form.elements.period.value = view.period;
  form.elements.by.value = view.by;
  $("measures").disabled = view.period === "trending";
  $("report").hidden = !isReport();
  $("on-show").checked = view.include === "listed";
  $("from").hidden = view.period !== "span";
  $("hour").hidden = !isOfHours();
  $("date").ariaLabel = isOfHours() || ["daily", "monthly"].includes(view.period) ? "Date" : "Last day";
  $("latest").hidden = isLatest() || view.period === "span";
}

const groupsPoller = poller({
  load: (signal) => call("groups", {}, { signal }),
  show(data) {
    groups = data;
    showGroups();
  },
  fail() {}, // the board says what is wrong
  seconds: () => 60,
});

$("hour").append(...Array.from({ length: 24 }, (_, hour) => String(hour).padStart(2, "0")).map((value) => html("option", { value }, `${value}:00`)));
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("change", ({ target }) => {
  if (target.name === "period") choosePeriod(target.value);
  else if (target.name === "by") choose({ by: target.value });
  else if (target.id === "on-show") choose({ include: target.checked ? "listed" : "" });
  else if (target.id === "group") chooseGroup();
  else chooseTime();
});
onClick("earlier", () => step(-1));
onClick("later", () => step(1));
onClick("latest", () => {
  choose(noTime);
  $("title").focus();
});
watch(() => view, showChoices);
watch(() => [view.category, view.brand], showGroups);
addEventListener("key", () => {
  groups = { categories: [], brands: [] };
  showGroups();
  groupsPoller.start();
});
