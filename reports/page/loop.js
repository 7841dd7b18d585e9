// One loop: its verdict, what to do or what blocks it, and its source.
import { arrowMargin } from "./arrows.js";
import { blockerList } from "./blockers.js";
import { bodyOf, isModelled, nearMissOf, report, tripCount } from "./data.js";
import { el, prose } from "./dom.js";
import { counted, percent, whole } from "./format.js";
import { address, loopAddress, regionAddress, sourceLink } from "./links.js";
import { spanListing } from "./listing.js";
import { remedyList } from "./opportunities.js";
import {
  caveats,
  effortMark,
  emptyState,
  evidenceMark,
  suggestionSteps,
  verdictBadge,
} from "./widgets.js";

const mostRemarks = 4;

/**
 * What the findings say about each line of the loop's file.
 * @param {Loop} loop
 */
function remarksByLine(loop) {
  /** @type {Map<number, Set<string>>} */
  const remarks = new Map();
  /** @type {(place: Place, text: string) => void} */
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

/**
 * For the dependences that have both ends in the loop's own lines; each variable's worst first.
 * @param {Loop} loop
 */
function loopArrows(loop) {
  const inLoop = (/** @type {Place} */ { file, line }) =>
    file === loop.file && line >= loop.line && line <= loop.last_line;
  return [
    ...loop.blockers.flatMap(({ dependences }) => dependences.slice(0, 1)),
    ...loop.dependences.keys(),
  ]
    .map((index) => loop.dependences[index])
    .filter(({ source, sink }) => inLoop(source) && inLoop(sink))
    .map(({ kind, variable, source, sink, frequency }) => ({
      from: source.line,
      to: sink.line,
      kind,
      title: `${kind} on ${variable}, in ${percent(frequency)} of iterations`,
    }));
}

/** @param {Loop} loop */
function loopSource(loop) {
  const remarks = remarksByLine(loop);
  const neverRun = new Set(loop.lines_never_run);
  const margin = arrowMargin(loopArrows(loop));
  return spanListing(loop, (line) => {
    const texts = [...(remarks.get(line) ?? [])];
    if (texts.length > mostRemarks)
      texts.splice(mostRemarks, Infinity, `+${texts.length - mostRemarks} more`);
    return {
      look: neverRun.has(line) ? "never-run" : "",
      remarks: texts.map(prose),
      margin: margin(line),
    };
  });
}

/** @param {Loop} loop */
function pager({ rank }) {
  /** @type {(other: Loop | undefined, rel: string, text: string) => Node | null} */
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

/** @param {Loop} loop */
function verdictCard(loop) {
  const measures = [
    `${percent(loop.coverage)} of the work`,
    `${counted(loop.iterations, "iteration")} in ${counted(loop.invocations, "invocation")}`,
    `trip count ${whole(tripCount(loop))}`,
    `self-parallelism ${whole(loop.self_parallelism)}`,
    ...(loop.stability === "stable" ? [`the same in ${loop.verdicts_of_runs.length} runs`] : []),
  ];
  return el(
    "div",
    `card verdict-card ${loop.verdict}`,
    el(
      "p",
      "facts",
      verdictBadge(loop.verdict),
      evidenceMark(loop),
      loop.benefit && effortMark(loop),
      measures.join(" · "),
    ),
    el("p", {}, prose(`${loop.reason} ${loop.benefit ?? ""}`)),
    caveats(loop),
    loop.proof.reason && el("p", "aside", prose(loop.proof.reason)),
  );
}

/**
 * The ways round a blocked loop's blockers.
 * @param {Loop} loop
 */
function otherWays(loop) {
  const miss = nearMissOf(loop);
  const body = bodyOf(loop);
  const plan = body && (body.pipeline?.steps.length ? body.pipeline : body.tasks);
  /** @type {(text: string, href: string, name: string) => Node} */
  const way = (text, href, name) => el("p", {}, prose(`${text} `), el("a", { href }, name));
  const ways = [
    miss && remedyList(miss, true),
    isModelled(loop) &&
      way(
        loop.speculation.advice[0] ?? "",
        address("speculation", { rank: String(loop.rank) }),
        "See the models",
      ),
    body && plan && way(`${plan.title}.`, regionAddress(body), "See its CU graph"),
  ];
  return ways.some(Boolean) ? [el("h2", {}, "What to do"), el("div", "card", ...ways)] : [];
}

/** @param {URLSearchParams} parameters */
export function loopView(parameters) {
  const loop = report.loops[Number(parameters.get("rank")) - 1];
  if (!loop) return emptyState("This report has no such loop. Pick one under Loops.");
  const action = loop.suggestion
    ? [el("h2", {}, "What to do"), el("div", "card", suggestionSteps(loop))]
    : [...otherWays(loop), el("h2", {}, "What blocks it"), blockerList(loop)];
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
