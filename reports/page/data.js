// The embedded findings. docs/report.schema.json describes the report's fields.

/** @typedef {{file: string, line: number}} Place */

/**
 * @typedef {object} Dependence
 * @property {string} kind
 * @property {string} variable
 * @property {Place} source
 * @property {Place} sink
 * @property {number} frequency
 * @property {number} abort_rate
 * @property {number} min_distance
 * @property {number} max_distance
 */

/**
 * @typedef {object} Blocker
 * @property {string} cause
 * @property {string} subject
 * @property {string} label
 * @property {string} sentence
 * @property {number[]} dependences
 * @property {Place[]} places
 */

/**
 * @typedef {object} Loop
 * @property {number} rank From 1; the page's own addition.
 * @property {string} file
 * @property {number} line
 * @property {number} last_line
 * @property {string} function
 * @property {string} verdict
 * @property {string} evidence
 * @property {number} invocations
 * @property {number} iterations
 * @property {number} coverage
 * @property {{variable: string, operator: string, updates: Place[]}[]} reductions
 * @property {Dependence[]} dependences
 * @property {{candidate: boolean, conflict_rate: number, reason: ?string}} speculation
 * @property {number[]} lines_never_run
 * @property {string} headline
 * @property {string} reason
 * @property {string[]} caveats
 * @property {Blocker[]} blockers
 * @property {?{pragma: string, rewrites: string[]}} suggestion
 */

/**
 * @typedef {object} Report
 * @property {{command: string[], complete: boolean}[]} runs
 * @property {?string} warning
 * @property {?string} advice
 * @property {Record<string, {remedy: string, source_action?: string, sink_action?: string}>} causes
 * @property {Loop[]} loops
 */

/**
 * @type {{report: Report, sources: {file: string, lines: ?string[]}[], source_missing: string,
 *   exact_distance: number}}
 */
export const pageData = JSON.parse(document.getElementById("data")?.textContent ?? "");

export const report = pageData.report;
report.loops.forEach((loop, index) => (loop.rank = index + 1));

export const sources = new Map(pageData.sources.map(({ file, lines }) => [file, lines]));

export const candidates = report.loops.filter((loop) => loop.speculation.candidate);

/** The verdicts that some loop has, best first, each with its number of loops. */
export const verdictCounts = ["parallel", "reduction", "needs-renaming", "sequential", "unknown"]
  .map((verdict) => ({
    verdict,
    count: report.loops.filter((loop) => loop.verdict === verdict).length,
  }))
  .filter(({ count }) => count > 0);

/** @param {Loop} loop */
export function tripCount(loop) {
  return loop.iterations / Math.max(loop.invocations, 1);
}
