// One loop: its verdict, what to do or what blocks it, and its source.
import { blockerList } from "./blockers.js";
import { report, tripCount } from "./data.js";
import { el, prose } from "./dom.js";
import { counted, percent, whole } from "./format.js";
import { loopAddress, sourceLink } from "./links.js";
import { listing } from "./listing.js";
import { caveats, emptyState, evidenceMark, suggestionSteps, verdictBadge } from "./widgets.js";

const mostLoopLines = 400;
const mostRemarks = 4;

/**
 * What the findings say about each line of the loop's file.
 * @param {import("./data.js").Loop} loop
 */
function remarksByLine(loop) {
  /** @type {Map<number, Set<string>>} */
  const remarks = new Map();
  /** @type {(place: import("./data.js").Place, text: string) => void} */
  const add = ({ file, line }, text) => {
    if (file === loop.file) remarks.set(line, (remarks.get(line) ?? new Set()).add(text));
  };
  for (const { places, label } of loop.blockers) for (const place of places) add(place, label);
  for (const { kind, variable, source, sink } of loop.dependences) {
    const actions = report.causes[kind];
    add(source, `${kind} source: \`${variable}\` ${actions.source_action}`);
    add(sink, `${kind} sink: \`${variable}\` ${actions.sink_action}`);
  }
  for (const { variable, operator, updates } of loop.reductions)
    for (const place of updates) add(place, `\`${variable}\` accumulated with \`${operator}\``);
  return remarks;
}

/** @param {import("./data.js").Loop} loop */
function loopSource(loop) {
  const remarks = remarksByLine(loop);
  const neverRun = new Set(loop.lines_never_run);
  const end = Math.max(loop.line, loop.last_line);
  const range = {
    first: loop.line - 3,
    last: Math.min(end + 3, loop.line + mostLoopLines),
    extendable: true,
  };
  return listing(loop.file, range, (line) => {
    if (neverRun.has(line)) return { look: "inside never-run" };
    const texts = [...(remarks.get(line) ?? [])];
    if (texts.length > mostRemarks)
      texts.splice(mostRemarks, Infinity, `+${texts.length - mostRemarks} more`);
    return {
      look: line >= loop.line && line <= end ? "inside" : "outside",
      remarks: texts.map(prose),
    };
  });
}

/** @param {import("./data.js").Loop} loop */
function pager({ rank }) {
  /** @type {(other: import("./data.js").Loop | undefined, rel: string, text: string) => Node | null} */
  const link = (other, rel, text) =>
    other ? el("a", { href: loopAddress(other), rel }, text) : null;
  return el(
    "p",
    "pager",
    el("span", "aside", `Rank ${whole(rank)} of ${whole(report.loops.length)}`),
    link(report.loops[rank - 2], "prev", "← Previous"),
    link(report.loops[rank], "next", "Next →"),
  );
}

/** @param {import("./data.js").Loop} loop */
function verdictCard(loop) {
  const measures = [
    `${percent(loop.coverage)} of the work`,
    `${counted(loop.iterations, "iteration")} in ${counted(loop.invocations, "invocation")}`,
    `trip count ${whole(tripCount(loop))}`,
  ];
  return el(
    "div",
    `card verdict-card ${loop.verdict}`,
    el("p", "facts", verdictBadge(loop.verdict), evidenceMark(loop), measures.join(" · ")),
    el("p", {}, prose(loop.reason)),
    loop.speculation.reason ? el("p", {}, prose(loop.speculation.reason)) : null,
    caveats(loop),
  );
}

/** @param {URLSearchParams} parameters */
export function loopView(parameters) {
  const loop = report.loops[Number(parameters.get("rank")) - 1];
  if (!loop) return emptyState("This report has no such loop. Pick one under Loops.");
  const action = loop.suggestion
    ? [el("h2", {}, "What to do"), el("div", "card", suggestionSteps(loop))]
    : [el("h2", {}, "What blocks it"), blockerList(loop)];
  return el(
    "div",
    {},
    pager(loop),
    el("h1", {}, "The loop in ", el("code", {}, loop.function), ` ${loop.headline}`),
    verdictCard(loop),
    el(
      "div",
      "split",
      el("section", {}, ...action),
      el(
        "section",
        `loop-source ${loop.verdict}`,
        el("h2", {}, "Source", sourceLink(loop)),
        loopSource(loop),
      ),
    ),
  );
}
