// The embedded findings, whose types are in types.d.ts.

/** @type {PageData} */
export const pageData = JSON.parse(document.getElementById("data")?.textContent ?? "");

export const report = pageData.report;
report.loops.forEach((loop, index) => (loop.rank = index + 1));

export const sources = new Map(pageData.sources.map(({ file, excerpts }) => [file, excerpts]));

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

/** @param {Loop} loop */
export function nearMissOf(loop) {
  return report.near_misses.find((miss) => miss.loop === loop.rank - 1);
}

/** @param {Loop} loop */
export function bodyOf(loop) {
  return pageData.regions.find(
    ({ tasks }) => tasks.loop_body && tasks.file === loop.file && tasks.line === loop.line,
  );
}

/**
 * Whether the Speculation view has something to say about the loop.
 * @param {Loop} loop
 */
export function isModelled({ suggestion, speculation }) {
  return Boolean(speculation.graphs) || (!suggestion && speculation.predictions.length > 0);
}
