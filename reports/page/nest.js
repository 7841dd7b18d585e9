// The nest of calls and loops as an icicle: each bar lies under the one that it ran in.
import { report } from "./data.js";
import { el } from "./dom.js";
import { percent, placeName, shortName } from "./format.js";
import { loopLink, remember, sourceLink } from "./links.js";
import { verdictBadge } from "./widgets.js";

/** @typedef {{index: number, share: number, parent?: Frame}} Frame The share is of the program. */

const mostRows = 18;
const narrowest = 0.004;

/**
 * From the program down.
 * @param {Frame} frame
 * @returns {Frame[]}
 */
function pathTo(frame) {
  return [...(frame.parent ? pathTo(frame.parent) : []), frame];
}

/**
 * A node's work is known over all its callers, so each gets its part in proportion. Branches,
 * recursion and functions that are all but one loop get no bar.
 * @param {Frame} parent
 */
function framesInside(parent) {
  const above = new Set(pathTo(parent).map(({ index }) => index));
  /** @type {Map<number, number>} */
  const shares = new Map();
  /** @type {(outer: NestNode, share: number) => void} */
  const visit = (outer, share) => {
    const inside = outer.inside.filter(({ node }) => !above.has(node));
    const sum = inside.reduce((total, { instructions }) => total + instructions, 0);
    for (const { node, instructions } of inside) {
      const inner = report.nest[node];
      const part = (share * instructions) / Math.max(outer.instructions, sum, 1);
      const wrapsLoop = inner.inside.some(
        (link) =>
          report.nest[link.node].loop !== null && link.instructions > 0.97 * inner.instructions,
      );
      if (
        inner.loop === null &&
        (wrapsLoop || (inner.function && inner.function === outer.function))
      ) {
        above.add(node);
        visit(inner, part);
      } else shares.set(node, (shares.get(node) ?? 0) + part);
    }
  };
  visit(report.nest[parent.index], parent.share);
  return [...shares]
    .map(([index, share]) => ({ index, share, parent }))
    .sort((a, b) => b.share - a.share);
}

/** @param {Frame} frame */
function describeFrame({ index }) {
  const node = report.nest[index];
  if (index === 0) return { name: "the whole program", look: "call" };
  if (node.loop === null) return { name: node.function || shortName(node), look: "call", node };
  const loop = report.loops[node.loop];
  return {
    name: `↻ ${shortName(node)} ${loop.verdict}, in ${loop.function}`,
    look: loop.verdict,
    node,
    loop,
  };
}

/**
 * @param {Frame} frame
 * @param {number} rows Those left for it and all below it.
 * @param {number} least The share under which a bar would be too narrow.
 * @param {(frame: Frame) => void} zoom
 * @returns {HTMLElement}
 */
function frameBars(frame, rows, least, zoom) {
  const { name, look, node } = describeFrame(frame);
  const title = `${name}, ${percent(frame.share)} of the work${node ? `\n${placeName(node)}` : ""}`;
  const inside = framesInside(frame).filter(({ share }) => share > least);
  const below = (rows > 1 ? inside : []).map((inner) => {
    const bars = frameBars(inner, rows - 1, least, zoom);
    bars.style.width = `${(100 * inner.share) / frame.share}%`;
    return bars;
  });
  const cut = below.length < inside.length ? "▾ " : "";
  const bar = el("button", { className: look, title, onclick: () => zoom(frame) }, cut + name);
  return el("div", "frame", bar, el("div", {}, ...below));
}

/**
 * @param {Frame} frame
 * @param {(frame: Frame) => void} zoom
 */
function nestHeading(frame, zoom) {
  const { node, loop } = describeFrame(frame);
  const crumbs = pathTo(frame)
    .slice(0, -1)
    .map((outer) => el("button", { onclick: () => zoom(outer) }, describeFrame(outer).name));
  if (!node)
    return el(
      "p",
      "aside",
      "Each bar ran inside the one above it, and is as wide as its work. Click one to zoom in.",
    );
  return el(
    "div",
    {},
    el("p", "crumbs", ...crumbs),
    el(
      "p",
      "facts",
      loop ? loopLink(loop) : sourceLink(node),
      el("code", {}, node.function),
      loop && verdictBadge(loop.verdict),
      `${percent(frame.share)} of the work`,
    ),
  );
}

/** @param {URLSearchParams} state */
export function nestPicture(state) {
  if (report.nest[0].inside.length === 0) return null;
  const card = el("div", "card nest");
  /** @param {Frame} frame */
  const show = (frame) => {
    /** @param {Frame} next */
    const zoom = (next) => {
      const indexes = pathTo(next).map(({ index }) => index);
      remember(state, { zoom: indexes.slice(1).join(".") });
      show(next);
      /** @type {?HTMLElement} */ (card.querySelector(".frame button"))?.focus();
    };
    card.replaceChildren(
      nestHeading(frame, zoom),
      frameBars(frame, mostRows, frame.share * narrowest, zoom),
    );
  };
  /** @type {Frame} */
  let start = { index: 0, share: 1 };
  for (const step of state.get("zoom")?.split(".") ?? [])
    start = framesInside(start).find(({ index }) => index === Number(step)) ?? start;
  show(start);
  return el("section", {}, el("h2", {}, "Where the work is"), card);
}
