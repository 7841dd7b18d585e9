"""Runs can be listed, labelled, removed, made side by side and merged from elsewhere."""

import itertools
import re
import shutil
import unittest

from harness import TOOL
from process_test import SHIFT, ProcessTest


class ManyRuns(ProcessTest):
    def listed(self) -> list[dict[str, str]]:
        heads, *rows = [re.split("  +", line) for line in self.tool("runs").stdout.splitlines()]
        return [dict(zip(heads, row, strict=True)) for row in rows]

    def column(self, head: str) -> list[str]:
        return [row[head] for row in self.listed()]

    def run_elsewhere(self, name: str, shift: str, program: str = SHIFT) -> None:
        home = self.folder
        self.enter(name)
        self.build(program)
        self.run_program(shift)
        self.folder = home

    def test_listing_labelling_and_removing(self) -> None:
        self.build(SHIFT)
        self.tool("run", "--label", "in place", "--", "./prog", "0")
        self.run_program("1")
        self.assertEqual(self.column("COMMAND"), ["./prog 0", "./prog 1"])
        self.tool("runs", "label", self.column("ID")[1], "\033[31mshifted")
        self.assertEqual(self.column("LABEL"), ["in place", r"\x1b[31mshifted"])

        self.assertIn("`typo`", self.tool("runs", "remove", "in place", "typo", status=2).stderr)
        self.assert_verdicts(shift="sequential")
        self.tool("runs", "remove", self.column("ID")[1])
        self.assert_verdicts(shift="parallel")
        page = self.folder / ".dp-hybrid/report.html"
        self.assertNotIn("shifted", page.read_text())
        self.tool("runs", "remove", "in place")
        self.assertIn("no runs", self.tool("runs").stderr)
        self.assertFalse(page.exists())

    def test_old_and_unreadable_runs_are_listed_and_can_be_removed(self) -> None:
        self.build(SHIFT)
        self.run_program("1")
        self.build(SHIFT.replace("+ argc", "- argc"))
        self.run_program("0")
        self.write({".dp-hybrid/runs/9-bad.run": "not a run"})
        self.assertEqual(self.column("STATE"), ["old", "complete", "unreadable"])
        self.tool("runs", "remove", "--old", "bad")
        self.assertEqual(self.column("COMMAND"), ["./prog 0"])

    def test_a_run_of_a_renamed_source_is_old(self) -> None:
        self.build(SHIFT)
        self.run_program("1")
        (self.folder / "main.c").rename(self.folder / "app.c")
        self.compile("app.c")
        self.run_program("0")
        self.assertEqual([loop["file"] for loop in self.report()["loops"]], ["app.c"])

    def test_concurrent_runs_all_count(self) -> None:
        self.build(SHIFT)
        script = 'for n in 0 1 2 3 4 5; do "$0" run -j1 --label job$n -- ./prog $n & done; wait'
        self.call("sh", "-c", script, TOOL)
        self.assertEqual(self.report()["loops"][0]["iterations"], 600)
        page = (self.folder / ".dp-hybrid/report.html").read_text()
        self.assertIn('"iterations":600', page)

    def test_more_runs_than_fit_in_memory_add_up(self) -> None:
        self.run_elsewhere("far", "0")
        self.run_elsewhere("far", "1")
        same, shifted = sorted(self.folder.glob("far/.dp-hybrid/runs/*.run"))
        for copy in range(98):
            shutil.copy(same, same.with_name(f"{copy:020}-{copy:08x}.run"))
        self.enter("here")
        self.build(SHIFT)
        self.tool("merge", shifted.parent)
        [loop] = self.report()["loops"]
        self.assertEqual((loop["file"], loop["iterations"]), ("main.c", 100 * 100))
        self.assertEqual((loop["verdict"], loop["stability"]), ("sequential", "varies"))
        [flow] = [each for each in loop["dependences"] if each["kind"] == "RAW"]
        self.assertAlmostEqual(flow["frequency"], 99 / (100 * 100))

    def test_merging_gives_the_same_in_any_order(self) -> None:
        places = {"near": "1", "far/away": "7", "apart": "0"}
        for name, shift in places.items():
            self.run_elsewhere(name, shift)
        self.enter("home")
        shutil.copy(self.folder.parent / "near/main.c", self.folder)
        reports = []
        for order in itertools.permutations(["../near", "../far/away/.dp-hybrid", "../apart"]):
            shutil.rmtree(self.folder / ".dp-hybrid", ignore_errors=True)
            self.tool("merge", order[0])
            self.tool("merge", *order)
            reports.append(self.report())
        self.assertEqual(reports, reports[:1] * 6)
        [loop] = reports[0]["loops"]
        self.assertEqual((loop["file"], loop["iterations"]), ("main.c", 300))
        [raw] = [each for each in loop["dependences"] if each["kind"] == "RAW"]
        self.assertEqual((raw["min_distance"], raw["max_distance"]), (1, 7))

    def test_merging_where_there_are_no_sources(self) -> None:
        self.run_elsewhere("one", "0")
        self.run_elsewhere("two", "1")
        self.tool("merge", "one", "two")
        self.assertEqual([loop["iterations"] for loop in self.report()["loops"]], [200])

    def test_merged_runs_grow_old_with_the_source(self) -> None:
        self.run_elsewhere("other", "1")
        self.enter("home")
        self.build(SHIFT)
        self.tool("merge", "../other")
        self.build(SHIFT.replace("+ argc", "- argc"))
        self.run_program("0")
        self.assertEqual(self.column("STATE"), ["old", "complete"])

    def test_a_foreign_run_is_refused_by_name(self) -> None:
        self.run_elsewhere("same", "1")
        self.run_elsewhere("changed", "1", SHIFT.replace("+ argc", "- argc"))
        self.write({"damaged/1-a.run": "not a run"})
        self.enter("home")
        self.build(SHIFT)
        self.run_program("0")
        for place, cause in {
            "changed": r"changed/.*\.run: it is a run of another",
            "damaged": "1-a.run: it was not written by dp-hybrid",
            "missing": "no folder ../missing",
            ".": "no runs in",
        }.items():
            with self.subTest(place):
                refusal = self.tool("merge", "../same", f"../{place}", status=2).stderr
                self.assertRegex(refusal, cause)
                self.assertEqual(len(self.listed()), 1)

    def test_a_job_array(self) -> None:
        self.build(SHIFT)
        for job in "0", "1":
            self.call(
                *("env", f"DP_HYBRID_DIR=job{job}", TOOL, "run", "--no-report", "--", "./prog", job)
            )
        self.assertEqual(list(self.folder.glob("job*/report.html")), [])
        self.assertIn("Added 2 runs", self.tool("merge", "job0", "job1").stderr)
        self.assert_verdicts(shift="sequential")


if __name__ == "__main__":
    unittest.main()
