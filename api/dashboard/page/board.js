// The view's board or list. Up to 100 products are loaded at once, and the table, a product's panel and the CSV
// file are all made from that one answer, so their figures agree.
import { can } from "./connection.js";
import { redraw } from "./redraw.js";
import { Resource } from "./resource.js";
import { chosenDay, isFuture } from "./time.js";
import { isLive, isOfHours, view } from "./view.js";
import { triedWeights } from "./weights.js";

export const rowsPerPage = 20;
const rowsPerAnswer = 100;

/** Whether hidden and sold-out products are ranked too. A sales report has them unless it is asked not to. */
export const showsEverything = () => can("read") && (view.include ? view.include !== "listed" : view.by !== "score");

/** The parameters that name the view's board or list, or nothing while its day is not known. */
export function boardParameters() {
  const { list, period, hour, from, to, by, category, brand, segment } = view;
  const filters = { category, brand, segment, include: showsEverything() && "unblocked" };
  if (list) return { list, date: view.date, ...filters };
  if (period === "span") return { from, to, by, ...filters };
  if (isOfHours()) return { period, hour, by, ...filters };
  if (period === "daily") return { period, date: view.date, by, ...filters };
  return chosenDay() && { period, date: chosenDay(), by, ...filters };
}

function wanted() {
  const named = !isFuture() && boardParameters();
  if (!named) return false;
  const { list, period, ...rest } = named;
  const parameters = { ...rest, page: Math.floor(((view.page - 1) * rowsPerPage) / rowsPerAnswer), size: rowsPerAnswer };
  // Products that only fill a list are there for shoppers, and have not sold.
  if (list) return [`lists/${encodeURIComponent(list)}`, { ...parameters, fill: showsEverything() && "false" }];
  if (triedWeights()) return ["rankings/preview", { period, ...parameters, weights: triedWeights() }];
  return isOfHours() ? [`rankings/${period}`, parameters] : ["rankings", { period, ...parameters }];
}

/** The answer that is paused. Choosing another board replaces the answer, which ends the pause. */
let pausedAnswer;

export const isPaused = () => Boolean(pausedAnswer) && pausedAnswer === board.data;

export function setPaused(paused) {
  pausedAnswer = paused && board.data;
  redraw();
}

export const board = new Resource({
  wanted,
  seconds: () => (isPaused() ? Infinity : isLive() ? 3 : 30),
  delay: () => (triedWeights() ? 150 : 0),
});

/** The items of an answer that are on the view's page. */
export function itemsOnPage(answer) {
  const first = ((view.page - 1) * rowsPerPage) % rowsPerAnswer;
  return answer.content.slice(first, first + rowsPerPage);
}
