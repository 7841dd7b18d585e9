import { speedUpChart } from "./charts.js";
import { report, tripCount, verdictCounts } from "./data.js";
import { el, prose } from "./dom.js";
import { counted, percent, times, whole } from "./format.js";
import { address, loopLink } from "./links.js";
import { nestPicture } from "./nest.js";
import { nearMissCard, opportunityCard } from "./opportunities.js";
import { runLine } from "./runs.js";
import { verificationSection } from "./verification.js";
import {
  adviceCard,
  caveats,
  emptyState,
  evidenceMark,
  suggestionSteps,
  verdictBadge,
} from "./widgets.js";

const mostCards = 3;
const mostRunsListed = 4;
/** A near miss has no predicted gain, so this part of the most that it could save stands in for one. */
const nearMissWorth = 0.15;

/** @param {Loop} loop */
function loopCard(loop) {
  return adviceCard(
    loop.verdict,
    [percent(loop.coverage), "of the work"],
    [prose(`The loop in \`${loop.function}\` ${loop.headline}`), loopLink(loop)],
    el("p", "facts", verdictBadge(loop.verdict), evidenceMark(loop)),
    el("p", {}, prose(loop.reason)),
    suggestionSteps(loop),
    caveats(loop),
  );
}

/** The best advice, filled up with the heaviest loops where there is little. */
function topCards() {
  const { opportunities } = report.ranking;
  // The ranking weighs effort too, so its order stands even where a later entry gains more.
  const best = opportunities.filter((each) => each.alternative_to === null);
  const ranked = best.slice(0, mostCards).map((each, index) => ({
    loop: each.loop,
    worth: Math.max(...best.slice(index).map(({ gain }) => gain)),
    card: () => opportunityCard(each),
  }));
  const misses = report.near_misses.map((miss) => {
    const predicted = opportunities.find((each) => each.loop === miss.loop);
    const loop = report.loops[miss.loop];
    const worth = loop.coverage * (1 - 1 / Math.max(tripCount(loop), 1)) * nearMissWorth;
    const card = () =>
      predicted && predicted.gain >= worth ? opportunityCard(predicted) : nearMissCard(miss);
    return { loop: miss.loop, worth, card };
  });
  /** @type {(a: {worth: number}, b: {worth: number}) => number} */
  const byWorth = (a, b) => b.worth - a.worth;
  const isWorthIt = (/** @type {Loop} */ loop) => Number(loop.suggestion && loop.coverage >= 0.01);
  const heaviest = [...report.loops].sort(
    (a, b) => isWorthIt(b) - isWorthIt(a) || b.coverage - a.coverage,
  );
  const entries = [
    ...[...ranked, ...misses.sort(byWorth).slice(0, mostCards - 1)].sort(byWorth),
    ...heaviest
      .slice(0, mostCards)
      .map((loop) => ({ loop: loop.rank - 1, card: () => loopCard(loop) })),
  ];
  return entries
    .filter(({ loop }, at) => loop === null || entries.findIndex((e) => e.loop === loop) === at)
    .slice(0, mostCards)
    .map(({ card }) => card());
}

/**
 * @param {string} title
 * @param {...Child} content
 */
function sideCard(title, ...content) {
  return el("section", {}, el("h2", {}, title), el("div", "card", ...content));
}

function programChart() {
  const { program, cores, opportunities } = report.ranking;
  if (opportunities.length === 0) return null;
  const values = program.map((point) => point.speed_up);
  const curve = { name: "With all opportunities", look: "parallel", values };
  const chart = speedUpChart(
    program.map((point) => point.cores),
    [curve],
    cores,
  );
  return sideCard("Predicted speed-up", chart);
}

function verdictTally() {
  const rows = verdictCounts.map(({ verdict, count }) =>
    el(
      "a",
      { className: "tally", href: address("loops", { verdict }) },
      verdictBadge(verdict),
      whole(count),
    ),
  );
  return rows.length > 0 && sideCard(counted(report.loops.length, "loop"), ...rows);
}

function runList() {
  const rows = report.runs.slice(-mostRunsListed).map(runLine);
  const hint = el("a", { href: address("runs") }, "Compare inputs");
  return rows.length > 0 && sideCard(counted(report.runs.length, "run"), ...rows, hint);
}

function overviewTitle() {
  const { program, cores, opportunities } = report.ranking;
  const predicted = program.find((point) => point.cores === cores);
  if (predicted && opportunities.length > 0) {
    const gain = `This program could run ${times(predicted.speed_up)} as fast on ${cores} cores`;
    const blocked = report.loops[report.near_misses[0]?.loop]?.coverage ?? 0;
    return blocked > 1 - 1 / predicted.speed_up ? `${gain}; more needs restructuring` : gain;
  }
  if (report.advice) return "No loops to report";
  const parallel = report.loops.filter((loop) => loop.suggestion).length;
  return `${whole(parallel)} of ${counted(report.loops.length, "loop")} can run in parallel${parallel > 0 ? ", but none does enough work to gain" : ""}`;
}

/** @param {URLSearchParams} state */
export function overviewView(state) {
  const cards = topCards();
  const all = el("a", { href: address("opportunities") }, "All opportunities");
  const advice = el(
    "section",
    {},
    el("h2", {}, "Where to start", cards.length > 0 && all),
    ...(cards.length > 0 ? cards : [emptyState(report.advice ?? "")]),
  );
  return el(
    "div",
    {},
    el("h1", {}, overviewTitle()),
    verificationSection(),
    el("div", "overview", advice, el("aside", {}, programChart(), verdictTally(), runList())),
    nestPicture(state),
  );
}
