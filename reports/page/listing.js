// Numbered source lines, with remarks under them.
import { pageData, sources } from "./data.js";
import { el } from "./dom.js";
import { highlight } from "./highlight.js";
import { emptyState } from "./widgets.js";

/** @typedef {(line: number) => {look?: string, remarks?: Node[], margin?: Child}} Annotator */

const linesPerStep = 200;

/**
 * @param {{first: number, lines: string[]}} excerpt
 * @param {number} first
 * @param {number} last
 * @param {Annotator} annotate
 */
function listingRows(excerpt, first, last, annotate) {
  const skipped = excerpt.first - 1;
  return highlight(excerpt.lines, first - skipped, last - skipped).map((text, index) => {
    const { look = "", remarks = [], margin } = annotate(first + index);
    return el(
      "div",
      `line ${look}`,
      el("span", "number", String(first + index)),
      margin,
      text,
      remarks.length > 0 && el("div", "remarks", ...remarks),
    );
  });
}

/**
 * @param {Place} place It picks the excerpt, where the report holds a file in parts.
 * @param {{first: number, last: number, extendable?: boolean}} range Cut to that excerpt.
 * @param {Annotator} annotate
 */
export function listing({ file, line }, range, annotate) {
  const excerpts = sources.get(file);
  if (excerpts === null) return emptyState(`\`${file}\` ${pageData.source_missing}.`);
  const excerpt = excerpts?.find(
    ({ first, lines }) => first <= line && line < first + lines.length,
  );
  if (!excerpt) return emptyState(`These lines of \`${file}\` are not in this report.`);

  const [top, bottom] = [excerpt.first, excerpt.first + excerpt.lines.length - 1];
  let first = Math.max(range.first, top);
  let last = Math.min(range.last, bottom);
  const body = el("div", "lines", ...listingRows(excerpt, first, last, annotate));
  if (!range.extendable) return el("div", "listing", body);

  const earlier = el(
    "button",
    { className: "extend", hidden: first === top },
    "Show earlier lines",
  );
  earlier.onclick = () => {
    const end = first - 1;
    first = Math.max(first - linesPerStep, top);
    body.prepend(...listingRows(excerpt, first, end, annotate));
    earlier.hidden = first === top;
  };
  const later = el("button", { className: "extend", hidden: last === bottom }, "Show later lines");
  later.onclick = () => {
    const start = last + 1;
    last = Math.min(last + linesPerStep, bottom);
    body.append(...listingRows(excerpt, start, last, annotate));
    later.hidden = last === bottom;
  };
  return el("div", "listing", earlier, body, later);
}

const mostLinesAtFirst = 400;

/**
 * A loop or region, with a little of what lies around it.
 * @param {Place & {last_line: number}} span
 * @param {Annotator} annotate
 * @param {number} from The line to start near.
 */
export function spanListing(span, annotate, from = span.line) {
  const end = Math.max(span.line, span.last_line);
  const range = {
    first: from - 3,
    last: Math.min(end + 3, from + mostLinesAtFirst),
    extendable: true,
  };
  return listing(span, range, (line) => {
    const own = annotate(line);
    const side = line >= span.line && line <= end ? "inside" : "outside";
    return { ...own, look: `${side} ${own.look ?? ""}` };
  });
}
