// Fields for numbers, which the weights and the list editor share. A field holds text, so that a wrong entry can be named.
import { h } from "./dom.js";
import { count, titleOf } from "./format.js";
import { note } from "./widgets.js";

const weight = { max: 1000, decimals: 4, reach: 2 };

/** In the order in which they are shown. `reach` is where a slider ends; a larger number can be typed. */
const knownWeights = {
  order: { ...weight, label: "Order", hint: "Points per order", reach: 5 },
  view: { ...weight, label: "View", hint: "Points per view", reach: 1 },
  like: { ...weight, label: "Like", hint: "Points per like" },
  cart: { ...weight, label: "Add to cart", hint: "Points per add to cart" },
  amount: { ...weight, label: "Order value", hint: "Points per tenfold value" },
  carryOver: { ...weight, label: "Carry-over", hint: "Share of the day before", max: 1, reach: 1 },
};

/** A field for each of the shop's weights. */
export const weightFields = (weights) => [...new Set([...Object.keys(knownWeights), ...Object.keys(weights)])].map((name) =>
  ({ name, ...(Object.hasOwn(knownWeights, name) ? knownWeights[name] : { ...weight, label: titleOf(name), hint: `Points per ${name} event` }) }));

/** What is wrong with a field's text, or "". */
export function problemWith({ max, decimals = 0 }, text) {
  const value = /^(\d+\.?\d*|\.\d+)$/.test(text) ? Number(text) : NaN;
  if (value <= max && Number(value.toFixed(decimals)) === value) return "";
  return decimals ? `Enter a number from 0 to ${count(max)}, with up to ${decimals} decimals.` : `Enter a whole number from 0 to ${count(max)}.`;
}

/** A number field, with a slider if the field has a reach. `saved` is the value that is in force. */
export function numberField(field, { text, saved, onchange }) {
  const { name, label, hint, max, decimals, reach } = field;
  const id = `field-${name}`, problem = problemWith(field, text);
  const oninput = ({ target }) => onchange(target.value);
  return h("div", { key: id, class: "field" },
    h("div", {}, h("label", { for: id }, label), note(hint, Number(text) !== saved && h("b", {}, ` · now ${saved}`))),
    h("input", { id, type: "number", min: 0, max, step: decimals ? "any" : 1, value: text, oninput, "aria-invalid": Boolean(problem), "aria-describedby": `${id}-problem` }),
    reach && h("input", { type: "range", min: 0, max: Math.min(Math.max(reach, 2 * saved), max), step: decimals ? 0.01 : 1, value: text, oninput, "aria-label": label }),
    h("p", { id: `${id}-problem`, class: "error", role: "alert" }, problem));
}
