// The feeds, and how each is doing.
import { can } from "./connection.js";
import { h } from "./dom.js";
import { dateAndTime, exactDuration, segmentName, titleOf } from "./format.js";
import { Resource } from "./resource.js";
import { view } from "./view.js";
import { note, panel, placeholder, waitingFor } from "./widgets.js";

const feeds = new Resource({ wanted: () => view.panel === "feeds" && can("admin") && ["feeds", {}], seconds: () => 5 });

const states = {
  SYNCED: ["good", "Up to date"],
  WAITING: ["", "Not sent yet"],
  OVERDUE: ["warn", "Overdue"],
  FAILING: ["bad", "Failing"],
};

function row({ name, list, segment = [], destination, everySeconds, state, syncedAt, error }) {
  const [kind, label] = states[state];
  return h("li", { key: name },
    h("div", {}, h("b", {}, name),
      note([titleOf(list), segmentName(segment), `every ${exactDuration(everySeconds).replace(/^1 /, "")}`].filter(Boolean).join(" · ")),
      note(`To ${destination}`),
      syncedAt && note(`Last sent ${dateAndTime(syncedAt)}`),
      error && h("details", {}, h("summary", {}, "It keeps trying. The error, for your engineer"), h("code", {}, error))),
    h("span", { class: `chip ${kind}` }, label));
}

function content() {
  if (!feeds.data) return waitingFor(feeds);
  if (feeds.data.content.length === 0) return placeholder("feed", "There are no feeds", "An engineer can add one with this command.", h("code", {}, "shelfrank feeds add"));
  return [feeds.failure && h("p", { class: "notice warn" }, `${feeds.failure.message} These are the last states that arrived.`), h("ul", { class: "entries" }, feeds.data.content.map(row))];
}

export const feedsPanel = () => panel({ id: "feeds", title: "Feeds", byline: "A feed keeps a list in your search index or another system." }, content());
