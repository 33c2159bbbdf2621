// Finding any product by its name or id.
import { can } from "./connection.js";
import { h } from "./dom.js";
import { nameOf, warnings } from "./format.js";
import { withKey } from "./key.js";
import { redraw } from "./redraw.js";
import { Resource } from "./resource.js";
import { go, view } from "./view.js";
import { icon, note, picture } from "./widgets.js";

const shownMatches = 8;

const box = { text: "", open: false, active: 0 };

const isSearching = () => box.open && box.text.trim() !== "";

const matches = new Resource({
  wanted: () => isSearching() && can("read") && ["products", { q: box.text.trim(), segment: view.segment, size: shownMatches }],
  seconds: () => Infinity,
  delay: () => 200,
});

function change(changes) {
  Object.assign(box, changes);
  redraw();
}

function pick({ productId }) {
  change({ text: "", open: false });
  go({ product: productId });
}

const askForKey = () => withKey("read", "Searching", () => change({ open: true }));

function onkeydown(event) {
  if (event.isComposing) return; // the keys belong to an input method, as for Japanese
  // Enter must not pick a match of what was typed before.
  const found = matches.data?.content ?? [], move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (move && found.length > 0) change({ active: (box.active + move + found.length) % found.length });
  else if (move && !box.open) change({ open: true });
  else if (event.key === "Enter" && !can("read")) askForKey();
  else if (event.key === "Enter" && found[box.active]) pick(found[box.active]);
  else if (event.key === "Escape" && isSearching()) change({ open: false });
  else return;
  event.preventDefault();
}

const match = (product, i) => h("li", { id: `match-${i}`, class: "who", role: "option", "aria-selected": i === box.active, onclick: () => pick(product) },
  picture(product.imageUrl), h("div", {}, h("b", {}, nameOf(product)),
    note(warnings(product).map((text) => h("span", { class: "tag warn" }, text)), [`ID ${product.productId}`, product.parentId && "variant", product.brandName].filter(Boolean).join(" · "))));

function results() {
  const found = (matches.data ?? matches.previous)?.content;
  const say = (text, onclick) => h("p", { class: "note", role: "status", onclick }, text);
  if (!can("read")) return say("Searching needs a key. Press Enter to give one.", askForKey);
  if (matches.failure) return say(matches.failure.message);
  if (found?.length > 0) return h("ul", { id: "matches", role: "listbox", "aria-label": "Products" }, found.map(match));
  return say(matches.data ? "No product has that name or id." : "Searching…");
}

export const search = () => h("div", { class: "search", role: "search" }, icon("search"),
  h("input", {
    id: "search", type: "text", role: "combobox", placeholder: "Find a product by name or id", "aria-label": "Find a product by name or id", autocomplete: "off",
    "aria-expanded": isSearching(), "aria-controls": "matches", "aria-activedescendant": isSearching() && matches.data?.content.length ? `match-${box.active}` : null,
    value: box.text, onkeydown,
    oninput: ({ target }) => change({ text: target.value, open: true, active: 0 }),
    onfocus: () => change({ open: true }),
    onblur: () => change({ open: false }),
  }),
  // A press on a match must not take the focus, which would close the list before the click.
  isSearching() && h("div", { class: "card results", onmousedown: (event) => event.preventDefault() }, results()));
