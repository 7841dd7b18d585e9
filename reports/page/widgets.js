// The pieces that several views show.
import { el, inBatches, prose } from "./dom.js";
import { percent, shortName, times } from "./format.js";

/** @param {string} verdict */
export function verdictBadge(verdict) {
  return el("span", `badge ${verdict}`, verdict === "near-miss" ? "near miss" : verdict);
}

/** @param {{evidence: string}} finding */
export function evidenceMark({ evidence }) {
  return el("span", `evidence ${evidence}`, evidence);
}

/** @param {{effort: string}} finding */
export function effortMark({ effort }) {
  return el("span", {}, `${effort} effort`);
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

/** @param {{caveats: string[]}} finding */
export function caveats(finding) {
  return finding.caveats.length > 0 && el("p", "caveat", prose(finding.caveats.join(" ")));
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
 * Any pragma comes after the steps without which it would be wrong.
 * @param {string[]} steps
 * @param {?string} pragma
 * @param {number} line
 */
export function stepList(steps, pragma = null, line = 0) {
  /** @type {Child[][]} */
  const items = steps.map((step) => [prose(step)]);
  if (pragma)
    items.push([
      `Put this above the loop at line ${line}, and compile with -fopenmp:`,
      copyable(pragma),
    ]);
  if (items.length < 2) return items.length > 0 && el("div", "steps", ...items[0]);
  return el("ol", "steps", ...items.map((item) => el("li", {}, ...item)));
}

/** @param {Loop} loop */
export function suggestionSteps({ suggestion, line }) {
  return suggestion && stepList(suggestion.rewrites, suggestion.pragma, line);
}

/**
 * @param {string} figure
 * @param {string} meaning
 */
export function measure(figure, meaning) {
  return el("div", "weight", el("strong", {}, figure), meaning);
}

/**
 * @param {string} look
 * @param {[string, string]} weight A figure, and what it means.
 * @param {Child[]} title
 * @param {...Child} details
 */
export function adviceCard(look, weight, title, ...details) {
  return el(
    "article",
    `card loop-card ${look}`,
    measure(...weight),
    el("div", {}, el("h3", {}, ...title), ...details),
  );
}

/**
 * @template Item
 * @param {string[]} titles
 * @param {Item[]} items
 * @param {(item: Item, index: number) => Child[]} cellsOf
 * @param {number} batch
 */
export function longTable(titles, items, cellsOf, batch = 50) {
  const head = el("thead", {}, el("tr", {}, ...titles.map((title) => el("th", {}, title))));
  const body = el("tbody");
  const more = inBatches(
    body,
    items,
    (item, index) => el("tr", {}, ...cellsOf(item, index).map((cell) => el("td", {}, cell))),
    batch,
  );
  return el("div", "card table", el("table", {}, head, body), more);
}

/**
 * A list to choose from, beside what is chosen.
 * @param {{group: string, href: string, subject: Loop | Plan, gain: number, current: boolean}[]} entries
 * @param {Node} detail
 */
export function browser(entries, detail) {
  const at = entries.findIndex(({ current }) => current);
  const links = entries.flatMap(({ group, href, subject, gain, current }, index) => [
    group !== entries[index - 1]?.group && el("h2", {}, group),
    el(
      "a",
      {
        href,
        rel: index === at + 1 ? "next" : index === at - 1 ? "prev" : "",
        ariaCurrent: current ? "true" : null,
        title: subject.function,
      },
      el("span", {}, el("code", {}, subject.function), gain >= 1.05 && el("b", {}, times(gain))),
      el("span", "aside", el("span", {}, shortName(subject)), `${percent(subject.coverage)}`),
    ),
  ]);
  return el("div", "browser", el("div", "choices", ...links), detail);
}
