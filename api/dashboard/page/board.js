// Loads the view's board and keeps it fresh.
import { call, download } from "./api.js";
import { $, enable, onClick, skeleton, state, toast, update } from "./dom.js";
import { showTime } from "./filters.js";
import { categoryName, count, duration, shop, when } from "./format.js";
import { askForKey, can } from "./key.js";
import { poller } from "./poll.js";
import { showRows } from "./rows.js";
import { boardParameters, go, isLive, isOfHours, view, watch } from "./view.js";
import { isPreviewing, triedWeights } from "./weights.js";

const pageSize = 20;

let paused = false;
let shown; // the answers on show, while they are those of the view
let eagerUntil = 0;

/** The path and parameters of the view's board. */
function request(weights) {
  const { period, ...rest } = boardParameters();
  if (weights) return ["rankings/preview", { period, ...rest, weights }];
  return isOfHours() ? [`rankings/${period}`, rest] : ["rankings", { period, ...rest }];
}

async function load(signal) {
  const get = ([path, parameters]) => call(path, { ...parameters, page: view.page - 1, size: pageSize }, { signal });
  if (!isPreviewing()) return [await get(request())];
  const { tried, present } = await triedWeights(signal);
  return Promise.all([get(request(tried)), get(request(present))]);
}

function title() {
  const subject = view.period === "trending" ? "Trending" : { orders: "Most orders", units: "Most units sold", revenue: "Highest revenue" }[view.by] ?? "Top products";
  return subject + (view.category && ` in ${categoryName(view.category)}`) + (view.brand && ` from ${view.brand}`);
}

function emptyState(page) {
  if (page.totalElements > 0) return state("box", "This page is past the end", "The board is shorter than that.", "Go to the top", () => go({ page: "" }));
  if (view.category || view.brand) {
    return state("box", "Nothing ranks here", "No product of this group was on the board in this period.",
      "Show all products", () => go({ category: "", brand: "" }));
  }
  return state("box", "Nothing ranks in this period", "Products appear here within seconds of a view, a like or an order.");
}

function show(answers) {
  const [page, present] = (shown = answers);
  const first = page.page * page.size;
  $("table").ariaBusy = false;
  showRows(page, present);
  showTime(page);
  update($("subtitle"), when(view.period, page), page.hour && ` ${shop.timezone}`);
  update($("state"), page.content.length === 0 && emptyState(page));
  update($("notice"), page.staleSeconds && `The database cannot be reached. This board is ${duration(page.staleSeconds)} old.`);
  update($("range"), `${count(first + 1)}–${count(first + page.content.length)} of ${count(page.totalElements)}`);
  $("foot").hidden = page.content.length === 0;
  enable($("csv"), page.totalElements > 0);
  enable($("page-before"), page.page > 0);
  enable($("page-after"), page.page + 1 < page.totalPages);
}

function showInstead(content) {
  showRows({ content: [] });
  showTime({});
  update($("state"), content);
  update($("subtitle"));
  update($("notice"));
  $("foot").hidden = true;
  enable($("csv"), false);
}

function fail(error) {
  if (error.passing && shown) {
    update($("notice"), `${error.message} This is the last board that arrived; trying again.`);
  } else if (error.needsKey) {
    const ofSales = view.by !== "score" || view.period === "span";
    showInstead(state("key", "This board needs a key", ofSales ? "Sales figures and spans are shown only with a read or admin key." :
      "This shop shows its boards only with a read or admin key.", "Enter key", () => askForKey()));
  } else if (error.passing) {
    showInstead(state("alert", "The board did not load", error.message, "Try again", board.start));
  } else {
    showInstead(state("alert", "There is no such board", error.message, "Show today's board", () => location.assign(location.pathname)));
  }
}

function seconds() {
  if (Date.now() < eagerUntil) return 0.5;
  if (!isLive()) return 30;
  return paused ? Infinity : 3;
}

const board = poller({ load, show, fail, seconds });

function showLive() {
  $("live").hidden = !isLive();
  $("live").textContent = paused ? "Paused" : "Live";
  $("live").title = $("live").ariaLabel = paused ? "Paused: resume updates" : "Live: pause updates";
  $("live").classList.toggle("paused", paused);
}

function turnPage(by) {
  go({ page: String((Number(view.page) || 1) + by) });
  $("board").scrollIntoView();
  $("title").focus();
}

const save = (...what) => download(...what).catch((error) => toast(error.message));

watch(() => [boardParameters(), view.page, isPreviewing() && view.weights], (keyChanged) => {
  shown = null;
  // What one key could see must not stay on show for the next.
  if (keyChanged || $("table").hidden) showInstead(skeleton(8));
  $("table").ariaBusy = true;
  $("title").textContent = title();
  document.title = `${title()} · shelfrank`;
  $("export").hidden = !can("read") || isPreviewing();
  showLive();
  board.start();
});
addEventListener("shop", () => shown && show(shown));
// Replicas take a moment to hear of a block.
addEventListener("blocks", () => {
  eagerUntil = Date.now() + 3000;
  board.start();
});
onClick("live", () => {
  paused = !paused;
  showLive();
  if (paused && shown) board.stop();
  else board.start();
});
onClick("page-before", () => turnPage(-1));
onClick("page-after", () => turnPage(1));
onClick("export", () => save("rankings/export", boardParameters()));
onClick("csv", () => {
  const weights = Object.entries(shown?.[0].weights ?? {}).map((pair) => pair.join("=")).join();
  const [path, parameters] = request(weights);
  save(path, { ...parameters, size: 100 });
});
