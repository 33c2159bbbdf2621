// The status strip: lag, the age of each board, and the way to Temporal.
import { call } from "./api.js";
import { $, html, update } from "./dom.js";
import { count, duration, shop } from "./format.js";
import { poller } from "./poll.js";

const names = { HOURLY: "Hourly", DAILY: "Daily", WEEKLY: "Weekly", MONTHLY: "Monthly" };

const age = (seconds) => (seconds === null ? "none" : seconds < 10 ? "now" : duration(seconds));

function showLag(text, good, problems = []) {
  update($("lag"), text);
  $("lag").classList.toggle("good", good);
  update($("problems"), ...problems.map((problem) => html("li", {}, problem)));
}

function show({ healthy, lag, problems = [], troubles = [], boards, temporalUiUrl, currency, today, timezone }) {
  // The other troubles are among the problems.
  const notices = troubles.filter((trouble) => !trouble.unhealthy)
    .map(({ role, host, task, since, error }) => `the task "${task}" of the ${role} on ${host} has been failing since ${since}: ${error}`);
  const waiting = lag !== undefined && `lag ${count(lag)} ${lag === 1 ? "event" : "events"}`;
  showLag([healthy ? "Healthy" : "Needs attention", waiting].filter(Boolean).join(" · "), healthy, [...problems, ...notices]);
  update($("ages"), ...boards.map(({ period, ageSeconds }) => html("li", { title: "How old the board is" }, `${names[period]} `, html("b", {}, age(ageSeconds)))));
  $("temporal").hidden = !temporalUiUrl;
  $("temporal").href = temporalUiUrl ?? "";
  if (shop.currency === currency && shop.today === today) return;
  Object.assign(shop, { currency, today, timezone });
  dispatchEvent(new Event("shop"));
}

function fail(error) {
  showLag(error.needsKey ? "" : "Status unknown", false);
  update($("ages"));
  $("temporal").hidden = true;
}

const strip = poller({ load: (signal) => call("status", {}, { signal }), show, fail, seconds: () => 10 });

addEventListener("key", strip.start);
