// The one record of what is shown. It lives in the address, under the API's own names.
import { queryOf } from "./api.js";
import { redraw } from "./redraw.js";

const defaults = {
  list: "", period: "", date: "", hour: "", from: "", to: "", segment: [], category: "", brand: "", by: "score", include: "",
  page: "1", panel: "", weights: "", product: "",
};

export const noTime = { date: "", hour: "", from: "", to: "" };

function parse(query) {
  const read = ([name, fallback]) => [name, name === "segment" ? query.getAll(name) : query.get(name) || fallback];
  const parsed = Object.fromEntries(Object.entries(defaults).map(read));
  for (const name of ["date", "from", "to"]) parsed[name] = parsed[name].replace(/^(\d{4})(\d\d)(\d\d)$/, "$1-$2-$3");
  parsed.by = parsed.by.toLowerCase();
  parsed.page = /^[1-9]\d{0,5}$/.test(parsed.page) ? parsed.page : "1";
  if (parsed.list) return { ...parsed, ...noTime, date: parsed.date, period: "", by: "score" };

  if (parsed.from || parsed.to) parsed.period = "span";
  else if (parsed.hour) parsed.period ||= "hourly";
  else if (parsed.date || parsed.by !== "score" || parsed.panel === "weights") parsed.period ||= "daily";
  return { ...parsed, period: parsed.period.toLowerCase(), list: parsed.period ? "" : "best-sellers" };
}

export const view = parse(new URLSearchParams(location.search));

const queryWith = (changes) =>
  queryOf(Object.fromEntries(Object.entries({ ...view, ...changes }).filter(([name, value]) => value !== defaults[name])));

/** The address of the view with some changes. */
export const address = (changes) => `${location.pathname}?${queryWith(changes)}`;

let unsaved;

function saveAddress() {
  clearTimeout(unsaved);
  if (unsaved) history.replaceState(null, "", address({}));
  unsaved = undefined;
}

/** Changes the view. With `replace`, Back does not return to the one before. */
export function go(changes, { replace = false } = {}) {
  const next = parse(queryWith(changes));
  redraw(); // also without a change, which puts a control back to what it stands for
  if (address(next) === address({})) return;
  if (replace) {
    unsaved ??= setTimeout(saveAddress, 400); // browsers limit how often the address may change, and a slider would pass that
  } else {
    saveAddress();
    history.pushState(null, "", address(next));
  }
  Object.assign(view, next);
}

/** Changes which products are ranked, which starts again at the first page. */
export const choose = (changes) => go({ page: "", ...changes });

export const isOfHours = (period = view.period) => period === "hourly" || period === "trending";

/** Whether the view follows the clock, rather than naming a time. */
export const isLatest = () => !(view.date || view.hour || view.period === "span");

export const isLive = () => isLatest() && Boolean(view.list || isOfHours() || view.period === "daily");

addEventListener("popstate", () => {
  Object.assign(view, parse(new URLSearchParams(location.search)));
  redraw();
});
