// Draws the page. Its state is the view (view.js), the connection (connection.js) and the loaded data (resource.js).
import { backtestCard } from "./backtest.js";
import { blocksPanel } from "./blocks.js";
import { boardCard, title } from "./board-card.js";
import { can } from "./connection.js";
import { $, h, patch } from "./dom.js";
import { editorPanel } from "./editor.js";
import { feedsPanel } from "./feeds.js";
import { filters } from "./filters.js";
import { banner, healthChip, healthPanel } from "./health.js";
import { keyButton, keyDialog } from "./key.js";
import { message } from "./message.js";
import { navigation } from "./navigation.js";
import { productPanel } from "./product.js";
import { isEditing } from "./recipe.js";
import { startDrawing } from "./redraw.js";
import { syncResources } from "./resource.js";
import { trackRows } from "./rows.js";
import { search } from "./search.js";
import { view } from "./view.js";
import { isTryingWeights, weightsPanel } from "./weights.js";

/** The open panel, if there is one. A product's lies over any other. */
function sidePanel() {
  if (view.product) return productPanel();
  if (isEditing()) return editorPanel();
  if (isTryingWeights()) return weightsPanel();
  if (view.panel === "blocks" && can("admin")) return blocksPanel();
  if (view.panel === "feeds" && can("admin")) return feedsPanel();
  return view.panel === "health" && healthPanel();
}

function page(panel) {
  const editing = isEditing() && !view.product;
  return [
    h("header", { class: "top" },
      h("a", { class: "brand", href: "./" }, h("img", { src: "dashboard/icon.svg", alt: "", width: 26, height: 26 }), h("span", {}, "shelfrank")),
      search(), healthChip(), keyButton()),
    banner(),
    h("div", { class: "frame" }, navigation(),
      h("main", {}, filters(editing), h("div", { class: "columns" }, editing ? backtestCard() : boardCard(), panel))),
    keyDialog(),
    h("div", { id: "message", class: "message", role: "status" }, message),
  ];
}

/** The open panel, and the id of what had the focus when each was opened. */
let openPanel = "";
const openers = new Map();

/** Gives the focus to a panel that has opened, and back when it closes. If what had the focus is gone, a heading takes it. */
function keepFocus(panel, focused) {
  const now = panel ? `${panel.attributes.id} ${view.product}` : "", before = openPanel;
  const focus = (element, options) => element?.checkVisibility() && !element.focus(options);
  openPanel = now;
  if (now !== before && now && !openers.has(now)) {
    openers.set(now, view.product && focused.id !== "search" ? `row-${view.product}` : focused.id);
    focus($("panel-title"));
  } else if (now !== before) {
    focus($(openers.get(before))) || focus($("panel-title")) || focus($("title"));
    openers.delete(before);
  } else if (!focused.isConnected) {
    focus($(focused.id), { preventScroll: true }) || focus($("panel-title"), { preventScroll: true }) || focus($("title"), { preventScroll: true });
  }
  if (!now) openers.clear();
}

addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !event.defaultPrevented && !$("key-dialog").open) $("panel-close")?.click();
});

startDrawing(() => {
  syncResources();
  const panel = sidePanel(), focused = document.activeElement, slideRows = trackRows();
  patch($("page"), page(panel));
  document.title = `${title()} · shelfrank`;
  slideRows();
  keepFocus(panel, focused);
});
