// What blocks a loop: a disclosure per variable or obstacle, down to both ends of each dependence.
import { arrowMargin } from "./arrows.js";
import { distanceChart, phaseChart } from "./charts.js";
import { report } from "./data.js";
import { disclosure, el, inBatches, prose } from "./dom.js";
import { counted, distances, percent, shortName } from "./format.js";
import { sourceLink } from "./links.js";
import { listing } from "./listing.js";

/** Two ends that lie closer than this share one excerpt. */
const nearLines = 8;

/**
 * @param {Child[]} caption
 * @param {Place[]} places In one file.
 * @param {import("./arrows.js").Arrow[]} arrows
 */
function excerpt(caption, places, arrows = []) {
  const lines = places.map(({ line }) => line);
  const range = { first: Math.min(...lines) - 1, last: Math.max(...lines) + 1 };
  const margin = arrowMargin(arrows);
  return el(
    "figure",
    {},
    el("figcaption", {}, ...caption),
    listing(places[0], range, (line) => ({
      look: lines.includes(line) ? "target" : "",
      margin: margin(line),
    })),
  );
}

/** @param {Dependence} dependence */
function bothEnds({ kind, variable: title, source, sink }) {
  const actions = report.causes[kind];
  const first = [`First ${actions.source_action} at `, sourceLink(source)];
  const then = [`then, in a later iteration, ${actions.sink_action} at `, sourceLink(sink)];
  const arrow = { from: source.line, to: sink.line, kind, title };
  if (source.file === sink.file && Math.abs(source.line - sink.line) < nearLines)
    return [excerpt([...first, ", ", ...then], [source, sink], [arrow])];
  return [
    excerpt(first, [source], [{ ...arrow, to: Infinity }]),
    excerpt(then, [sink], [{ ...arrow, from: -Infinity }]),
  ];
}

/** @param {Dependence} dependence */
function behaviour(dependence) {
  const { rhythm, lowest_frequency: lowest, highest_frequency: highest } = dependence;
  /** @type {(caption: string, chart: Child) => Child} */
  const figure = (caption, chart) =>
    chart && el("figure", {}, el("figcaption", {}, caption), chart);
  return el(
    "div",
    "behaviour",
    figure(`Over the loop: ${rhythm}`, phaseChart(dependence)),
    figure("Distances", distanceChart(dependence)),
    percent(lowest) !== percent(highest) &&
      el("p", "aside", `From ${percent(lowest)} to ${percent(highest)}, by input.`),
  );
}

/**
 * @param {Dependence} dependence
 * @param {number} index
 */
function dependenceEntry(dependence, index) {
  const { kind, source, sink } = dependence;
  const summary = el(
    "summary",
    {},
    el(
      "span",
      {},
      el("b", {}, kind),
      ` ${shortName(source)} → ${source.file === sink.file ? sink.line : shortName(sink)}`,
    ),
    el(
      "span",
      "aside",
      `${percent(dependence.frequency)} of iterations, distance ${distances(dependence)}`,
    ),
  );
  return disclosure(summary, () => [...bothEnds(dependence), behaviour(dependence)], index === 0);
}

/**
 * @param {Loop} loop
 * @param {Blocker} blocker
 * @param {boolean} open
 */
function blockerEntry(loop, blocker, open) {
  const dependences = blocker.dependences.map((index) => loop.dependences[index]);
  const [worst] = dependences;
  const summary = el(
    "summary",
    "stop",
    prose(worst ? blocker.label : blocker.sentence),
    el(
      "span",
      "aside",
      worst
        ? `${percent(worst.frequency)} of iterations · ${counted(blocker.count, "dependence")}`
        : "",
    ),
  );
  const content = () => {
    const entries = el("div");
    const more = worst
      ? inBatches(entries, dependences, dependenceEntry, 20)
      : inBatches(
          entries,
          blocker.places,
          (place) => excerpt(["At ", sourceLink(place)], [place]),
          5,
        );
    return [
      worst ? el("p", {}, prose(`${blocker.sentence}.`)) : null,
      entries,
      more,
      worst &&
        blocker.count > dependences.length &&
        el("p", "aside", prose(`\`report --format json\` lists all ${blocker.count}.`)),
      el("p", "remedy", el("b", {}, "What to try: "), prose(report.causes[blocker.cause].remedy)),
    ];
  };
  return disclosure(summary, content, open);
}

/**
 * Obstacles are few, so they go above the variables, which may be dozens.
 * @param {Loop} loop
 */
export function blockerList(loop) {
  const obstacles = loop.blockers.filter((blocker) => blocker.dependences.length === 0);
  const variables = loop.blockers.filter((blocker) => blocker.dependences.length > 0);
  // An open entry would push a long list off the screen.
  const opened = loop.blockers.length <= 6 && loop.blockers[0];
  const entries = [...obstacles, ...variables].map((blocker) =>
    blockerEntry(loop, blocker, blocker === opened),
  );
  return el("div", "card blockers", ...entries);
}
