// A file around one line, with the loops that ran in it.
import { report } from "./data.js";
import { el } from "./dom.js";
import { percent } from "./format.js";
import { loopAddress } from "./links.js";
import { listing } from "./listing.js";

const contextLines = 60;

/** @param {URLSearchParams} parameters */
export function sourceView(parameters) {
  const file = parameters.get("file") ?? "";
  const target = Math.max(Math.trunc(Number(parameters.get("line"))) || 1, 1);
  const loops = report.loops.filter((loop) => loop.file === file);
  const range = { first: target - contextLines, last: target + contextLines, extendable: true };
  const lines = listing({ file, line: target }, range, (line) => ({
    look: line === target ? "target arrival" : "",
    remarks: loops
      .filter((loop) => loop.line === line)
      .map((loop) =>
        el(
          "a",
          { className: `stop ${loop.verdict}`, href: loopAddress(loop) },
          `${loop.verdict} loop, ${percent(loop.coverage)} of the work`,
        ),
      ),
  }));
  const back = el("button", { onclick: () => history.back() }, "← Back");
  return el("div", {}, el("div", "file-title", el("h1", {}, el("code", {}, file)), back), lines);
}
