// What is shown lives in the URL, under the API's own names. A change fires "view" on the window.

const defaults = {
  period: "daily", date: "", hour: "", from: "", to: "", category: "", brand: "", by: "score", include: "",
  page: "1", weights: "", panel: "", product: "",
};

export const view = {};

function read() {
  const query = new URLSearchParams(location.search);
  for (const [name, fallback] of Object.entries(defaults)) view[name] = query.get(name) || fallback;
  view.period = view.from || view.to ? "span" : view.period.toLowerCase();
  view.by = view.by.toLowerCase();
}

/** The address of the view with some changes. */
export function address(changes) {
  const given = Object.entries({ ...view, ...changes }).filter(([name, value]) => value && value !== defaults[name]);
  return location.pathname + (given.length ? `?${new URLSearchParams(given)}` : "");
}

export function go(changes, { replace = false } = {}) {
  if (address(changes) === address({})) return;
  history[replace ? "replaceState" : "pushState"](null, "", address(changes));
  read();
  dispatchEvent(new Event("view"));
}

export const isOfHours = (period = view.period) => period === "hourly" || period === "trending";

/** Whether the view follows the clock, rather than naming a time. */
export const isLatest = () => !(view.date || view.hour || view.to);

export const isLive = () => isLatest() && (isOfHours() || view.period === "daily");

/** Whether the view is a sales report, which keeps what is sold out or hidden unless asked not to. */
export const isReport = () => view.by !== "score";

/** The parameters that name the view's board. */
export function boardParameters() {
  const { period, date, hour, from, to, by, category, brand } = view;
  const include = isReport() ? view.include || "unblocked" : "";
  return { period: period === "span" ? "" : period, date, hour, from, to, by, category, brand, include };
}

/** Calls `act` when `part` of the view changes, and with true when the key does, as it does at the start. */
export function watch(part, act) {
  let last;
  const check = (event) => {
    const next = JSON.stringify(part());
    if (next === last && event.type === "view") return;
    last = next;
    act(event.type === "key");
  };
  addEventListener("view", check);
  addEventListener("key", check);
}

read();
addEventListener("popstate", () => {
  read();
  dispatchEvent(new Event("view"));
});
