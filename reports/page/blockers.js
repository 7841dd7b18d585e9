// What blocks a loop: a disclosure per variable or obstacle, down to both ends of each dependence.
import { report } from "./data.js";
import { disclosure, el, inBatches, prose } from "./dom.js";
import { counted, distances, percent, placeName } from "./format.js";
import { sourceLink } from "./links.js";
import { listing } from "./listing.js";

/** @param {import("./data.js").Place} place */
function shortName(place) {
  return placeName(place).split("/").at(-1);
}

/**
 * @param {string} caption
 * @param {import("./data.js").Place} place
 */
function excerpt(caption, place) {
  const range = { first: place.line - 1, last: place.line + 1 };
  return el(
    "figure",
    {},
    el("figcaption", {}, `${caption} `, sourceLink(place)),
    listing(place.file, range, (line) => ({ look: line === place.line ? "target" : "" })),
  );
}

/**
 * @param {import("./data.js").Dependence} dependence
 * @param {number} index
 */
function dependenceEntry(dependence, index) {
  const { kind, source, sink } = dependence;
  const actions = report.causes[kind];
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
  const ends = () => [
    excerpt(`First ${actions.source_action} at`, source),
    excerpt(`then, in a later iteration, ${actions.sink_action} at`, sink),
  ];
  return disclosure(summary, ends, index === 0);
}

/**
 * @param {import("./data.js").Loop} loop
 * @param {import("./data.js").Blocker} blocker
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
        ? `${percent(worst.frequency)} of iterations · ${counted(dependences.length, "dependence")}`
        : "",
    ),
  );
  const content = () => {
    const entries = el("div");
    const more = worst
      ? inBatches(entries, dependences, dependenceEntry, 20)
      : inBatches(entries, blocker.places, (place) => excerpt("At", place), 5);
    return [
      worst ? el("p", {}, prose(`${blocker.sentence}.`)) : null,
      entries,
      more,
      el("p", "remedy", el("b", {}, "What to try: "), prose(report.causes[blocker.cause].remedy)),
    ];
  };
  return disclosure(summary, content, open);
}

/**
 * Obstacles are few, so they go above the variables, which may be dozens.
 * @param {import("./data.js").Loop} loop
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
