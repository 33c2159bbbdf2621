// Blocking products and letting them back.
import { actionButton } from "./action.js";
import { call, can } from "./connection.js";
import { h } from "./dom.js";
import { dateAndTime, nameOf } from "./format.js";
import { withKey } from "./key.js";
import { Resource } from "./resource.js";
import { view } from "./view.js";
import { button, note, panel, placeholder, waitingFor } from "./widgets.js";

const blocks = new Resource({ wanted: () => view.panel === "blocks" && can("admin") && ["blocks", {}] });

/** Every block that the open panel has listed. One that is let back keeps its row, so that no other slides under the pointer. */
const listed = new Map();

async function setBlocked(product, blocked) {
  await call(`blocks/${encodeURIComponent(product.productId)}`, {}, { method: blocked ? "PUT" : "DELETE" });
  if (product.rankedAs) return `${nameOf(product)} is ${blocked ? "blocked" : "no longer blocked"}. It is ranked as part of ${nameOf(product.rankedAs)}, which is not changed.`;
  return `${nameOf(product)} is ${blocked ? "blocked from every list and board" : "no longer blocked"}.`;
}

/** The button in a product's panel. For a variant it is given the parent, and `namesIt`. */
export function blockButton(product, { disabled, namesIt }) {
  const subject = namesIt ? `${nameOf(product)}, with all its variants` : "this product";
  const look = { id: "block", kind: "wide", icon: "block" }, label = `${product.blocked ? "Let back" : "Block"} ${subject}`;
  if (!can("admin")) return button({ ...look, onclick: () => withKey("admin", "Blocking a product") }, label);
  return actionButton({ ...look, disabled, busyLabel: "Saving…", changesShop: true, task: () => setBlocked(product, !product.blocked) }, label);
}

function row(block, blocked) {
  const label = blocked ? "Let back" : "Block again";
  return h("li", { key: block.productId, class: blocked ? "" : "undone" },
    h("div", {}, h("b", {}, nameOf(block)),
      note(blocked ? `${dateAndTime(block.blockedAt)} · ${block.blockedBy}` : "No longer blocked"),
      block.rankedAs && note(`A variant of ${nameOf(block.rankedAs)}. Its sales still count for that.`)),
    actionButton({ id: `block-${block.productId}`, "aria-label": `${label}: ${nameOf(block)}`, busyLabel: "Saving…", changesShop: true, task: () => setBlocked(block, !blocked) }, label));
}

function content() {
  if (!blocks.data) {
    listed.clear();
    return waitingFor(blocks);
  }
  const blocked = new Set(blocks.data.content.map((block) => block.productId));
  for (const block of blocks.data.content) listed.set(block.productId, block);
  if (listed.size === 0) return placeholder("block", "Nothing is blocked", "Open a product to block it, as you might postage or a gift card.");
  return h("ul", { class: "entries" }, [...listed.values()].map((block) => row(block, blocked.has(block.productId))));
}

export const blocksPanel = () => panel({ id: "blocks", title: "Blocked products", byline: "They are off every list and board. Their sales are still counted." }, content());
