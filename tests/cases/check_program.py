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


LOOP_FACTS = "verdict invocations iterations coverage private reductions lines_never_run".split()
DEPENDENCE_FACTS = "kind variable source sink frequency min_distance max_distance".split()


def loop_facts(report: Json) -> Json:
    """What was counted or judged, and not modelled from samples."""
    return {
        f"{loop['line']}:{loop['column']}": [
            [loop[name] for name in LOOP_FACTS],
            [[entry[name] for name in DEPENDENCE_FACTS] for entry in loop["dependences"]],
        ]
        for loop in sorted(report["loops"], key=lambda loop: loop["iterations"])
    }


def task_graphs(report: Json) -> Json:
    return {
        f"{group['line']}-{group['last_line']} in {group['function']}": [
            [[task["lines"] for task in stage] for stage in group["stages"]],
            group["edges"],
            group["renamings"],
        ]
        for group in report["task_groups"]
    }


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

    def assert_same_answers(self, unproved: Json, proved: Json, message: str) -> None:
        self.assertEqual(loop_facts(proved), loop_facts(unproved), message)
        # The regions inside a proved nest are not followed.
        graphs, all_graphs = task_graphs(proved), task_graphs(unproved)
        self.assertEqual(graphs, {name: all_graphs.get(name) for name in graphs}, message)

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
        self.assert_same_answers(unproved, first, "--no-static and not")
        self.env["DP_HYBRID_SOLVE_ALL"] = "1"
        self.assert_same_answers(unproved, self.checked_report("--jobs", "2"), "solved and not")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
