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
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** `link` is a sample's name, with any hash. */
function pageTest(title, link, use) {
  test(title, async () => {
    const [name, hash = ""] = link.split("#");
    const url = pathToFileURL(join(folder, `${name}.html`)).href;
    const page = await browser.newPage({ permissions: ["clipboard-read", "clipboard-write"] });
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
const follow = (page, name) => page.getByRole("link", { name, exact: true }).first().click();
const listedLoops = (page) => page.locator("tbody a").allTextContents();

for (const name of sampleNames)
  pageTest(`every tab of the ${name} report opens`, name, async (page) => {
    for (const tab of await page.locator("nav a").allTextContents()) {
      await follow(page, tab);
      await sees(page, tab, "nav [aria-current]");
      await sees(page, /\w/, "h1");
    }
  });

pageTest("the overview leads to a pragma to copy", "typical", async (page) => {
  await sees(page, "2 of 6 loops can run in parallel");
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
    await sees(page, "0.5% of its iterations aborted");
    await follow(page, "src/sim.c:17");
    await sees(page, "table[cell] = mix(old, i);", "figure .target");
    await sees(page, "int old = table[cell];", "figure .target");
    await follow(page, "src/table.h:3");
    await sees(page, "int old = table[cell];", ".arrival");
    await page.getByRole("button", { name: "Back" }).click();
    await sees(page, "What blocks it");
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
  assert.equal(await page.locator("img").count(), 0);
});

pageTest("a large report builds only what is on show", "large#loops", async (page) => {
  assert.equal((await listedLoops(page)).length, 100);
  await page.getByRole("button", { name: "Show more" }).click();
  assert.equal((await listedLoops(page)).length, 200);
  await follow(page, "large.c:1");
  await sees(page, "s->field39", "summary");
  assert.ok((await page.locator("*").count()) < 10_000);
  await page.locator("summary", { hasText: "s->field0" }).click();
  await follow(page, "large.c:249000");
  await sees(page, "weigh(s, 249000)", ".arrival");
  await page.getByRole("button", { name: "Show earlier lines" }).click();
  await page.getByRole("button", { name: "Show later lines" }).click();
  await sees(page, /^248740\s+total \+= weigh\(s, 248740\)/, ".line");
  await sees(page, /^249260\s+total \+= weigh\(s, 249260\)/, ".line");
});

for (const hash of ["nowhere", "loop?rank=99", "source?file=nowhere.c&line=x"])
  pageTest(`the stale link #${hash} is explained`, `typical#${hash}`, (page) =>
    sees(page, "report", ".empty"),
  );

pageTest("an empty report says what to try", "empty", (page) => sees(page, "dp-hybrid run"));
