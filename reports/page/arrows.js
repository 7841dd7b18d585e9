// Arrows in a listing's margin. Each line draws its own piece of them, so nothing is measured, and
// lines may be added or differ in height.
import { el } from "./dom.js";

/** @typedef {{from: number, to: number, kind: string, title: string}} Arrow An end may be infinite. */

const mostLanes = 7;

/**
 * @param {Arrow[]} arrows The most important first; those that find no lane are left out.
 * @returns {(line: number) => HTMLElement | null} The margin of a line.
 */
export function arrowMargin(arrows) {
  /** @type {(Arrow & {top: number, bottom: number, lane: number})[]} */
  const placed = [];
  for (const arrow of arrows) {
    const [top, bottom] = [Math.min(arrow.from, arrow.to), Math.max(arrow.from, arrow.to)];
    const beside = placed.filter((other) => other.top <= bottom && top <= other.bottom);
    if (beside.some(({ from, to }) => from === arrow.from && to === arrow.to)) continue;
    let lane = 0;
    while (beside.some((other) => other.lane === lane)) lane++;
    if (lane < mostLanes) placed.push({ ...arrow, top, bottom, lane });
  }
  const lanes = Math.max(0, ...placed.map(({ lane }) => lane + 1));

  return (line) => {
    if (lanes === 0) return null;
    const pieces = placed
      .filter(({ top, bottom }) => top <= line && line <= bottom)
      .map(({ top, bottom, to, lane, kind, title }) => {
        const piece = el("span", { className: `arrow ${kind}`, title });
        piece.classList.toggle("top", line === top);
        piece.classList.toggle("bottom", line === bottom);
        piece.classList.toggle("head", line === to);
        piece.style.setProperty("--lane", String(lane));
        return piece;
      });
    const margin = el("span", "margin", ...pieces.reverse());
    margin.style.setProperty("--lanes", String(lanes));
    return margin;
  };
}
