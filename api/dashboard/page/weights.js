// Sliders for other weights. They change the preview, and never the shop.
import { call } from "./api.js";
import { $, html, onClick, skeleton, toast, update } from "./dom.js";
import { signalName } from "./format.js";
import { asAdmin, can } from "./key.js";
import { go, view, watch } from "./view.js";

const described = [
  { id: "view", name: "View", meaning: "Points per view", reach: 1, limit: 1000 },
  { id: "like", name: "Like", meaning: "Points per like", reach: 2, limit: 1000 },
  { id: "order", name: "Order", meaning: "Points per order", reach: 10, limit: 1000 },
  { id: "amount", name: "Order value", meaning: "Points per tenfold value", reach: 2, limit: 1000 },
  { id: "carryOver", name: "Carry-over", meaning: "Share of the day before", reach: 1, limit: 1 },
];

let present; // the shop's weights
let weights = []; // a slider's description for each of them
let settling;

export const isPreviewing = () => view.panel === "weights" && view.by === "score" && can("admin");

/** The view's weights. Only numbers are taken from the URL, since they end up in a command that someone will run. */
function fromView() {
  const given = new URLSearchParams(view.weights.replaceAll(",", "&"));
  return Object.fromEntries(weights.map(({ id }) => [id, /^\d{1,9}(\.\d{1,4})?$/.test(given.get(id)) ? Number(given.get(id)) : present[id]]));
}

const pairs = (values, listed = weights) => listed.map(({ id }) => `${id}=${values[id]}`);
const changes = (values) => pairs(values, weights.filter(({ id }) => values[id] !== present[id]));

function slider({ id, name, meaning, reach, limit }) {
  const field = html("input", { id: `weight-${id}`, type: "number", min: 0, max: limit, step: 0.0001, required: "" });
  const range = html("input", { type: "range", min: 0, max: Math.min(Math.max(reach, 2 * present[id]), limit), step: 0.01, "aria-label": name });
  const input = ({ target }) => {
    (target === range ? field : range).value = target.value;
    clearTimeout(settling);
    settling = setTimeout(tryFields, 150);
  };
  return html("div", { class: "slider", input },
    html("div", {}, html("label", { for: field.id }, name), html("p", { class: "byline" }, `${meaning}, now ${present[id]}`)), field, range);
}

function tryFields() {
  settling = null;
  if (!isPreviewing() || $("sliders").querySelector(":invalid")) return;
  const values = Object.fromEntries(weights.map(({ id }) => [id, $(`weight-${id}`).valueAsNumber]));
  go({ weights: changes(values).join(), page: "" }, { replace: true });
}

function showValues() {
  const tried = fromView();
  for (const { id } of weights) {
    const field = $(`weight-${id}`);
    if (field.valueAsNumber !== tried[id]) field.value = field.nextSibling.value = tried[id];
  }
  $("apply").hidden = changes(tried).length === 0;
  update($("command"), ["shelfrank weights set", ...changes(tried)].join(" "));
}

/** The tried and the present weights, as the API takes them. It reads the shop's again, which may have been set meanwhile. */
export async function triedWeights(signal) {
  const found = await call("weights", {}, { signal });
  if (JSON.stringify(found) !== JSON.stringify(present)) {
    present = found;
    const further = Object.keys(found).filter((id) => !described.some((weight) => weight.id === id));
    weights = [...described, ...further.map((id) => ({ id, name: signalName(id), meaning: `Points per ${id} event`, reach: 2, limit: 1000 }))];
    $("sliders").replaceChildren(...weights.map(slider));
    showValues();
  }
  return { tried: pairs(fromView()).join(), present: pairs(present).join() };
}

export function closeWeights() {
  go({ panel: "", weights: "" });
  $("weights-open").focus();
}

function open() {
  go({ panel: "weights", by: "", product: "" });
  $("weights-title").focus();
}

watch(() => [isPreviewing(), view.weights], () => {
  $("weights").hidden = !isPreviewing();
  $("weights-open").ariaExpanded = isPreviewing();
  if (!isPreviewing()) present = null;
  if (present) return settling || showValues();
  $("apply").hidden = true;
  update($("sliders"), skeleton(5));
});
onClick("weights-open", () => (isPreviewing() && !view.product ? closeWeights() : asAdmin("Trying other weights", open)));
onClick("weights-close", closeWeights);
onClick("weights-reset", () => {
  go({ weights: "" });
  $("weights-title").focus();
});
onClick("copy", async () => {
  getSelection().selectAllChildren($("command"));
  try {
    await navigator.clipboard.writeText($("command").textContent);
    toast("Copied.");
  } catch { // browsers offer no clipboard over plain HTTP
    toast("The command is selected. Copy it with your keyboard.");
  }
});
