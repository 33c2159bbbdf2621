// Trying other weights on a board. They change the preview, and never the shop.
import { actionButton } from "./action.js";
import { can } from "./connection.js";
import { $, h } from "./dom.js";
import { numberField, problemWith, weightFields } from "./fields.js";
import { shopWeights } from "./shop.js";
import { go, view } from "./view.js";
import { button, note, panel, waitingFor } from "./widgets.js";

export const isTryingWeights = () => view.panel === "weights" && !view.list && view.by === "score" && can("admin");

/** Each weight's field, with the text that the view has for it. */
function entries() {
  const given = new Map(view.weights.split(",").map((pair) => pair.split("=")));
  return weightFields(shopWeights.data).map((field) => {
    const saved = shopWeights.data[field.name], text = given.get(field.name) ?? String(saved);
    return { field, saved, text, wrong: Boolean(problemWith(field, text)) };
  });
}

/** The changed weights, such as "view=0.2", or none while any is wrong. Only numbers pass, since someone will run them in a command. */
function changes() {
  if (!isTryingWeights() || !shopWeights.data || entries().some(({ wrong }) => wrong)) return [];
  return entries().filter(({ text, saved }) => Number(text) !== saved).map(({ field, text }) => `${field.name}=${Number(text)}`);
}

/** The same as the API takes them, or "". */
export const triedWeights = () => changes().join();

function setWeight(name, typed) {
  const texts = entries().map(({ field, text, saved }) => [field.name, field.name === name ? typed : text, String(saved)]);
  go({ weights: texts.filter(([, text, saved]) => text !== saved).map(([own, text]) => `${own}=${text}`).join(), page: "" }, { replace: true });
}

async function copyCommand() {
  getSelection().selectAllChildren($("command"));
  try {
    await navigator.clipboard.writeText($("command").textContent);
    return "Copied.";
  } catch { // browsers offer no clipboard over plain HTTP
    return "The command is selected. Copy it with your keyboard.";
  }
}

function footer() {
  const reset = button({ id: "weights-reset", disabled: !view.weights, onclick: () => go({ weights: "" }) }, "Reset");
  if (entries().some(({ wrong }) => wrong)) return [note("Correct the number in red. Until then the board has the shop's weights."), reset];
  if (changes().length === 0) return note("Move a slider to see what it would do.");
  return [
    note("To apply them, an engineer runs"), h("code", { id: "command" }, `shelfrank weights set ${changes().join(" ")}`),
    h("div", { class: "actions" }, actionButton({ id: "copy", kind: "primary", task: copyCommand }, "Copy command"), reset),
  ];
}

export const weightsPanel = () => panel({ id: "weights", kind: "sheet", title: "Try other weights", byline: "Shoppers see no change." },
  shopWeights.data ? [
    entries().map(({ field, text, saved }) => numberField(field, { text, saved, onchange: (typed) => setWeight(field.name, typed) })),
    h("footer", {}, footer()),
  ] : waitingFor(shopWeights, 5));
