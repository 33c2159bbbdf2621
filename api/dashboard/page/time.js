// Which day or hour the view is of, and how to step from it. It follows from the view and the shop's clock alone,
// never from a board that has arrived, so a click counts however soon it follows another.
import { hourDigits } from "./format.js";
import { shop } from "./shop.js";
import { isOfHours, view } from "./view.js";

const dayLength = 86_400_000, hourLength = 3_600_000;

/** How many hours back a board can be asked for. Hours are kept for 7 days, and trending needs the 48 before its own. */
const hoursBack = { hourly: 167, trending: 119 };

const periodDays = { weekly: 7, last_30_days: 30 };

export const isDay = (text) => /^\d{4}-\d\d-\d\d$/.test(text) && !Number.isNaN(Date.parse(text));

export const addDays = (day, days) => new Date(Date.parse(day) + days * dayLength).toISOString().slice(0, 10);

/** The number of days from one to another, with both. */
export const daysIn = (from, to) => (Date.parse(to) - Date.parse(from)) / dayLength + 1;

export const earliest = (...days) => days.toSorted()[0];

export const latest = (...days) => days.toSorted().at(-1);

export const firstOfMonth = (day) => `${day.slice(0, 8)}01`;

export const addMonth = (day, direction) => firstOfMonth(addDays(firstOfMonth(day), direction > 0 ? 31 : -1));

/** The day that the view's period is of when it names none. */
function defaultDay() {
  const { today, boards } = shop();
  if (view.period === "last_30_days") return addDays(today, -1);
  const last = boards.find(({ period }) => period.toLowerCase() === view.period)?.to ?? today;
  return view.period === "monthly" ? firstOfMonth(last) : last;
}

/** The view's day, or nothing until the shop's status has arrived. */
export const chosenDay = () => view.date || (shop().today && defaultDay());

/** The changes that show a day. The default day is not named, so that the view follows the clock again. */
export const onDay = (day) => ({ date: day === defaultDay() ? "" : day });

/** The starts of the hours that can be chosen, the present one first. */
export const hours = () => Array.from({ length: hoursBack[view.period] + 1 }, (_, back) => Date.parse(shop().hour) - back * hourLength);

/** The place of the view's hour among those, or -1. */
export function chosenHour() {
  if (/^\d{10}$/.test(view.hour)) return hours().findIndex((start) => hourDigits(start) === view.hour);
  const instant = Date.parse(view.hour || shop().hour);
  return hours().findIndex((start) => instant >= start && instant < start + hourLength);
}

/** The changes that show the hour at a place among those. */
export const atHour = (back) => ({ hour: back === 0 ? "" : new Date(hours()[back]).toISOString().replace(".000", "") });

/** The changes that show the period after (1) or before (-1) the view's, or nothing if there is none. */
export function step(direction) {
  const { today } = shop();
  if (isOfHours()) {
    const back = chosenHour() - direction;
    return chosenHour() >= 0 && back >= 0 && back <= hoursBack[view.period] && atHour(back);
  }
  if (view.period === "span") {
    if (!isDay(view.from) || !isDay(view.to) || (direction > 0 && view.to >= today)) return false;
    const days = Math.min(direction * daysIn(view.from, view.to), daysIn(view.to, today) - 1);
    return { from: addDays(view.from, days), to: addDays(view.to, days) };
  }
  const day = chosenDay();
  if (!isDay(day)) return false;
  if (view.period === "monthly") return addMonth(day, direction) <= today && onDay(addMonth(day, direction));
  return (direction < 0 || day < today) && onDay(earliest(addDays(day, direction * (periodDays[view.period] ?? 1)), today));
}

/** Whether the view names a time that has not begun, as a typed address can. */
export function isFuture() {
  const { today, hour } = shop();
  if (!today) return false;
  if (isOfHours()) return /^\d{10}$/.test(view.hour) ? view.hour > hourDigits(new Date(hour)) : Date.parse(view.hour) >= Date.parse(hour) + hourLength;
  const day = view.from || view.date;
  if (!isDay(day)) return false;
  return (view.period === "monthly" ? firstOfMonth(day) : addDays(day, 1 - (periodDays[view.period] ?? 1))) > today;
}
