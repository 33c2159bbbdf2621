// Numbers, names and times in words. Days and hours are shop time, wherever the reader is.
import { shop } from "./shop.js";

const formatters = new Map();

/** Making a formatter takes far longer than using one. */
function formatter(Kind, options, locale) {
  const key = JSON.stringify([Kind.name, options, locale]);
  if (!formatters.has(key)) formatters.set(key, new Kind(locale, options));
  return formatters.get(key);
}

const number = (value, options) => formatter(Intl.NumberFormat, options).format(value);

const decimals = (digits) => ({ minimumFractionDigits: digits, maximumFractionDigits: digits });

export const count = (value) => number(value);

export const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

/** How many decimals some points are shown with. Those of a list can be very small. */
export const digitsFor = (value) => (value > 0 && value < 0.1 ? 4 : 2);

export const points = (value, digits = digitsFor(value)) => number(Math.round(value * 10 ** digits) / 10 ** digits, decimals(digits));

export const percent = (share, digits = 1) => number(share, { style: "percent", ...decimals(digits) });

export const money = (value, currency = shop().currency) =>
  (/^[A-Z]{3}$/.test(currency) ? number(value, { style: "currency", currency }) : points(value, 2));

/** The name of what a page of a board or a list is ranked by, and how to spell a value of it. */
export function measure({ period, by }) {
  if (period === "TRENDING") return { name: "Growth", spell: (value) => number(value, { style: "percent", signDisplay: "exceptZero" }) };
  if (by === "orders") return { name: "Orders", spell: count };
  if (by === "units") return { name: "Units", spell: count };
  if (by === "revenue") return { name: "Revenue", spell: (value) => money(value) };
  return { name: "Score", spell: (value) => points(value) };
}

/** The name of a list, a signal or a kind of segment, as a heading. */
export const titleOf = (name) => name.charAt(0).toUpperCase() + name.slice(1).replace(/[-_]/g, " ");

export const nameOf = (product) => product.productName || `Product ${product.productId}`;

export const brandAndPrice = (product) =>
  [product.brandName, product.price !== null && money(product.price, product.currency)].filter(Boolean).join(" · ");

export const categoryName = (category) => category.replaceAll(" > ", " › ");

export const segmentName = (labels) => labels.map((label) => label.replace(":", " ")).join(", ");

/** Why shoppers do not see a product. */
export const warnings = (product) => [product.blocked && "Blocked", product.hidden && "Hidden", !product.inStock && "Out of stock"].filter(Boolean);

// A day is a text such as "2026-04-15". It is read and written as UTC, so that no zone can shift it.
const days = (options) => formatter(Intl.DateTimeFormat, { timeZone: "UTC", ...options });

export const dayName = (day) => days({ dateStyle: "medium" }).format(new Date(day));

export const shortDayName = (day) => days({ month: "short", day: "numeric" }).format(new Date(day));

export const monthName = (day) => days({ month: "long", year: "numeric" }).format(new Date(day));

const shopClock = (options, locale) => formatter(Intl.DateTimeFormat, { timeZone: shop().timezone ?? "UTC", hourCycle: "h23", ...options }, locale);

/** An instant as the shop's clocks show it. */
export const timeName = (instant) => shopClock({ month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" }).format(new Date(instant));

export const dateAndTime = (instant) => `${shopClock({ dateStyle: "medium", timeStyle: "short" }).format(new Date(instant))} shop time`;

/** An hour as the API also takes it, such as 2026041510. */
export const hourDigits = (instant) => shopClock({ dateStyle: "short", timeStyle: "short" }, "sv").format(instant).replace(/\D/g, "").slice(0, 10);

/** When a board, or a place in a history, is of. The API gives an hour with the shop's offset. */
export function when(period, { from, to, hour }) {
  if (hour) return `${period === "TRENDING" ? "24 hours to the end of " : ""}${dayName(hour.slice(0, 10))}, ${hour.slice(11, 16)}`;
  if (period === "MONTHLY") return monthName(to);
  if (period === "LIST" || from === to) return days({ dateStyle: "full" }).format(new Date(to));
  return days({ dateStyle: "medium" }).formatRange(new Date(from), new Date(to));
}

/** The same, short enough for an axis. */
export function shortWhen(period, { to, hour }) {
  if (period === "HOURLY") return hour.slice(11, 16);
  return period === "MONTHLY" ? days({ month: "short" }).format(new Date(to)) : shortDayName(hour?.slice(0, 10) ?? to);
}

function inLargestUnit(seconds, fits) {
  const [length, unit] = [[86_400, "day"], [3600, "hour"], [60, "minute"]].find(([length]) => fits(length)) ?? [1, "second"];
  return counted(Math.max(0, Math.floor(seconds / length)), unit);
}

/** How long ago something happened, rounded down. */
export const duration = (seconds) => inLargestUnit(seconds, (length) => seconds >= length);

/** A time that someone has set, such as "90 seconds" or "2 minutes". */
export const exactDuration = (seconds) => inLargestUnit(seconds, (length) => seconds % length === 0);
