// Uses the page as a reader would, from file://. Any console error or request fails the test.
import assert from "node:assert/strict";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { renderSample, sampleNames } from "./samples.js";

const executablePath = process.env.PATH.split(delimiter)
  .map((folder) => join(folder, "chromium"))
  .find((path) => existsSync(path));
assert.ok(executablePath, "chromium is not on PATH; install Debian's chromium package");

const folder = mkdtempSync(join(tmpdir(), "dp-hybrid-page-"));
for (const name of sampleNames)
  writeFileSync(join(folder, `${name}.html`), renderSample(name, "html"));
const browser = await chromium.launch({
  executablePath,
  args: ["--disable-gpu", "--disable-quic"],
});
const context = await browser.newContext({ permissions: ["clipboard-read", "clipboard-write"] });
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** `link` is a sample's name, with any hash. */
function pageTest(title, link, use) {
  test(title, async () => {
    const [name, hash = ""] = link.split("#");
    const url = pathToFileURL(join(folder, `${name}.html`)).href;
    const page = await context.newPage();
    const problems = [];
    page.on("console", (message) => problems.push(message.text()));
    page.on("pageerror", (error) => problems.push(error.stack));
    page.on(
      "request",
      (request) => request.url().split("#")[0] === url || problems.push(request.url()),
    );
    page.setDefaultTimeout(15_000);
    try {
      await page.goto(`${url}#${hash}`);
      await use(page);
    } finally {
      await page.close();
      assert.deepEqual(problems, []);
    }
  });
}

const sees = (page, text, selector = "main") =>
  page.locator(selector, { hasText: text }).first().waitFor();
const follow = (page, name) => page.locator(`a:text-is("${name}")`).first().click();
const listedLoops = (page) => page.locator("tbody a").allTextContents();

for (const name of sampleNames)
  pageTest(`every tab of the ${name} report opens`, name, async (page) => {
    for (const tab of await page.locator("nav a").allTextContents()) {
      await follow(page, tab);
      await sees(page, tab, "nav [aria-current]");
      await sees(page, /\w/, "h1");
    }
  });

pageTest(
  "the overview sets the measured speed-up beside the predicted",
  "typical",
  async (page) => {
    await sees(page, "ran 1.20× as fast (2 s, down from 2.4 s); 1.25× was predicted", "h3");
    await sees(page, /1\.98×\s*1\.91×\s*kept/, ".verification tr");
    await sees(page, 'droppedline 1 of stdout is "<b>"', ".verification tr");
  },
);

pageTest("the overview leads to a pragma to copy", "typical", async (page) => {
  await sees(page, "could run 5.9× as fast on 16 cores");
  assert.equal(await page.locator("article").count(), 3);
  await sees(page, "That saves 38% of the program's time", "article");
  await sees(page, "1 of 2 runs is incomplete", "#warning");
  await follow(page, "src/sim.c:7");
  await sees(page, "clamp", ".never-run");
  await sees(page, "holds for the profiled inputs");
  await page.getByRole("button", { name: "Copy" }).click();
  await sees(page, "Copied");
  assert.equal(
    await page.evaluate("navigator.clipboard.readText()"),
    "#pragma omp parallel for private(t)",
  );
});

pageTest(
  "the table sorts, filters and searches, and its address restores it",
  "typical#loops",
  async (page) => {
    await page.getByRole("button", { name: "Coverage" }).click();
    await page.locator(".filter", { hasText: "sequential" }).click();
    await page.reload();
    assert.deepEqual(await listedLoops(page), ["src/sim.c:21", "src/sim.c:17"]);
    await page.getByRole("button", { name: "Coverage" }).click();
    assert.deepEqual(await listedLoops(page), ["src/sim.c:17", "src/sim.c:21"]);
    await page.getByRole("searchbox").fill("RAND");
    assert.deepEqual(await listedLoops(page), ["src/sim.c:21"]);
    await page.getByRole("searchbox").fill("nowhere");
    await sees(page, "No loop matches");
  },
);

pageTest(
  "a candidate leads to both ends of a dependence in a header",
  "typical#speculation",
  async (page) => {
    await sees(page, "with 0.5% of its iterations aborted");
    await follow(page, "src/sim.c:17");
    await sees(page, "table[cell] = mix(old, i);", "figure .target");
    await sees(page, "int old = table[cell];", "figure .target");
    await follow(page, "src/table.h:3");
    await sees(page, "int old = table[cell];", ".arrival");
    await page.getByRole("button", { name: "Back" }).click();
    await sees(page, "What blocks it");
  },
);

pageTest(
  "a candidate has curves for each machine, and the compiler's graph",
  "typical",
  async (page) => {
    await follow(page, "src/sim.c:17");
    await sees(page, /Speculate \(tls\) ✓\s*12× on 16/, ".key");
    await page.locator(".filter", { hasText: "software-tls" }).click();
    await page.reload();
    await sees(page, /Speculate \(tls\) ✓\s*4.0× on 16/, ".key");
    await page.getByTitle("Part 4 of 4: 80%").waitFor();
    await page.getByTitle("Distance 5–8: 79%").waitFor();
    await sees(page, /WAW.*assumes\s*never/, "tr");
  },
);

