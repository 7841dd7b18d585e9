// The formats for tools: JSON, SARIF and DOT.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { test } from "node:test";
import Ajv from "ajv/dist/2020.js";
import { renderSample, sampleNames } from "./samples.js";

// The published schema lets fields be added. Here it is closed, so that none goes undocumented.
const schema = JSON.parse(
  readFileSync(new URL("../../docs/report.schema.json", import.meta.url), "utf8"),
  (_, value) => (value?.properties ? { ...value, additionalProperties: false } : value),
);
const validate = new Ajv().compile(schema);

function reportOf(name, format = "json") {
  return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(renderSample(name, format)));
}

for (const name of sampleNames)
  test(`the ${name} report is UTF-8 and follows the schema`, () => {
    assert.ok(validate(reportOf(name)), JSON.stringify(validate.errors));
  });

test("a real program's report follows the schema", (context) => {
  const cwd = mkdtempSync(join(tmpdir(), "dp-hybrid-schema-"));
  context.after(() => rmSync(cwd, { recursive: true }));
  const tool = (...words) => execFileSync(process.env.DP_HYBRID, words, { cwd, stdio: "pipe" });
  tool("c++", fileURLToPath(new URL("programs/scene.cpp", import.meta.url)), "-o", "scene");
  tool("run", "--", "./scene");
  const report = JSON.parse(tool("report", "--format", "json"));
  assert.ok(validate(report), JSON.stringify(validate.errors));
  for (const list of ["loops", "task_groups", "pipelines", "near_misses"])
    assert.notDeepEqual(report[list], [], list);
});

test("the schema rejects a wrong verdict", () => {
  const report = reportOf("typical");
  report.loops[0].verdict = "fast";
  assert.ok(!validate(report));
});

test("fields hold the findings' values", () => {
  const { loops, runs } = reportOf("typical");
  assert.deepEqual(runs[1], { command: ["./sim"], complete: false, label: "", focus: null });
  assert.deepEqual(loops[0].private, [{ variable: "t", clause: "private" }]);
  assert.deepEqual(loops[2].dependences[0], {
    kind: "RAW",
    variable: "table",
    source: { file: "src/table.h", line: 4 },
    sink: { file: "src/table.h", line: 3 },
    frequency: 0.3,
    min_distance: 1,
    max_distance: 65537,
    lowest_frequency: 0.1,
    highest_frequency: 0.4,
    rhythm: "phases",
    mean_burst: 0,
    phases: [0, 0.1, 0.3, 0.8],
    distances: [0.01, 0, 0.2, 0.79],
    handling: "speculate",
    abort_rate: 0.005,
  });
});

test("task groups hold only regions with a stage of several tasks, and opportunities name them", () => {
  const { task_groups: groups, pipelines, ranking, loops } = reportOf("typical");
  assert.deepEqual(
    groups.map(({ stages }) => stages.map((stage) => stage.map(({ lines }) => lines))),
    [[[[27], [28], [29]], [[30]]]],
  );
  const subjectOf = ({ loop, region }) =>
    loops[loop] ?? [...groups, ...pipelines].find((each) => each.region === region);
  assert.deepEqual(
    ranking.opportunities.map((each) => subjectOf(each).line),
    [7, 17, 21, 13, 27],
  );
});

test("SARIF has a result for each loop, task group and pipeline, under its rule", () => {
  const { version, runs } = reportOf("typical", "sarif");
  assert.equal(version, "2.1.0");
  const [{ results, tool }] = runs;
  assert.deepEqual(
    results.map(({ ruleIndex, level, locations }) =>
      [tool.driver.rules[ruleIndex].id, level, locations[0].physicalLocation.region.startLine].join(
        " ",
      ),
    ),
    [
      "parallel note 7",
      "reduction note 13",
      "speculation note 17",
      "needs-renaming note 19",
      "near-miss note 21",
      "unknown none 9",
      "pipeline note 21",
      "tasks note 27",
    ],
  );
  assert.match(results[0].message.text, /#pragma omp parallel for private\(t\).*line 10 never ran/);
  assert.deepEqual(
    results[2].relatedLocations.map((each) => each.physicalLocation.region.startLine),
    [4, 3],
  );
});

test("SARIF encodes paths as URIs, and keeps braces from becoming placeholders", () => {
  const [result] = reportOf("awkward", "sarif").runs[0].results;
  assert.match(
    result.locations[0].physicalLocation.artifactLocation.uri,
    /^[\w%./-]+%FF%3F%23%25\.c$/,
  );
  assert.ok(result.message.text.includes("{{{{data}}}}{{}}"));
});

/** What Graphviz makes of a sample's DOT. */
function drawn(name) {
  return JSON.parse(execFileSync("dot", ["-Tjson"], { input: renderSample(name, "dot") }));
}

test("DOT puts a stage in a row, and marks the critical path and renamings", () => {
  const { objects, edges } = drawn("typical");
  const units = [0, 1, 2, 3].map((index) => objects.find(({ name }) => name === `u${index}`));
  const heights = units.map(({ pos }) => Number(pos.split(",")[1]));
  assert.deepEqual(
    heights.map((height) => height === heights[0]),
    [true, true, true, false],
  );
  assert.deepEqual(
    units.map(({ penwidth }) => penwidth === "2"),
    [false, true, false, true],
  );
  assert.equal(edges.find(({ style }) => style === "dotted").label, "WAR table");
});

test("DOT shows users' text as it is", () => {
  const texts = drawn("awkward")._ldraw_.map(({ text }) => text);
  assert.ok(
    texts.includes(String.raw`</script><!--<script>"'&{{data}}{}<img src=x>\N&lt;\x1b[31m\xff`),
    texts.join(),
  );
});
