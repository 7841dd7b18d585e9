import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import Ajv from "ajv/dist/2020.js";
import { renderSample, sampleNames } from "./samples.js";

// The published schema lets fields be added. Here it is closed, so that none goes undocumented.
const schema = JSON.parse(
  readFileSync(new URL("../../docs/report.schema.json", import.meta.url), "utf8"),
  (_, value) => (value?.properties ? { ...value, additionalProperties: false } : value),
);
const validate = new Ajv().compile(schema);

function reportOf(name) {
  return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(renderSample(name, "json")));
}

for (const name of sampleNames)
  test(`the ${name} report is UTF-8 and follows the schema`, () => {
    assert.ok(validate(reportOf(name)), JSON.stringify(validate.errors));
  });

test("the schema rejects a wrong verdict", () => {
  const report = reportOf("typical");
  report.loops[0].verdict = "fast";
  assert.ok(!validate(report));
});

test("fields hold the findings' values", () => {
  const { loops, runs } = reportOf("typical");
  assert.deepEqual(runs[1], { command: ["./sim"], complete: false, label: "" });
  assert.deepEqual(loops[0].private, [{ variable: "t", clause: "private" }]);
  assert.deepEqual(loops[2].dependences[0], {
    kind: "RAW",
    variable: "table",
    source: { file: "src/table.h", line: 4 },
    sink: { file: "src/table.h", line: 3 },
    frequency: 0.3,
    abort_rate: 0.005,
    min_distance: 1,
    max_distance: 65537,
  });
});
