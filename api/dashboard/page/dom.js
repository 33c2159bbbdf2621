// Describing elements, and making the page match a description. Text only ever becomes text nodes,
// so a shop's words cannot become markup.

const svgNamespace = "http://www.w3.org/2000/svg";

/** The description that each element was last made to match. */
const drawn = new WeakMap();

export const $ = (id) => document.getElementById(id);

/** Describes an element. Arrays among the children are flattened, and false, null and "" stand for nothing. */
export const h = (tag, attributes = {}, ...children) => ({ tag, attributes, children });

/** Makes the children of an element match descriptions. Elements are reused, so they keep their focus and selection. */
export function patch(parent, ...descriptions) {
  const wanted = descriptions.flat(Infinity).flatMap((child, place) => {
    if (!child) return [];
    const { tag = "#text", attributes = {} } = child;
    return { child, identity: `${tag} ${attributes.key ?? attributes.id ?? place}` };
  });
  const existing = new Map([...parent.childNodes].map((node) => [drawn.get(node)?.identity, node]));
  const nodes = wanted.map(({ child, identity }) => {
    const node = existing.get(identity) ?? create(parent, child);
    if (child.tag) update(node, child, drawn.get(node)?.child.attributes ?? {});
    else if (node.data !== child) node.data = child;
    drawn.set(node, { child, identity });
    return node;
  });
  arrange(parent, nodes);
}

function create(parent, { tag }) {
  if (!tag) return document.createTextNode("");
  return document.createElementNS(tag === "svg" ? svgNamespace : parent.namespaceURI, tag);
}

function update(element, { attributes, children }, before) {
  const { key, value, checked, style, ...plain } = attributes;
  for (const name of Object.keys(before)) {
    if (!(name in attributes)) setAttribute(element, name, null);
  }
  for (const [name, given] of Object.entries(plain)) {
    if (given !== before[name]) setAttribute(element, name, given);
  }
  Object.assign(element.style, style);
  patch(element, children);
  if (checked !== undefined) element.checked = checked;
  // A date that is half typed must not be overwritten by the next refresh.
  const typing = element.tagName === "INPUT" && element === document.activeElement && value === before.value;
  if (value !== undefined && !typing && (element.value !== value || before.value === undefined)) element.value = value;
}

function setAttribute(element, name, value) {
  if (name.startsWith("on")) element[name] = value;
  else if (value === null || value === undefined || (value === false && !name.startsWith("aria-"))) element.removeAttribute(name);
  else element.setAttribute(name, value);
}

/** Puts the nodes in order without moving the one that has the focus, since moving takes the focus away. */
function arrange(parent, nodes) {
  const kept = new Set(nodes);
  for (const node of [...parent.childNodes]) {
    if (!kept.has(node)) node.remove();
  }
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node.contains(document.activeElement)) next = node;
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}
