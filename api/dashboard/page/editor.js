// The form in which a list's recipe is changed and saved.
import { actionButton } from "./action.js";
import { call } from "./connection.js";
import { h } from "./dom.js";
import { numberField } from "./fields.js";
import { counted, exactDuration, titleOf } from "./format.js";
import { draftChanges, draftForm, draftProblem, dropEdits, edit, isLoaded, listWeightFields, numberFields, savedForm, savedRecipe } from "./recipe.js";
import { shopWeights } from "./shop.js";
import { view } from "./view.js";
import { button, note, options, panel, select, waitingFor } from "./widgets.js";

const usualHalfLives = ["1", "3", "7", "14", "30", "90", "180", "365"];

async function save() {
  const cachedBefore = savedRecipe.data.cacheSeconds; // the copies that pages already have last this long
  const saved = await call(`lists/${encodeURIComponent(view.list)}`, {}, { method: "PUT", body: draftChanges() });
  dropEdits(saved);
  return `${titleOf(saved.name)} is saved. Your pages follow within ${exactDuration(Math.max(cachedBefore, saved.cacheSeconds, 1))}.`;
}

const checkbox = (name, label) => h("label", { class: "check" },
  h("input", { id: `field-${name}`, type: "checkbox", checked: draftForm()[name], onchange: ({ target }) => edit({ [name]: target.checked }) }), label);

const number = (field) =>
  numberField(field, { text: draftForm()[field.name], saved: Number(savedForm()[field.name]), onchange: (text) => edit({ [field.name]: text }) });

function halfLife() {
  const days = [...new Set([...usualHalfLives, savedForm().halfLife])].filter(Number).sort((a, b) => a - b);
  return h("div", { class: "field" },
    h("div", {}, h("label", { for: "field-halfLife" }, "Half-life"), note("When a sale counts half")),
    select({ id: "field-halfLife", value: draftForm().halfLife, onchange: (value) => edit({ halfLife: value }) },
      options([["auto", "Automatic"], ...days.map((value) => [value, counted(Number(value), "day")])])));
}

function footer() {
  const problem = draftProblem(), changed = Object.keys(draftChanges()).length > 0;
  return h("footer", { class: "pinned" },
    h("p", { id: "draft-state", class: problem ? "error" : "note" }, problem || (changed ? "Not saved yet. Saving changes it in every market." : "This is the saved list.")),
    h("div", { class: "actions" },
      actionButton({ id: "save", kind: "primary", disabled: Boolean(problem) || !changed, busyLabel: "Saving…", changesShop: true, task: save }, "Save list"),
      button({ id: "discard", disabled: !problem && !changed, onclick: () => dropEdits() }, "Undo changes")));
}

const form = () => [
  halfLife(),
  h("h3", {}, "What counts"),
  checkbox("shopWeights", "Use the shop's weights"),
  h("div", {}, !draftForm().shopWeights && listWeightFields().map(number)),
  h("h3", {}, "Which products"),
  number(numberFields.minOrders), number(numberFields.launchedWithin), number(numberFields.borrow),
  h("h3", {}, "On your pages"),
  number(numberFields.cacheSeconds),
  checkbox("private", "Private: pages without a key cannot show it"),
  footer(),
];

export const editorPanel = () => panel({ id: "editor", kind: "sheet", title: `Edit ${titleOf(view.list).toLowerCase()}`, byline: "Shoppers see no change until you save." },
  isLoaded() ? form() : waitingFor(savedRecipe.data ? shopWeights : savedRecipe, 6));
