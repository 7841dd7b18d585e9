"""Runs add up, as long as they are of the same build and intact."""

import unittest

from harness import TOOL
from process_test import SHIFT, ProcessTest


class StoredRuns(ProcessTest):
    def setUp(self) -> None:
        super().setUp()
        self.build(SHIFT)

    def test_a_dependence_on_any_input_counts(self) -> None:
        self.run_program("0")
        self.assert_verdicts(shift="parallel")
        self.run_program("1")
        self.run_program("0")
        self.assert_verdicts(shift="sequential")
        self.assertEqual(self.report()["loops"][0]["iterations"], 300)

    def test_stability_across_inputs(self) -> None:
        for shift, stability in ("0", "one-run"), ("0", "stable"), ("1", "varies"):
            self.run_program(shift)
            self.assertEqual(self.report()["loops"][0]["stability"], stability)

    def test_runs_of_a_changed_source_are_kept_apart(self) -> None:
        self.run_program("1")
        self.build(SHIFT.replace("+ argc", "- argc"))
        self.run_program("0")
        self.assert_verdicts(shift="parallel")
        self.assertEqual([run["command"] for run in self.report()["runs"]], [["./prog", "0"]])
        self.assertEqual(len(list(self.folder.glob(".dp-hybrid/runs/*.run"))), 2)

    def test_a_damaged_run_is_refused_by_name(self) -> None:
        self.run_program("1")
        [stored] = self.folder.glob(".dp-hybrid/runs/*.run")
        whole = stored.read_bytes()
        middle = len(whole) // 2
        flipped = bytes(byte ^ (place == middle) for place, byte in enumerate(whole))
        for damage, content in {"empty": b"", "cut": whole[:-3], "flipped": flipped}.items():
            with self.subTest(damage):
                stored.write_bytes(content)
                self.assertIn(stored.name, self.call("sh", "-c", '! "$0" report', TOOL).stderr)


if __name__ == "__main__":
    unittest.main()
