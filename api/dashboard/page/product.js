// The panel of one product.
import { call } from "./api.js";
import { setBlocked } from "./blocks.js";
import { chart } from "./chart.js";
import { $, figures, html, icon, onClick, picture, skeleton, state, toast, update } from "./dom.js";
import { brandAndPrice, categoryName, measure, nameOf, warnings, when } from "./format.js";
import { asAdmin, askForKey, can } from "./key.js";
import { explain } from "./parts.js";
import { poller } from "./poll.js";
import { focusProduct } from "./rows.js";
import { boardParameters, go, isLive, view, watch } from "./view.js";

const rankNames = { hourly: "This hour", daily: "Today", weekly: "Week", monthly: "Month" };
const steps = { hourly: "hour", daily: "day", weekly: "week", monthly: "month", trending: "day" };

let opened = "";
let product;

const rankText = (rank) => (rank ? `#${rank}` : "–");
const note = (...content) => html("p", { class: "byline" }, ...content);

function load(signal) {
  const path = `products/${encodeURIComponent(view.product)}`;
  // Category ranks are given for the periods that a date names.
  const { period, date, by, hour } = boardParameters();
  const dated = period && !hour;
  return Promise.all([
    call(path, dated ? { period, date, by } : {}, { signal }).then((found) => (dated ? found : { ...found, categoryRanks: [] })),
    call(`${path}/history`, boardParameters(), { signal }),
  ]);
}

function showProduct() {
  update($("product-picture"), picture(product.imageUrl));
  update($("product-name"), nameOf(product));
  update($("product-byline"), [brandAndPrice(product), `ID ${product.productId}`].filter(Boolean).join(" · "));
  update($("product-tags"),
    ...warnings(product).map((text) => html("li", { class: "warn" }, text)),
    product.parentId && html("li", {}, `Ranked as product ${product.parentId}`),
    ...product.categoryRanks.map(({ category, rank }) => html("li", {}, `#${rank} in ${categoryName(category)}`)));
  update($("product-ranks"), ...Object.entries(rankNames).map(([period, name]) =>
    html("div", {}, html("dt", {}, name), html("dd", {}, rankText(product.ranks[period])))));
  update($("block"), icon("block"), product.blocked ? "Let back on the boards" : "Block from the boards");
}

function showHistory({ content: places, depth, breakdown }) {
  const { name, spell } = measure(view);
  const ranked = places.some((place) => place.rank);
  const scored = places.some((place) => "score" in place);
  const row = (place) => [when(view.period, place), rankText(place.rank), ...(scored ? [place.rank ? spell(place.score) : "–"] : [])];
  update($("history-title"), `Rank by ${steps[view.period] ?? "period"}`);
  update($("chart"), ranked ? chart(view.period, places) : note(`Not in the top ${depth} of this board, or of those before it.`));
  update($("history-table"), figures(["When", "Rank", ...(scored ? [name] : [])], places.toReversed().map(row)));
  $("history").hidden = !ranked;

  if (breakdown) update($("parts"), ...explain(view, breakdown));
  else if (can("read")) update($("parts"), note("The product is not on this board."));
  else update($("parts"), note("Views, likes and sales need a key. ", html("button", { class: "link", click: () => askForKey() }, "Enter key")));
}

function showInstead(content) {
  product = null;
  $("product-body").hidden = true;
  for (const id of ["product-picture", "product-byline", "parts", "history-table"]) update($(id));
  update($("product-name"), `Product ${view.product}`);
  update($("product-state"), content);
}

const panel = poller({
  load,
  show([found, history]) {
    product = found;
    showProduct();
    showHistory(history);
    update($("product-state"));
    $("product-body").hidden = false;
  },
  fail(error) {
    if (error.passing && product) update($("product-state"), html("p", { class: "error" }, `${error.message} Trying again.`));
    else if (error.needsKey) showInstead(state("key", "This needs a key", error.message, "Enter key", () => askForKey()));
    else showInstead(state("alert", "The product did not load", error.message));
  },
  seconds: () => (isLive() && !$("live").classList.contains("paused") ? 6 : 60),
});

function toggleBlock() {
  const chosen = product;
  asAdmin("Blocking a product", () => setBlocked(chosen, !chosen.blocked).then(toast, (error) => toast(error.message)));
}

watch(() => [view.product, boardParameters()], (keyChanged) => {
  const before = opened;
  opened = view.product;
  $("product").hidden = !opened;
  showInstead(skeleton(7));
  if (opened) panel.start();
  else panel.stop();
  if (opened === before || keyChanged) return;
  if (opened) $("product-name").focus();
  else focusProduct(before);
});
addEventListener("blocks", ({ detail }) => {
  if (!product) return;
  if (product.productId === detail.productId) product.blocked = detail.blocked;
  showProduct();
  // An answer given at once could still be from before the change.
  panel.stop();
  setTimeout(() => opened && panel.start(), 1500);
});
addEventListener("shop", () => opened && panel.start());
onClick("block", toggleBlock);
onClick("product-close", () => go({ product: "" }));
