// The recipe of the list that is being edited: as it is saved, and as it is typed.
import { can } from "./connection.js";
import { problemWith, weightFields } from "./fields.js";
import { redraw } from "./redraw.js";
import { Resource } from "./resource.js";
import { shopWeights } from "./shop.js";
import { view } from "./view.js";

export const isEditing = () => view.panel === "edit" && Boolean(view.list) && can("admin");

export const savedRecipe = new Resource({ wanted: () => isEditing() && [`lists/${encodeURIComponent(view.list)}/recipe`, {}] });

export const isLoaded = () => Boolean(savedRecipe.data && shopWeights.data);

export const numberFields = {
  minOrders: { name: "minOrders", label: "Minimum orders", hint: "In the last 365 days", max: 1_000_000 },
  launchedWithin: { name: "launchedWithin", label: "Launched within", hint: "Days, or 0 for any product", max: 3650 },
  borrow: { name: "borrow", label: "Borrow", hint: "Lends a small market the whole shop's sales", max: 10 },
  cacheSeconds: { name: "cacheSeconds", label: "Cache time", hint: "Seconds that a page may keep the list", max: 86_400 },
};

/** The fields of the weights, under names that cannot meet the others. A list has no carry-over. */
export const listWeightFields = () => weightFields(shopWeights.data).filter(({ name }) => name !== "carryOver")
  .map((field) => ({ ...field, weight: field.name, name: `weight-${field.name}` }));

/** The saved recipe as the form holds it. */
export function savedForm() {
  const recipe = savedRecipe.data, weights = recipe.weights ?? shopWeights.data;
  return {
    shopWeights: !recipe.weights, halfLife: String(recipe.halfLife), private: recipe.private,
    ...Object.fromEntries(Object.keys(numberFields).map((name) => [name, String(recipe[name])])),
    ...Object.fromEntries(listWeightFields().map(({ name, weight }) => [name, String(weights[weight] ?? 0)])),
  };
}

/** What has been typed and not saved, for each list. It outlasts a look at another list or at a product. */
const edits = new Map();

export const draftForm = () => ({ ...savedForm(), ...edits.get(view.list) });

export function edit(changes) {
  edits.set(view.list, { ...edits.get(view.list), ...changes });
  redraw();
}

/** Takes a recipe that has just been saved, or without one goes back to the saved recipe. */
export function dropEdits(saved) {
  edits.delete(saved?.name ?? view.list);
  if (saved?.name === view.list) savedRecipe.data = saved;
  redraw();
}

/** A form as the API takes it. */
export function recipeOf(form) {
  const weights = listWeightFields().map(({ name, weight }) => [weight, Number(form[name])]).filter(([, value]) => value > 0);
  return {
    weights: form.shopWeights ? null : Object.fromEntries(weights),
    halfLife: Number(form.halfLife) || "auto", private: form.private,
    ...Object.fromEntries(Object.keys(numberFields).map((name) => [name, Number(form[name])])),
  };
}

/** What keeps the draft from being tried or saved, or "". */
export function draftProblem() {
  const form = draftForm(), fields = [...Object.values(numberFields), ...form.shopWeights ? [] : listWeightFields()];
  const wrong = fields.find((field) => problemWith(field, form[field.name]));
  if (wrong) return `${wrong.label}: ${problemWith(wrong, form[wrong.name])}`;
  return form.shopWeights || Object.keys(recipeOf(form).weights).length > 0 ? "" : "Give at least one weight above 0.";
}

/** The fields in which the draft differs. Saving only those leaves a colleague's change to another field alone. */
export function draftChanges() {
  const saved = recipeOf(savedForm());
  return Object.fromEntries(Object.entries(recipeOf(draftForm())).filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(saved[name])));
}
