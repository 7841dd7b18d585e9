// The ranking and the near misses, as cards and in full.
import { pageData, report, tripCount } from "./data.js";
import { el, prose } from "./dom.js";
import { counted, percent, placeName, times } from "./format.js";
import { address, loopAddress, loopLink, placeLink, regionAddress, sourceLink } from "./links.js";
import {
  adviceCard,
  caveats,
  effortMark,
  emptyState,
  evidenceMark,
  longTable,
  shareBar,
  stepList,
  verdictBadge,
} from "./widgets.js";

const mostVariablesNamed = 12;

/** @param {Opportunity} opportunity */
function opportunityLink(opportunity) {
  const { kind, loop, region } = opportunity;
  if (loop !== null && kind === "speculation")
    return placeLink(opportunity, address("speculation", { rank: String(loop + 1) }));
  if (loop !== null) return placeLink(opportunity, loopAddress(report.loops[loop]));
  const shown = pageData.regions.find(({ tasks }) => tasks.region === region);
  return shown ? placeLink(opportunity, regionAddress(shown)) : sourceLink(opportunity);
}

/**
 * The word on its badge, which is also the class of its colour.
 * @param {Opportunity} opportunity
 */
function kindOf({ kind, loop }) {
  return kind === "loop" && loop !== null ? report.loops[loop].verdict : kind;
}

/** @param {Opportunity} opportunity */
function insteadOf({ alternative_to: better }) {
  return (
    better !== null &&
    el("span", {}, `instead of ${better + 1}, ${placeName(report.ranking.opportunities[better])}`)
  );
}

/** @param {Opportunity} opportunity */
export function opportunityCard(opportunity) {
  return adviceCard(
    kindOf(opportunity),
    [times(opportunity.program_speed_up), "for the program"],
    [prose(opportunity.title), opportunityLink(opportunity)],
    el(
      "p",
      "facts",
      verdictBadge(kindOf(opportunity)),
      evidenceMark(opportunity),
      effortMark(opportunity),
      insteadOf(opportunity),
    ),
    el("p", {}, prose(`${opportunity.benefit} ${opportunity.reason}`)),
    stepList(opportunity.steps, opportunity.pragma, opportunity.line),
    caveats(opportunity),
  );
}

/**
 * @param {NearMiss} miss
 * @param {boolean} withVariables
 */
export function remedyList({ remedies }, withVariables) {
  const items = remedies.map(({ label, advice, variables }) => {
    const names = variables.slice(0, mostVariablesNamed).map((name) => `\`${name}\``);
    if (variables.length > names.length) names.push(`${variables.length - names.length} more`);
    return el(
      "li",
      {},
      el("b", {}, prose(label)),
      prose(`: ${advice}`),
      withVariables &&
        variables.some((name) => !label.includes(name)) &&
        el("div", "aside", prose(names.join(", "))),
    );
  });
  return el("ul", "steps", ...items);
}

/** @param {NearMiss} miss */
export function nearMissCard(miss) {
  const loop = report.loops[miss.loop];
  return adviceCard(
    "near-miss",
    [percent(loop.coverage), "of the work"],
    [prose(`Restructure the loop in \`${loop.function}\``), loopLink(loop)],
    el("p", "facts", verdictBadge("near-miss"), evidenceMark(loop), effortMark(miss)),
    el(
      "p",
      {},
      `It has about ${counted(Math.round(tripCount(loop)), "iteration")} each time. Only this keeps it from running in parallel:`,
    ),
    remedyList(miss, false),
  );
}

function rankingTable() {
  const { opportunities, cores } = report.ranking;
  if (opportunities.length === 0)
    return emptyState(
      "Nothing would gain more than starting its threads costs. Try a larger input, or see what " +
        "blocks the heaviest loops under Loops.",
    );
  const titles = ["", "What to do", "Kind", "Time saved", "Coverage", `On ${cores} cores`];
  return longTable([...titles, "Effort", "Evidence"], opportunities, (each, index) => [
    String(index + 1),
    el(
      "div",
      {},
      prose(each.title),
      el("div", "aside", opportunityLink(each), " ", insteadOf(each)),
    ),
    verdictBadge(kindOf(each)),
    shareBar(each.gain, kindOf(each)),
    percent(each.coverage),
    times(each.speed_up),
    each.effort,
    evidenceMark(each),
  ]);
}

export function opportunitiesView() {
  const misses = report.near_misses.map(nearMissCard);
  return el(
    "div",
    {},
    el("h1", {}, "Opportunities"),
    el(
      "p",
      "aside",
      "Loops, tasks and pipelines, by the time that each would save, and its effort.",
    ),
    rankingTable(),
    el("h2", {}, "Near misses"),
    ...(misses.length > 0
      ? misses
      : [emptyState("No heavy loop is blocked by only a few data structures.")]),
  );
}
