// A rank history as a line, with the best rank at the top.
import { h } from "./dom.js";
import { shortWhen } from "./format.js";

const width = 360, height = 150, left = 32, right = 346, top = 18, bottom = 116, absent = 126;

/** Up to five round ranks, from the first down to at least the worst. */
function ticks(worst) {
  let step = 1;
  for (let i = 0; step * 4 < worst; i++) step *= [2, 2.5, 2][i % 3];
  const steps = Math.max(Math.ceil(worst / step), 3);
  return [...new Set([1, ...Array.from({ length: steps }, (_, i) => (i + 1) * step)])];
}

function summary(period, places) {
  const ranks = places.map((place) => place.rank).filter(Boolean);
  const last = places.at(-1);
  return `Rank from ${shortWhen(period, places[0])} to ${shortWhen(period, last)}: best ${Math.min(...ranks)}, ` +
    `worst ${Math.max(...ranks)}, ${last.rank ? `last ${last.rank}` : "last not on the board"}.`;
}

/** The chart of places, at least one of which has a rank. */
export function rankChart(period, places) {
  const levels = ticks(Math.max(...places.map((place) => place.rank)));
  const gap = (right - left - 8) / Math.max(places.length - 1, 1);
  const x = (i) => right - gap * (places.length - 1 - i);
  const y = (rank) => (rank ? top + ((bottom - top) * (rank - 1)) / (levels.at(-1) - 1) : absent);
  const labelEvery = Math.ceil(places.length / 5);

  // The line breaks where the product was off the board.
  const runs = [[]];
  places.forEach(({ rank }, i) => (rank ? runs.at(-1).push([x(i), y(rank)]) : runs.push([])));

  return h("svg", { class: "rank-chart", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": summary(period, places) },
    ...levels.flatMap((rank) => [
      h("line", { class: "grid", x1: left, x2: width, y1: y(rank), y2: y(rank) }),
      h("text", { x: left - 6, y: y(rank) + 3.5, "text-anchor": "end" }, `#${rank}`),
    ]),
    ...runs.filter((run) => run.length > 1).flatMap((run) => [
      h("path", { class: "area", d: `M${run.join("L")}V${bottom}H${run[0][0]}z` }),
      h("path", { class: "trace", d: `M${run.join("L")}` }),
    ]),
    ...places.map((place, i) => (places.length - 1 - i) % labelEvery === 0 &&
      h("text", { x: x(i), y: height - 6, "text-anchor": "middle" }, shortWhen(period, place))),
    ...places.map((place, i) => h("g", {},
      h("rect", { x: x(i) - gap / 2, y: 0, width: i === places.length - 1 ? gap / 2 + width - right : gap, height }),
      h("circle", { cx: x(i), cy: y(place.rank), r: 3, class: place.rank ? "" : "absent" }),
      h("text", { x: x(i) + (i < places.length / 2 ? -8 : 12), y: y(place.rank) - 9, "text-anchor": i < places.length / 2 ? "start" : "end" },
        `${place.rank ? `#${place.rank}` : "Unranked"} · ${shortWhen(period, place)}`))));
}
