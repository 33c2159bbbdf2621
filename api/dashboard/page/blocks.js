// Blocking products and letting them back. A change fires "blocks" on the window.
import { call } from "./api.js";
import { $, html, onClick, skeleton, state, update } from "./dom.js";
import { nameOf } from "./format.js";
import { asAdmin } from "./key.js";

/** Makes the change and returns it in words. */
export async function setBlocked(product, blocked) {
  const detail = await call(`blocks/${encodeURIComponent(product.productId)}`, {}, { method: blocked ? "PUT" : "DELETE" });
  dispatchEvent(new CustomEvent("blocks", { detail }));
  return `${nameOf(product)} is ${blocked ? "off every board" : "no longer blocked"}.`;
}

const showFailure = (error) => update($("blocks"), state("alert", "That did not work", error.message, "Show the list again", list));

function entry(block) {
  const letBack = () => setBlocked(block, false).then(list, showFailure).then(() => $("blocks-title").focus());
  const since = new Date(block.blockedAt).toLocaleDateString(undefined, { dateStyle: "medium" });
  return html("li", {},
    html("div", {}, nameOf(block), html("p", { class: "byline" }, `${since} · ${block.blockedBy}`)),
    html("button", { class: "button", "aria-label": `Let back ${nameOf(block)}`, click: letBack }, "Let back"));
}

function list() {
  return call("blocks").then(({ content }) => $("blocks").replaceChildren(content?.length ? html("ul", {}, ...content.map(entry)) :
    state("block", "Nothing is blocked", "Open a product to block it, as you might postage or a gift card.")), showFailure);
}

onClick("blocks-open", () => asAdmin("The list of blocked products", () => {
  update($("blocks"), skeleton(2));
  $("blocks-dialog").showModal();
  list();
}));
addEventListener("key", () => {
  $("blocks-dialog").close();
  update($("blocks"));
});
