// The small pieces that every part of the page uses.
import { connection } from "./connection.js";
import { h } from "./dom.js";
import { redraw } from "./redraw.js";
import { address, go } from "./view.js";

export const icon = (name) => h("svg", { class: "icon", "aria-hidden": true }, h("use", { href: `#icon-${name}` }));

/** Text for screen readers only. */
export const unseen = (text) => h("span", { class: "unseen" }, text);

export const note = (...content) => h("p", { class: "note" }, content);

/** A button. One that is disabled can still have the focus, which the attribute `disabled` would take from it. */
export const button = ({ icon: iconName, kind = "", disabled, onclick, ...rest }, label) =>
  h("button", { type: "button", class: `button ${kind}`, "aria-disabled": Boolean(disabled), onclick: disabled ? null : onclick, ...rest },
    iconName && icon(iconName), label && h("span", {}, label));

/** A click handler that changes the view, unless the click opens a link elsewhere. */
export const follow = (changes) => (event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(changes);
};

export const link = (changes, attributes, ...children) => h("a", { href: address(changes), onclick: follow(changes), ...attributes }, children);

/** Options of a select, from pairs of a value and a label. */
export const options = (pairs) => pairs.map(([value, label]) => h("option", { key: value, value }, label));

export const select = ({ onchange, ...rest }, ...children) => h("select", { ...rest, onchange: ({ target }) => onchange(target.value) }, children);

/** One choice among a few, all in sight. */
export const toggle = ({ id, legend, value, onchange }, pairs) =>
  h("fieldset", { id, class: "toggle" }, h("legend", { class: "unseen" }, legend), pairs.map(([own, label]) =>
    h("label", {}, h("input", { type: "radio", name: id, value: own, checked: own === value, onchange: () => onchange(own) }), label)));

const brokenPictures = new Set();

/** A product's picture, or a plain box unless it has one at a web address. */
export function picture(src) {
  const onerror = () => {
    brokenPictures.add(src);
    redraw();
  };
  const usable = /^https?:\/\//i.test(src) && !brokenPictures.has(src);
  return h("span", { class: "picture" }, usable ? h("img", { loading: "lazy", alt: "", src, onerror }) : icon("box"));
}

/** What stands in place of missing content: why it is missing, and perhaps what to do. */
export const placeholder = (iconName, title, detail, ...more) =>
  h("div", { class: "placeholder", role: "status" }, icon(iconName), h("strong", {}, title), note(detail), more);

/** What stands in place of a resource that has no data yet. */
export function waitingFor({ failure }, lines = 3) {
  if (connection.state === "down") return placeholder("alert", "Waiting for shelfrank", "This appears as soon as it answers again.");
  if (failure) return placeholder("alert", "This did not load", `${failure.message}${failure.temporary ? " The page keeps trying." : ""}`);
  return h("div", { class: "skeleton" }, unseen("Loading"), Array.from({ length: lines }, () => h("div")));
}

/** A table whose first column names the rows and whose others are numbers. */
export function figures({ id, headings, rows, totals }) {
  const line = (cell) => ([name, ...numbers]) => h("tr", {}, h("th", {}, name), numbers.map((text) => h(cell, { class: "number" }, text)));
  return h("table", { id, class: "figures" }, headings && h("thead", {}, line("th")(headings)), h("tbody", {}, rows.map(line("td"))),
    totals && h("tfoot", {}, totals.map(line("td"))));
}

/** A side panel. Its heading gets the focus when it opens. */
export const panel = ({ id, title, byline, picture: lead, kind = "", close = { panel: "", weights: "" } }, ...content) =>
  h("aside", { id, class: `card panel ${kind}`, "aria-labelledby": "panel-title" },
    h("header", {}, lead, h("div", {}, h("h2", { id: "panel-title", tabindex: -1 }, title), byline && note(byline)),
      button({ id: "panel-close", kind: "square quiet", icon: "close", "aria-label": "Close", onclick: () => go(close) })),
    content);
