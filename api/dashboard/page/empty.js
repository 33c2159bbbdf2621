// What stands in place of a board without products: why there are none, and the way to some.
import { board } from "./board.js";
import { can, connection } from "./connection.js";
import { h } from "./dom.js";
import { dayName, monthName } from "./format.js";
import { askForKey } from "./key.js";
import { shop } from "./shop.js";
import { addDays, earliest, firstOfMonth, isFuture, latest } from "./time.js";
import { choose, noTime, view } from "./view.js";
import { button, placeholder, waitingFor } from "./widgets.js";

const wholeShop = { category: "", brand: "", segment: [] };

const way = (label, changes) => button({ kind: "primary", onclick: () => choose(changes) }, label);

const wayHome = () => way("Show the best sellers", { ...noTime, ...wholeShop, list: "best-sellers", include: "" });

const gettingStarted = () => placeholder("box", "Nothing to rank yet", "An engineer can bring your data in either way. This page then fills by itself.",
  h("ol", { class: "steps" },
    h("li", {}, h("b", {}, "Import past orders"), " from a file that your shop exports.", h("code", {}, "shelfrank import events orders.csv --type ORDER_CREATED")),
    h("li", {}, h("b", {}, "Send events as they happen"), ", to Kafka or over HTTP.", h("code", {}, "POST /api/v1/events"))));

/** A span needs a key, so without one the way leads to the last month that has data. */
function wayToData({ from, to }) {
  if (!can("read")) return way(`Show ${monthName(to)}`, { ...noTime, list: "", period: "monthly", date: firstOfMonth(to) });
  const first = latest(from, addDays(to, -365));
  return way(first === from ? "Show those days" : "Show the last year of them", { ...noTime, list: "", from: first, to });
}

export function emptyBoard(answer) {
  const { today, data } = shop();
  if (answer.totalElements > 0) return placeholder("box", "This page is past the end", "The ranking is shorter than that.", way("Go to the top", {}));
  if (!today) return waitingFor({});
  const day = answer.hour?.slice(0, 10), [from, to] = [answer.from ?? day, answer.to ?? day];
  const filtered = view.category || view.brand || view.segment.length > 0;
  // Without a key the status does not tell of today's data, but an empty list of today does.
  if (!data && (can("read") || (view.list && !filtered))) return gettingStarted();

  const elsewhere = data ? [`Your data runs from ${dayName(data.from)} to ${dayName(data.to)}.`, wayToData(data)] : ["There is no data before today.", wayHome()];
  if (data && (to < data.from || data.to < earliest(from, addDays(today, -1)))) {
    return placeholder("calendar", view.list ? "Lists count the last 365 days, and those have no data" : "There is no data for this period", ...elsewhere);
  }
  if (filtered) return placeholder("box", "Nothing ranks here", "No product ranks with these filters in this period.", way("Show the whole shop", wholeShop));
  if (view.list) return placeholder("box", "No product is on this list", "None meets its conditions yet.");
  if (view.period === "trending") return placeholder("box", "Nothing is trending", "No product has done better than in the 24 hours before.");
  if (to >= today) return placeholder("box", "Nothing ranks in this period yet", "Products appear here within seconds of a view, a like or an order.");
  return placeholder("calendar", "Nothing ranks in this period", ...elsewhere);
}

/** The same for a board that has not arrived. */
export function missingBoard() {
  const { failure } = board;
  if (isFuture()) return placeholder("calendar", "This period has not begun", "There is nothing to rank yet.", way("Show the latest", { ...noTime, period: view.period === "span" ? "daily" : view.period }));
  if (!failure || failure.temporary) return waitingFor(board, 8);
  if (failure.needsKey && connection.keyUnchecked) return placeholder("key", "This needs your key", "It comes back when your key can be checked again.", wayHome());
  if (failure.needsKey) return placeholder("key", "This needs a key", "The shop shows it only to its own staff.", button({ kind: "primary", onclick: () => askForKey() }, "Enter key"));
  return placeholder("alert", view.list && failure.status === 404 ? "There is no such list" : "This cannot be shown", failure.message, wayHome());
}
