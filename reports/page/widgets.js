// The pieces that several views show.
import { el, prose } from "./dom.js";
import { percent, whole } from "./format.js";
import { tripCount } from "./data.js";
import { loopLink } from "./links.js";

/** @typedef {import("./data.js").Loop} Loop */
/** @typedef {import("./dom.js").Child} Child */

/** @param {string} verdict */
export function verdictBadge(verdict) {
  return el("span", `badge ${verdict}`, verdict);
}

/** @param {Loop} loop */
export function evidenceMark(loop) {
  return el("span", `evidence ${loop.evidence}`, loop.evidence);
}

/**
 * @param {number} share
 * @param {string} verdict Gives the colour.
 */
export function shareBar(share, verdict) {
  const fill = el("span", verdict);
  fill.style.width = `${share * 100}%`;
  return el("span", "share", el("span", "figure", percent(share)), el("span", "bar", fill));
}

/** @param {string} advice */
export function emptyState(advice) {
  return el("p", "empty", prose(advice));
}

/** @param {Loop} loop */
export function caveats(loop) {
  return loop.caveats.length > 0 && el("p", "caveat", prose(loop.caveats.join(" ")));
}

/** @param {string} text */
function copyable(text) {
  const shown = el("code", {}, text);
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
    } catch {
      // Pages served over plain HTTP, as by many CI systems, get no clipboard.
      getSelection()?.selectAllChildren(shown);
      button.textContent = "Press Ctrl+C";
    }
  };
  const button = el("button", { onclick: copy, ariaLive: "polite" }, "Copy");
  return el("div", "pragma", shown, button);
}

/**
 * The pragma, after the rewrites without which it would be wrong.
 * @param {Loop} loop
 */
export function suggestionSteps({ suggestion, line }) {
  if (!suggestion) return null;
  const pragma = [
    `Put this above the loop at line ${line}, and compile with -fopenmp:`,
    copyable(suggestion.pragma),
  ];
  if (suggestion.rewrites.length === 0) return el("div", "steps", ...pragma);
  const rewrites = suggestion.rewrites.map((rewrite) => el("li", {}, prose(rewrite)));
  return el("ol", "steps", ...rewrites, el("li", {}, ...pragma));
}

/**
 * A loop in a sentence, above whatever the view has to say about it.
 * @param {Loop} loop
 * @param {...Child} details
 */
export function loopCard(loop, ...details) {
  return el(
    "article",
    `card loop-card ${loop.verdict}`,
    el("div", "weight", el("strong", {}, percent(loop.coverage)), "of the work"),
    el(
      "div",
      {},
      el(
        "h3",
        {},
        "The loop at ",
        loopLink(loop),
        " in ",
        el("code", {}, loop.function),
        ` ${loop.headline}`,
      ),
      el(
        "p",
        "facts",
        verdictBadge(loop.verdict),
        evidenceMark(loop),
        `trip count ${whole(tripCount(loop))}`,
      ),
      ...details,
    ),
  );
}
