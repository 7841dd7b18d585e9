// The two kinds of chart. Each says in its title or its key what it shows in colour.
import { el, svg } from "./dom.js";
import { pageData } from "./data.js";
import { percent, times, whole } from "./format.js";

/** @typedef {{name: string, look: string, values: number[]}} Curve */

const plot = { width: 300, height: 180, left: 36, right: 12, top: 10, bottom: 36 };

/**
 * Speed-up against cores. Both axes double at each step, so perfect scaling is a straight line.
 * @param {number[]} cores
 * @param {Curve[]} curves
 * @param {number} marked The cores whose speed-ups the key gives.
 */
export function speedUpChart(cores, curves, marked) {
  const { width, height, left, right, top, bottom } = plot;
  const values = curves.flatMap((curve) => curve.values);
  const lowest = Math.min(...values) < 1 ? -1 : 0;
  const steps = Math.ceil(Math.log2(Math.max(2, ...values))) - lowest;
  const ticks = Array.from({ length: steps + 1 }, (_, step) => 2 ** (lowest + step));
  const x = (/** @type {number} */ index) =>
    left + ((width - left - right) * index) / Math.max(cores.length - 1, 1);
  const y = (/** @type {number} */ value) =>
    height - bottom - ((height - bottom - top) * Math.max(Math.log2(value) - lowest, 0)) / steps;

  const axes = [
    ...ticks.flatMap((tick) => [
      svg("line", { class: "grid", x1: left, x2: width - right, y1: y(tick), y2: y(tick) }),
      svg("text", { x: left - 7, y: y(tick) + 4, "text-anchor": "end" }, `${tick}×`),
    ]),
    ...cores.map((count, index) => svg("text", { x: x(index), y: height - 20 }, String(count))),
    svg("text", { x: (left + width - right) / 2, y: height - 4 }, "cores"),
  ];
  const lines = curves.map(({ name, look, values }) =>
    svg(
      "g",
      { class: `curve ${look}` },
      svg("polyline", {
        points: values.map((value, index) => `${x(index)},${y(value)}`).join(" "),
      }),
      ...values.map((value, index) =>
        svg(
          "circle",
          { cx: x(index), cy: y(value), r: 3 },
          svg("title", {}, `${name}: ${times(value)} on ${cores[index]} cores`),
        ),
      ),
    ),
  );
  const at = cores.indexOf(marked);
  const key = curves.map(({ name, look, values }) =>
    el("li", look, name, at >= 0 && el("b", {}, `${times(values[at])} on ${marked}`)),
  );
  const picture = { viewBox: `0 0 ${width} ${height}`, role: "img" };
  return el(
    "div",
    "chart",
    svg("svg", { ...picture, "aria-label": "Speed-up against cores" }, ...axes, ...lines),
    el("ul", "key", ...key),
  );
}

/**
 * @param {number[]} shares
 * @param {(index: number) => string} nameOf
 * @param {string[]} ends What stands under the two ends.
 */
function columnChart(shares, nameOf, ends) {
  const most = Math.max(...shares) || 1;
  const bars = shares.map((share, index) => {
    const bar = el("span");
    bar.style.height = share > 0 ? `max(2px, ${(100 * share) / most}%)` : "0";
    return el("span", { title: `${nameOf(index)}: ${percent(share)}` }, bar);
  });
  return el(
    "div",
    "columns",
    el("div", "bars", ...bars),
    el("div", "ends", ...ends.map((end) => el("span", {}, end))),
  );
}

/** @param {Dependence} dependence */
export function phaseChart({ phases }) {
  const nameOf = (/** @type {number} */ index) => `Part ${index + 1} of ${phases.length}`;
  const peak = `peak ${percent(Math.max(0, ...phases))}`;
  return phases.length > 0 && columnChart(phases, nameOf, ["start", peak, "end"]);
}

/** @param {number} bucket It holds the distances up to its power of two. */
function bucketName(bucket) {
  const [low, high] = [2 ** (bucket - 1) + 1, 2 ** bucket];
  if (high > pageData.exact_distance) return `over ${whole(low - 1)}`;
  return bucket < 2 ? String(high) : `${whole(low)}–${whole(high)}`;
}

const leastBuckets = 8;

/** @param {Dependence} dependence */
export function distanceChart({ distances }) {
  const length = Math.max(distances.length, leastBuckets);
  const shares = Array.from({ length }, (_, bucket) => distances[bucket] ?? 0);
  const nameOf = (/** @type {number} */ bucket) => `Distance ${bucketName(bucket)}`;
  return distances.length > 0 && columnChart(shares, nameOf, ["1", bucketName(length - 1)]);
}
