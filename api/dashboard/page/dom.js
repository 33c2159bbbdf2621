// Building elements. Text only ever becomes text nodes, so a shop's words cannot become markup.

export const $ = (id) => document.getElementById(id);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  element.append(...children.filter(Boolean));
  return element;
}

/** An HTML element. An attribute whose value is a function listens to that event; empty children are left out. */
export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const icon = (name) => svg("svg", { class: "icon", "aria-hidden": true }, svg("use", { href: `#icon-${name}` }));

export const unseen = (text) => html("span", { class: "unseen" }, text);

/** Replaces children only if they differ, so that a refresh keeps focus and selection and is not read out again. */
export function update(element, ...children) {
  const next = html("div", {}, ...children);
  const same = next.childNodes.length === element.childNodes.length &&
    [...next.childNodes].every((node, i) => node.isEqualNode(element.childNodes[i]));
  if (!same) element.replaceChildren(...next.childNodes);
}

const brokenPictures = new Set();

/** A product's picture, or a plain box unless it has one at a web address. */
export function picture(address) {
  const frame = html("span", { class: "picture" });
  const fallBack = () => {
    brokenPictures.add(address);
    frame.replaceChildren(icon("box"));
  };
  const usable = /^https?:\/\//i.test(address) && !brokenPictures.has(address);
  frame.append(usable ? html("img", { loading: "lazy", alt: "", src: address, error: fallBack }) : icon("box"));
  return frame;
}

/** What stands in place of missing content: why it is missing, and perhaps what to do. */
export const state = (iconName, title, detail, action, click) =>
  html("div", { class: "state" }, icon(iconName), html("strong", {}, title), html("p", { class: "byline" }, detail),
    action && html("button", { class: "button primary", click }, action));

export const skeleton = (lines) =>
  html("div", { class: "skeleton" }, unseen("Loading"), ...Array.from({ length: lines }, () => html("div")));

/** A table whose first column names the rows and whose others are numbers. */
export function figures(headings, rows, total) {
  const line = (cell) => ([name, ...numbers]) =>
    html("tr", {}, html("th", {}, name), ...numbers.map((text) => html(cell, { class: "number" }, text)));
  return html("table", {}, html("thead", {}, line("th")(headings)), html("tbody", {}, ...rows.map(line("td"))),
    total && html("tfoot", {}, line("td")(total)));
}

/** Makes a button do nothing without taking the focus from it, as `disabled` would. */
export const enable = (button, enabled) => button.setAttribute("aria-disabled", !enabled);

export function onClick(id, act) {
  $(id).addEventListener("click", () => $(id).ariaDisabled !== "true" && act());
}

let toastTimer;

export function toast(text) {
  $("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => $("toast").replaceChildren(), 6000);
}
