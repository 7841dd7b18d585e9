"""Usage: check_program.py PROGRAM [COMPILER FLAGS...]

The program must print what it prints under GCC, meet its annotations, and give the same findings
however it is profiled.
"""

import shutil
import sys
import unittest
from pathlib import Path

import annotations
from harness import Json, ToolTest

PROGRAM = Path(sys.argv[1])
FLAGS = sys.argv[2:]


def without_proofs(report: Json) -> Json:
    return {**report, "loops": [{**loop, "proved": None} for loop in report["loops"]]}


class AnnotatedProgram(ToolTest):
    def checked_report(self, *options: str, ignored: frozenset[str] = frozenset()) -> Json:
        output, report = self.profile(options)
        self.assertEqual(output, self.expected_output, f"the output with {options}")
        if faults := annotations.faults(PROGRAM, report, ignored):
            self.fail("\n".join([f"with {' '.join(options)}:", *faults]))
        return report

    def test_findings(self) -> None:
        self.assertTrue(any(annotations.read_notes(PROGRAM)), "the program has no //? comment")
        shutil.copy(PROGRAM, self.folder)
        self.expected_output = self.plain_output(PROGRAM.name, *FLAGS)
        self.compile(PROGRAM.name, *FLAGS)

        first = self.checked_report("--jobs", "1")
        for jobs in "2", "5":
            self.assertEqual(self.checked_report("--jobs", jobs), first, f"--jobs {jobs} and 1")
        unproved = self.checked_report("--no-static", ignored=frozenset({"proved"}))
        self.assertEqual(without_proofs(unproved), without_proofs(first), "--no-static and not")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
