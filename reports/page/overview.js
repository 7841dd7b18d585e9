import { candidates, report, verdictCounts } from "./data.js";
import { el, prose } from "./dom.js";
import { commandLine, counted, whole } from "./format.js";
import { address } from "./links.js";
import { caveats, emptyState, loopCard, suggestionSteps, verdictBadge } from "./widgets.js";

const cardsPerSection = 3;

/**
 * @param {string} title
 * @param {import("./data.js").Loop[]} loops
 * @param {string} all The address of the view that lists the rest.
 */
function topLoops(title, loops, all) {
  if (loops.length === 0) return null;
  const cards = loops
    .slice(0, cardsPerSection)
    .map((loop) =>
      loopCard(
        loop,
        el("p", {}, prose(loop.speculation.reason ?? loop.reason)),
        suggestionSteps(loop),
        caveats(loop),
      ),
    );
  const rest = loops.length > cards.length && el("a", { href: all }, "See all");
  return el("section", {}, el("h2", {}, title, rest), ...cards);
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
  return rows.length > 0 && el("section", {}, el("h2", {}, "Verdicts"), el("div", "card", ...rows));
}

function runList() {
  const rows = report.runs.map((run) =>
    el(
      "p",
      "run",
      el("code", {}, commandLine(run.command)),
      !run.complete && el("span", "badge needs-renaming", "incomplete"),
    ),
  );
  const hint = el("p", "aside", "Each run with another input makes the verdicts surer.");
  return (
    rows.length > 0 && el("section", {}, el("h2", {}, "Runs"), el("div", "card", ...rows, hint))
  );
}

export function overviewView() {
  const parallel = report.loops.filter((loop) => loop.suggestion);
  const blocked = report.loops
    .filter((loop) => !loop.suggestion && !loop.speculation.candidate)
    .sort((a, b) => b.coverage - a.coverage);
  const title = report.advice
    ? "No loops to report"
    : `${whole(parallel.length)} of ${counted(report.loops.length, "loop")} can run in parallel`;
  const advice =
    report.advice ??
    "No loop can run in parallel as it stands. Open one below to see what blocks it and what to try.";
  const findings = el(
    "div",
    {},
    topLoops("Best opportunities", parallel, address("loops")) ?? emptyState(advice),
    topLoops("Worth speculating on", candidates, address("speculation")),
    topLoops("Hottest blocked loops", blocked, address("loops", { sort: "coverage" })),
  );
  return el(
    "div",
    {},
    el("h1", {}, title),
    el("div", "overview", findings, el("aside", {}, verdictTally(), runList())),
  );
}
