// Numbers and times in words. Days and hours are shop time, wherever the reader is.

/** What the status says of the shop. A change fires "shop" on the window. */
export const shop = { currency: null, today: "", timezone: "" };

const number = (value, options) => value.toLocaleString(undefined, options);

export const count = (value) => number(value);

export const points = (value, digits = 2) => number(value, { minimumFractionDigits: digits, maximumFractionDigits: digits });

export function money(value, digits, currency = shop.currency) {
  const known = /^[A-Z]{3}$/.test(currency);
  if (!known) return points(value, digits);
  return number(value, { style: "currency", currency, minimumFractionDigits: digits, maximumFractionDigits: digits });
}

/** The name of what a view ranks by, and how to spell it. */
export function measure({ period, by }) {
  if (period === "trending") return { name: "Growth", spell: (value) => number(value, { style: "percent", signDisplay: "exceptZero" }) };
  if (by === "orders") return { name: "Orders", spell: count };
  if (by === "units") return { name: "Units", spell: count };
  if (by === "revenue") return { name: "Revenue", spell: (value) => money(value) };
  return { name: "Score", spell: (value) => points(value) };
}

export const signalName = (id) => id[0].toUpperCase() + id.slice(1);

export const nameOf = (product) => product.productName || `Product ${product.productId}`;

export const brandAndPrice = (product) =>
  [product.brandName, product.price !== null && money(product.price, undefined, product.currency)].filter(Boolean).join(" · ");

export const categoryName = (category) => category.replaceAll(" > ", " › ");

export const dayLength = 86_400_000;

export const addDays = (day, days) => new Date(Date.parse(day) + days * dayLength).toISOString().slice(0, 10);

const dates = (options) => new Intl.DateTimeFormat(undefined, { timeZone: "UTC", ...options });

/** When a board, or a place in a history, is of. */
export function when(period, { from, to, hour }) {
  const day = new Date(hour?.slice(0, 10) ?? to);
  if (period === "monthly") return dates({ month: "long", year: "numeric" }).format(day);
  if (!hour && from !== to) return dates({ dateStyle: "medium" }).formatRange(new Date(from), day);
  if (!hour) return dates({ dateStyle: "full" }).format(day);
  const clock = `${dates({ dateStyle: "medium" }).format(day)}, ${hour.slice(11, 13)}`;
  return period === "trending" ? `24 hours to ${clock}:59` : `${clock}:00`;
}

/** The same, short enough for an axis. */
export function shortWhen(period, { to, hour }) {
  if (period === "hourly") return hour.slice(11, 16);
  return dates(period === "monthly" ? { month: "short" } : { month: "short", day: "numeric" }).format(new Date(hour?.slice(0, 10) ?? to));
}

export function duration(seconds) {
  const [length, unit] = [[86_400, "d"], [3600, "h"], [60, "min"]].find(([length]) => seconds >= length) ?? [1, "s"];
  return `${Math.max(0, Math.floor(seconds / length))} ${unit}`;
}

/** Why shoppers do not see a product. */
export const warnings = (product) => [product.blocked && "Blocked", product.hidden && "Hidden", !product.inStock && "Out of stock"].filter(Boolean);