pageTest(
  "an arrow leads from a dependence's source to its sink",
  "typical#loop?rank=5",
  async (page) => {
    const numberAt = (piece) =>
      page.locator(`.loop-source .line:has(${piece}) .number`).textContent();
    assert.deepEqual(
      [await numberAt(".arrow.bottom"), await numberAt(".arrow.head")],
      ["22", "21"],
    );
    await sees(page, "with a seed for each task");
    await follow(page, "See its CU graph");
    await sees(page, "70% replicable", ".stage-bar");
    assert.equal(await page.locator(".edge.carried").count(), 1);
  },
);

pageTest(
  "the ranking leads to a CU graph, and that to the source",
  "typical#opportunities",
  async (page) => {
    await sees(page, /Run tasks side by side in frame.*instead of 1/, "tr");
    await follow(page, "src/sim.c:27");
    await sees(page, "stage 2", ".graph");
    const tops = await page
      .locator(".unit")
      .evaluateAll((units) =>
        units.map((unit) => Math.round(unit.getBoundingClientRect().bottom / 20)),
      );
    assert.ok(Math.max(...tops.slice(0, 3)) < tops[3]);
    assert.equal(await page.locator(".unit.critical").count(), 2);
    await page.locator(".unit", { hasText: "draw()" }).click();
    await page.reload();
    await sees(page, "draw(w, &drawn);", ".target");
    await sees(page, "It waits for line 27 (RAW drawn)");
    await page.keyboard.press("n");
    await sees(page, "as a pipeline", "h3");
  },
);

pageTest("a large graph folds, and a fold lists its units", "large#tasks", async (page) => {
  assert.ok((await page.locator(".unit").count()) < 20);
  await page.locator(".unit.folded", { hasText: "98 units" }).first().press("Enter");
  await sees(page, "weigh(), line 3,", "li");
});

pageTest("the nest zooms, and its address restores that", "typical", async (page) => {
  const bars = () => page.locator(".frame button").allTextContents();
  assert.equal((await bars()).length, 7);
  await page.getByRole("button", { name: "sim.c:21 sequential" }).click();
  await page.reload();
  assert.deepEqual(await bars(), ["↻ sim.c:21 sequential, in step"]);
  await sees(page, "23% of the work", ".nest");
  await page.getByRole("button", { name: "frame" }).click();
  assert.equal((await bars()).length, 6);
});

pageTest(
  "the runs say where they disagree, and what threads share",
  "typical#runs",
  async (page) => {
    await sees(page, /sim.c:19.*small parallel/, "tr");
    await sees(page, /w->done.*read in library code/, "tr");
    await sees(page, "spared 12%");
  },
);

pageTest("keys reach every loop and open its blockers", "typical", async (page) => {
  await page.keyboard.type("/sim.c");
  for (const key of ["Enter", "j", "Enter"]) await page.keyboard.press(key);
  for (const rank of [2, 3, 4, 5]) {
    await sees(page, `Rank ${rank} of 6`);
    await page.keyboard.press("n");
  }
  await sees(page, "src/main.c has changed or gone");
  await page.keyboard.press("p");
  await sees(page, "Rank 5 of 6");
  for (const key of ["j", "Enter"]) await page.keyboard.press(key);
  await sees(page, "if (settled(w)) break;", "figure .target");
  await page.keyboard.type("t?");
  await sees(page, "Read after write", "html.dark");
});

pageTest("users' text stays text, on the right lines", "awkward#loop?rank=1", async (page) => {
  await sees(page, `</script><!--<script>"'&{{data}}{}<img src=x>`, "h1");
  const lines = await page.locator(".loop-source .line > code").allTextContents();
  assert.deepEqual(lines.slice(0, 3), ["int a;", "/* caf\ufffd */", "\tfor (;;)"]);
  await page.locator("figcaption a").first().click();
  await sees(page, "f(); // </script>", ".arrival");
  for (const tab of ["Overview", "Opportunities", "Tasks and pipelines", "Runs"]) {
    await follow(page, tab);
    await sees(page, tab, "nav [aria-current]");
    await sees(page, "<img src=x>");
    assert.equal(await page.locator("img").count(), 0);
  }
});

pageTest("a large report builds only what is on show", "large#loops", async (page) => {
  assert.equal((await listedLoops(page)).length, 100);
  await page.getByRole("button", { name: "Show more" }).click();
  assert.equal((await listedLoops(page)).length, 200);
  await follow(page, "large.c:1");
  await sees(page, "s->field39", "summary");
  assert.ok((await page.locator("*").count()) < 10_000);
  await page.locator("summary", { hasText: "s->field0" }).click();
  await sees(page, "lists all 10");
  await follow(page, "large.c:249000");
  await sees(page, "weigh(s, 249000)", ".arrival");
  await page.evaluate('location.hash = "source?file=large.c&line=5000"');
  await sees(page, "weigh(s, 5000)", ".arrival");
  await page.getByRole("button", { name: "Show earlier lines" }).click();
  await page.getByRole("button", { name: "Show later lines" }).click();
  await sees(page, /^4740\s+total \+= weigh\(s, 4740\)/, ".line");
  await sees(page, /^5260\s+total \+= weigh\(s, 5260\)/, ".line");
});

for (const hash of ["nowhere", "loop?rank=99", "source?file=nowhere.c&line=x"])
  pageTest(`the stale link #${hash} is explained`, `typical#${hash}`, (page) =>
    sees(page, "report", ".empty"),
  );

pageTest("an empty report says what to try", "empty", (page) => sees(page, "dp-hybrid run"));
