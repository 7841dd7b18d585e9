// What the findings rest on: the runs, how their verdicts agree, and the program's own threads.
import { report } from "./data.js";
import { el } from "./dom.js";
import { commandLine, counted, percent, whole } from "./format.js";
import { loopLink, sourceLink } from "./links.js";
import { emptyState, longTable, verdictBadge } from "./widgets.js";

/** @param {PageData["report"]["runs"][number]} run */
export function runLine(run) {
  return el(
    "p",
    "run",
    run.label !== "" && el("b", {}, `${run.label} `),
    el("code", {}, commandLine(run.command)),
    !run.complete && el("span", "badge needs-renaming", "incomplete"),
  );
}

function agreement() {
  if (report.runs.length < 2)
    return [
      emptyState(
        "A verdict holds for the inputs that ran. Add another with `dp-hybrid run -- ./PROGRAM " +
          "OTHER-INPUT`, and this shows where the two disagree.",
      ),
    ];
  const stable = report.loops.filter((loop) => loop.stability === "stable");
  const varying = report.loops.filter((loop) => loop.stability === "varies");
  const ownVerdicts = (/** @type {Loop} */ loop) =>
    loop.verdicts_of_runs.map(({ run, verdict }) =>
      el("span", {}, `${report.runs[run].label || `run ${run + 1}`} `, verdictBadge(verdict)),
    );
  return [
    el(
      "p",
      {},
      `The runs agree on ${counted(stable.length, "loop")}, and disagree on ${whole(varying.length)}. `,
      "A dependence that any run shows counts.",
    ),
    varying.length > 0 &&
      longTable(["Loop", "Verdict", "Each run by itself"], varying, (loop) => [
        loopLink(loop),
        verdictBadge(loop.verdict),
        el("div", "facts", ...ownVerdicts(loop)),
      ]),
  ];
}

function threadSharing() {
  if (report.thread_sharing.length === 0) return [];
  /** @type {(action: string | undefined, place: Place) => Node} */
  const access = (action, place) =>
    el("span", {}, `${action} in `, place.file ? sourceLink(place) : "library code");
  return [
    el("h2", {}, "Shared between the program's own threads"),
    el("p", "aside", "These are part of no verdict, and are races only if nothing ordered them."),
    longTable(
      ["Variable", "Kind", "One thread", "Then another"],
      report.thread_sharing,
      ({ variable, kind, source, sink }) => [
        el("code", {}, variable),
        kind,
        access(report.causes[kind].source_action, source),
        access(report.causes[kind].sink_action, sink),
      ],
    ),
  ];
}

export function runsView() {
  const { all, saved } = report.accesses;
  return el(
    "div",
    {},
    el("h1", {}, counted(report.runs.length, "run")),
    report.runs.length > 0 &&
      el("ol", "card runs", ...report.runs.map((run) => el("li", {}, runLine(run)))),
    all > 0 &&
      el(
        "p",
        {},
        `The program accessed memory ${counted(all, "time")}. Proofs `,
        `spared ${percent(saved / all)} of that from profiling.`,
      ),
    el("h2", {}, "Verdicts across inputs"),
    ...agreement(),
    ...threadSharing(),
  );
}
