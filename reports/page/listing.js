// Numbered source lines, with remarks under them.
import { pageData, sources } from "./data.js";
import { el } from "./dom.js";
import { highlight } from "./highlight.js";
import { emptyState } from "./widgets.js";

/** @typedef {(line: number) => {look?: string, remarks?: Node[]}} Annotator */

const linesPerStep = 200;

/**
 * @param {string[]} lines
 * @param {number} first
 * @param {number} last
 * @param {Annotator} annotate
 */
function listingRows(lines, first, last, annotate) {
  return highlight(lines, first, last).map((text, index) => {
    const { look = "", remarks = [] } = annotate(first + index);
    return el(
      "div",
      `line ${look}`,
      el("span", "number", String(first + index)),
      text,
      remarks.length > 0 && el("div", "remarks", ...remarks),
    );
  });
}

/**
 * @param {string} file
 * @param {{first: number, last: number, extendable?: boolean}} range Lines past the file's ends are dropped.
 * @param {Annotator} annotate
 */
export function listing(file, range, annotate) {
  const lines = sources.get(file);
  if (lines === null) return emptyState(`\`${file}\` ${pageData.source_missing}.`);
  if (!lines || range.first > lines.length)
    return emptyState(`These lines of \`${file}\` are not in this report.`);

  let first = Math.max(range.first, 1);
  let last = Math.min(range.last, lines.length);
  const body = el("div", "lines", ...listingRows(lines, first, last, annotate));
  if (!range.extendable) return el("div", "listing", body);

  const earlier = el("button", { className: "extend", hidden: first === 1 }, "Show earlier lines");
  earlier.onclick = () => {
    const end = first - 1;
    first = Math.max(first - linesPerStep, 1);
    body.prepend(...listingRows(lines, first, end, annotate));
    earlier.hidden = first === 1;
  };
  const later = el(
    "button",
    { className: "extend", hidden: last === lines.length },
    "Show later lines",
  );
  later.onclick = () => {
    const start = last + 1;
    last = Math.min(last + linesPerStep, lines.length);
    body.append(...listingRows(lines, start, last, annotate));
    later.hidden = last === lines.length;
  };
  return el("div", "listing", earlier, body, later);
}
