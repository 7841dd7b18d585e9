"""Usage: check_program.py PROGRAM [COMPILER FLAGS...]

The program must print what it prints under GCC, meet its annotations, and give the same findings
however it is profiled. It must print the same with the suggested pragmas that need no rewrite.
"""

import json
import shutil
import sys
import unittest
from pathlib import Path

import annotations
from harness import Json, ToolTest

PROGRAM = Path(sys.argv[1])
FLAGS = sys.argv[2:]


# The fields that say whether a loop was proved.
PROOF_FIELDS = dict.fromkeys(("proved", "proof", "evidence", "reason", "caveats", "accesses"))


def without_proofs(report: Json) -> Json:
    return report | PROOF_FIELDS | {"loops": [loop | PROOF_FIELDS for loop in report["loops"]]}


class AnnotatedProgram(ToolTest):
    def checked_report(self, *options: str, ignored: frozenset[str] = frozenset()) -> Json:
        output, report = self.profile(options)
        self.assertEqual(output, self.expected_output, f"the output with {options}")
        if faults := annotations.faults(PROGRAM, report, ignored):
            self.fail("\n".join([f"with {' '.join(options)}:", *faults]))
        return report

    def output_with_pragmas(self, report: Json) -> str:
        lines = PROGRAM.read_text().splitlines()
        for loop in report["loops"]:
            suggestion, at = loop["suggestion"], loop["line"] - 1
            if suggestion and not suggestion["rewrites"] and lines[at].lstrip().startswith("for"):
                pragma = json.dumps(suggestion["pragma"].removeprefix("#pragma "))
                lines[at] = f"_Pragma({pragma}) {lines[at]}"
        name = f"with-pragmas{PROGRAM.suffix}"
        self.write({name: "\n".join(lines)})
        self.env |= {"OMP_NUM_THREADS": "4", "OMP_WAIT_POLICY": "passive"}
        return self.plain_output(name, *FLAGS, "-fopenmp")

    def test_findings(self) -> None:
        self.assertTrue(any(annotations.read_notes(PROGRAM)), "the program has no //? comment")
        shutil.copy(PROGRAM, self.folder)
        self.expected_output = self.plain_output(PROGRAM.name, *FLAGS)
        self.compile(PROGRAM.name, *FLAGS)

        first = self.checked_report("--jobs", "1")
        self.assertEqual(self.output_with_pragmas(first), self.expected_output, "with the pragmas")
        for jobs in "2", "5":
            self.assertEqual(self.checked_report("--jobs", jobs), first, f"--jobs {jobs} and 1")
        unproved = self.checked_report("--no-static", ignored=frozenset({"proved"}))
        self.assertEqual(without_proofs(unproved), without_proofs(first), "--no-static and not")
        self.env["DP_HYBRID_SOLVE_ALL"] = "1"
        self.assertEqual(self.checked_report("--jobs", "2"), first, "solved and gone through")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
