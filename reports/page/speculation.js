import { candidates } from "./data.js";
import { el, inBatches, prose } from "./dom.js";
import { distances } from "./format.js";
import { loopAddress, sourceLink } from "./links.js";
import { emptyState, loopCard, shareBar } from "./widgets.js";

const mostConflicts = 6;

/** @param {import("./data.js").Loop} loop */
function conflictTable(loop) {
  const conflicts = loop.dependences
    .filter((dependence) => dependence.kind === "RAW")
    .sort((a, b) => b.abort_rate - a.abort_rate);
  const titles = [
    "Variable",
    "Written at",
    "Read at",
    "Frequency",
    "Aborts",
    "Distance",
  ];
  const rows = conflicts.slice(0, mostConflicts).map((dependence) => {
    const cells = [
      el("code", {}, dependence.variable),
      sourceLink(dependence.source),
      sourceLink(dependence.sink),
      shareBar(dependence.frequency, "unknown"),
      shareBar(dependence.abort_rate, "sequential"),
      distances(dependence),
    ];
    return el("tr", {}, ...cells.map((cell) => el("td", {}, cell)));
  });
  const head = el("tr", {}, ...titles.map((title) => el("th", {}, title)));
  return el(
    "div",
    "table",
    rows.length > 0 && el("table", {}, el("thead", {}, head), el("tbody", {}, ...rows)),
    conflicts.length > rows.length &&
      el("a", { href: loopAddress(loop) }, `All ${conflicts.length} true dependences`),
  );
}

export function speculationView() {
  const cards = el("div");
  const more = inBatches(
    cards,
    candidates,
    (loop) =>
      loopCard(loop, el("p", {}, prose(loop.speculation.reason ?? "")), conflictTable(loop)),
    20,
  );
  return el(
    "div",
    {},
    el("h1", {}, "Speculation candidates"),
    el(
      "p",
      "aside",
      "These loops do pass values between iterations, but rarely or only over long distances. " +
        "A plain pragma is not safe; they need a scheme that detects conflicts.",
    ),
    candidates.length === 0 &&
      emptyState(
        "No sequential loop has dependences that rare or that far apart. A larger input can make conflicts rarer.",
      ),
    cards,
    more,
  );
}
