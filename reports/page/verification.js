// What `dp-hybrid verify` measured, beside what was predicted.
import { report } from "./data.js";
import { el, prose } from "./dom.js";
import { loopLink, sourceLink } from "./links.js";
import { longTable, measure } from "./widgets.js";

const changesPerBatch = 8;

/** @param {?number} factor */
function exactTimes(factor) {
  return factor === null ? "–" : `${factor.toFixed(2)}×`;
}

/** @param {MeasuredChange} change */
function changeCells(change) {
  const loop = report.loops.find(({ file, line }) => file === change.file && line === change.line);
  return [
    el(
      "div",
      {},
      loop ? loopLink(loop) : sourceLink(change),
      prose(` in \`${change.function}\``),
      el("div", "aside", el("code", {}, change.directive)),
    ),
    exactTimes(change.predicted),
    exactTimes(change.measured),
    change.dropped === null
      ? el("span", "badge parallel", "kept")
      : el(
          "div",
          {},
          el("span", "badge sequential", "dropped"),
          el("div", "aside", change.dropped),
        ),
  ];
}

export function verificationSection() {
  const { verification } = report;
  if (!verification) return null;
  const kept = verification.changes.some((change) => change.dropped === null);
  return el(
    "section",
    "verification",
    el("h2", {}, "Measured with OpenMP"),
    el(
      "div",
      `card loop-card ${kept ? "parallel" : "unknown"}`,
      measure(exactTimes(verification.measured), "measured"),
      el(
        "div",
        {},
        el("h3", {}, verification.summary),
        el("p", "aside", verification.notes.join(" ")),
      ),
    ),
    longTable(
      ["Change", "Predicted", "Measured", "Outcome"],
      verification.changes,
      changeCells,
      changesPerBatch,
    ),
  );
}
