// Tasks and pipelines: one region's advice, its CU graph and its source.
import { pageData } from "./data.js";
import { el, inBatches, prose } from "./dom.js";
import { counted, lineRanges, percent, times } from "./format.js";
import { drawGraph } from "./graph.js";
import { regionAddress, remember, sourceLink } from "./links.js";
import { spanListing } from "./listing.js";
import { browser, emptyState, stepList, verdictBadge } from "./widgets.js";

/** @param {Pipeline} pipeline */
function pipelineBar({ stages }) {
  const bars = stages.map(({ lines, share, replicable }) => {
    const bar = el(
      "div",
      replicable ? "parallel" : "sequential",
      el("b", {}, `${percent(share)} ${replicable ? "replicable" : "in order"}`),
      el("div", {}, lineRanges(lines)),
    );
    bar.style.flexGrow = String(share * 100);
    return bar;
  });
  return el("div", "stage-bar", ...bars);
}

/**
 * @param {Plan} plan
 * @param {string} kind
 * @param {Tasks} tasks
 * @param {Child} picture
 */
function planCard(plan, kind, tasks, picture = null) {
  const pays = plan.steps.length > 0;
  const measures = [
    `${percent(plan.coverage)} of the work`,
    `ran ${counted(tasks.activations, "time")}`,
    `self-parallelism ${tasks.self_parallelism.toFixed(1)}`,
    ...(pays ? [`would run ${times(plan.speed_up)} as fast`] : []),
  ];
  return el(
    "div",
    `card verdict-card ${pays ? kind : "unknown"}`,
    el("h3", {}, prose(plan.title), sourceLink(plan)),
    el("p", "facts", pays && verdictBadge(kind), measures.join(" · ")),
    el("p", {}, prose(plan.reason)),
    picture,
    stepList(plan.steps),
  );
}

/**
 * @param {Tasks} tasks
 * @param {number} index
 */
function unitEntry(tasks, index) {
  const unit = tasks.units[index];
  const waits = tasks.edges
    .filter(({ to }) => to === index)
    .map(({ from, kind, carried, variables }) => {
      const names = variables.slice(0, 3).map((name) => `\`${name}\``);
      if (variables.length > names.length) names.push("…");
      const cause = names.length > 0 ? ` (${kind} ${names.join(", ")})` : "";
      return `${lineRanges(tasks.units[from].lines)}${carried ? " of an earlier iteration" : ""}${cause}`;
    });
  if (waits.length > 6) waits.splice(6, Infinity, `${waits.length - 6} more`);
  return el(
    "li",
    {},
    el("b", {}, unit.title),
    `, ${lineRanges(unit.lines)}, ${percent(unit.share)}. `,
    unit.barrier && prose(`It stays in place: ${unit.barrier}. `),
    prose(waits.length > 0 ? `It waits for ${waits.join("; ")}.` : "It waits for nothing here."),
  );
}

/**
 * @param {Tasks} tasks
 * @param {number[]} chosen Units.
 */
function regionSource(tasks, chosen) {
  const lines = new Set(chosen.flatMap((index) => tasks.units[index].lines));
  /** @type {Map<number, Node[]>} */
  const remarks = new Map();
  tasks.stages.forEach((stage, index) => {
    for (const unit of stage
      .map((task) => tasks.units[task.unit])
      .filter(({ share }) => share >= 0.01)) {
      const text = `stage ${index + 1}: ${unit.title}, ${percent(unit.share)}`;
      remarks.set(unit.lines[0], [...(remarks.get(unit.lines[0]) ?? []), el("span", {}, text)]);
    }
  });
  return spanListing(
    tasks,
    (line) => ({ look: lines.has(line) ? "target" : "", remarks: remarks.get(line) }),
    Math.max(tasks.line, lines.size > 0 ? Math.min(...lines) - 8 : 0),
  );
}

/**
 * @param {Region} region
 * @param {URLSearchParams} state
 */
function graphAndSource({ tasks, picture }, state) {
  const source = el("div");
  const details = el("div", { ariaLive: "polite" });
  const drawing = picture && drawGraph(tasks, picture, select);

  /** @param {number} node */
  function select(node) {
    const units = picture?.nodes[node]?.units ?? [];
    if (units.length > 0) remember(state, { node: String(node) });
    drawing
      ?.querySelectorAll(".unit")
      .forEach((each, index) => each.classList.toggle("chosen", index === node));
    const list = el("ul", "steps");
    const more = inBatches(list, units, (index) => unitEntry(tasks, index), 4);
    details.replaceChildren(units.length > 0 ? el("div", "card", list, more) : "");
    source.replaceChildren(regionSource(tasks, units));
  }

  select(Number(state.get("node") ?? -1));
  const key =
    "The units of a row may run side by side. Red is the critical path; ↻ and dashes are carried " +
    "between iterations. Click a unit for its lines and what it waits for.";
  return el(
    "div",
    "halves wide-left",
    el(
      "section",
      {},
      el("h2", {}, "CU graph"),
      drawing
        ? el("div", "card", el("p", "aside", key), el("div", "scrolls", drawing))
        : emptyState(
            "Graphviz did not lay this out. Install `graphviz`, then run `dp-hybrid report --format html`.",
          ),
    ),
    el("section", "loop-source tasks", el("h2", {}, "Source"), details, source),
  );
}

/** @param {Region} region */
function regionGroup({ tasks, pipeline }) {
  return !tasks.trivial ? "Tasks" : pipeline?.steps.length ? "Pipelines" : "Would not pay";
}

/** @param {URLSearchParams} state */
export function regionsView(state) {
  const groups = ["Tasks", "Pipelines", "Would not pay"];
  const regions = groups.flatMap((group) =>
    pageData.regions.filter((region) => regionGroup(region) === group),
  );
  const chosen =
    regions.find(({ tasks }) => String(tasks.region) === state.get("region")) ??
    pageData.regions[0];
  const heading = el("h1", {}, "Tasks and pipelines");
  if (!chosen)
    return el(
      "div",
      {},
      heading,
      emptyState("No region has several parts with real work. Try a larger input."),
    );
  const entries = regions.map((region) => ({
    group: regionGroup(region),
    href: regionAddress(region),
    subject: region.tasks,
    gain: region.tasks.trivial ? (region.pipeline?.speed_up ?? 1) : region.tasks.speed_up,
    current: region === chosen,
  }));
  const { tasks, pipeline } = chosen;
  const detail = el(
    "div",
    {},
    (!tasks.trivial || !pipeline) && planCard(tasks, "tasks", tasks),
    pipeline &&
      (tasks.trivial || pipeline.steps.length > 0) &&
      planCard(pipeline, "pipeline", tasks, pipelineBar(pipeline)),
    graphAndSource(chosen, state),
  );
  return el("div", {}, heading, browser(entries, detail));
}
