// Sequential loops under the execution models: what each strategy gains, and what it must do.
import { distanceChart, phaseChart, speedUpChart } from "./charts.js";
import { isModelled, report } from "./data.js";
import { el, prose } from "./dom.js";
import { distances, percent, shortName, times } from "./format.js";
import { address, loopLink, remember, sourceLink } from "./links.js";
import { browser, emptyState, longTable, measure, verdictBadge } from "./widgets.js";

/** @type {["doall" | "doacross" | "tls" | "hybrid" | "limit", string][]} */
const strategyNames = [
  ["limit", "Dataflow limit"],
  ["doall", "Independent (doall)"],
  ["doacross", "Synchronise (doacross)"],
  ["tls", "Speculate (tls)"],
  ["hybrid", "Both (hybrid)"],
];

/**
 * @param {MachinePrediction} machine
 * @param {number} cores
 */
function strategyChart({ predictions, strategy }, cores) {
  const curves = strategyNames
    .map(([look, name]) => ({
      name: look === strategy ? `${name} ✓` : name,
      look,
      values: predictions.map((prediction) => prediction[look]),
    }))
    .filter(({ values }) => values.some((value) => value > 0));
  return speedUpChart(
    predictions.map((prediction) => prediction.cores),
    curves,
    cores,
  );
}

/**
 * @param {Speculation} speculation
 * @param {URLSearchParams} state
 */
function machineCharts(speculation, state) {
  if (speculation.predictions.length === 0) return null;
  const machines = [speculation, ...speculation.other_machines];
  const first = machines.find(({ machine }) => machine === state.get("machine")) ?? speculation;
  const chart = el("div", {}, strategyChart(first, speculation.cores));
  const choices = machines.map((each) => {
    const onchange = () => {
      remember(state, { machine: each.machine });
      chart.replaceChildren(strategyChart(each, speculation.cores));
    };
    const radio = el("input", {
      type: "radio",
      name: "machine",
      checked: each === first,
      onchange,
    });
    return el("label", "filter", radio, each.machine);
  });
  return el("div", "card", el("div", "controls", ...choices), chart);
}

/** @param {Loop} loop */
function conflictTable(loop) {
  const conflicts = loop.dependences
    .filter(({ kind, handling }) => kind === "RAW" || handling === "synchronise")
    .sort((a, b) => b.abort_rate - a.abort_rate || b.frequency - a.frequency);
  const titles = ["Dependence", "Handling", "Frequency", "Aborts", "Over the loop", "Distance"];
  const cells = (/** @type {Dependence} */ each) => [
    el(
      "div",
      {},
      el("code", {}, each.variable),
      each.kind !== "RAW" && ` (${each.kind})`,
      el(
        "div",
        "aside",
        sourceLink(each.source, shortName),
        " → ",
        sourceLink(each.sink, shortName),
      ),
    ),
    each.handling !== "none" && verdictBadge(each.handling),
    el("div", {}, percent(each.frequency), el("div", "aside", each.rhythm)),
    percent(each.abort_rate),
    phaseChart(each),
    distanceChart(each) || distances(each),
  ];
  if (conflicts.length === 0) return [];
  return [el("h2", {}, "Conflicts"), longTable(titles, conflicts, cells, 10)];
}

/** @param {Speculation} speculation */
function graphComparison({ graphs, predictions, cores }) {
  if (!graphs) return [];
  const curves = [
    {
      name: "The compiler's dependences",
      look: "sequential",
      values: graphs.compile_time_speed_ups,
    },
    { name: "The real ones (oracle)", look: "doacross", values: graphs.oracle_speed_ups },
  ];
  const counts = graphs.oracle_speed_ups.map((_, index) => 2 << index);
  const edges = [...graphs.edges].sort((a, b) => Number(a.oracle) - Number(b.oracle));
  return [
    el("h2", {}, "Would a better compiler help?"),
    el("p", {}, prose(graphs.reason)),
    el(
      "div",
      "halves",
      longTable(
        ["Kind", "From", "To", "Compiler", "Oracle"],
        edges,
        (edge) => [
          edge.kind,
          sourceLink(edge.source, shortName),
          sourceLink(edge.sink, shortName),
          edge.compile_time ? "assumes" : "no",
          edge.oracle ? "saw it" : "never",
        ],
        8,
      ),
      predictions.length > 0 &&
        counts.length > 0 &&
        el("div", "card", speedUpChart(counts, curves, cores)),
    ),
  ];
}

/**
 * @param {Loop} loop
 * @param {URLSearchParams} state
 */
function speculationDetail(loop, state) {
  const { speculation } = loop;
  const [gain = loop.reason, ...steps] = speculation.advice;
  const pays = speculation.strategy !== "none";
  const trace = `dp-hybrid run --trace ${shortName(loop)} -- ./PROGRAM`;
  return el(
    "div",
    {},
    el("h2", "subject", prose(`The loop in \`${loop.function}\``), loopLink(loop)),
    el(
      "div",
      "halves",
      el(
        "div",
        "card",
        el(
          "div",
          "measures",
          pays && measure(times(speculation.speed_up), "for the loop"),
          pays && measure(times(speculation.program_speed_up), "for the program"),
          measure(percent(speculation.conflict_rate), "have a conflict"),
          measure(percent(speculation.abort_rate), "would abort"),
        ),
        el("p", {}, prose(gain)),
        el("ul", "steps", ...steps.map((step) => el("li", {}, prose(step)))),
        speculation.caveat && el("p", "caveat", prose(speculation.caveat)),
      ),
      machineCharts(speculation, state),
    ),
    ...conflictTable(loop),
    ...graphComparison(speculation),
    !speculation.graphs &&
      el(
        "p",
        "aside",
        prose(
          `To compare these with what a compiler must assume, use \`dp-hybrid build\`, then \`${trace}\``,
        ),
      ),
  );
}

/** @param {Loop} loop */
function speculationGroup({ speculation }) {
  if (speculation.candidate) return "Candidates";
  return speculation.strategy === "none" ? "Would not pay" : "Others that gain";
}

/** @param {URLSearchParams} state */
export function speculationView(state) {
  const groups = ["Candidates", "Others that gain", "Would not pay"];
  const loops = report.loops
    .filter(isModelled)
    .sort(
      (a, b) =>
        groups.indexOf(speculationGroup(a)) - groups.indexOf(speculationGroup(b)) ||
        b.speculation.program_speed_up - a.speculation.program_speed_up ||
        b.coverage - a.coverage,
    );
  const chosen = loops.find(({ rank }) => rank === Number(state.get("rank"))) ?? loops[0];
  const entries = loops.map((loop) => ({
    group: speculationGroup(loop),
    href: address("speculation", { rank: String(loop.rank) }),
    subject: loop,
    gain: loop.speculation.speed_up,
    current: loop === chosen,
  }));
  return el(
    "div",
    {},
    el("h1", {}, "Speculation"),
    el(
      "p",
      "aside",
      "These loops pass values between iterations, so a plain pragma is wrong. Their iterations " +
        "can still overlap if they wait for those values, or run ahead and are redone on a conflict.",
    ),
    chosen
      ? browser(entries, speculationDetail(chosen, state))
      : emptyState("No sequential loop ran long enough to be modelled. Try a larger input."),
  );
}
