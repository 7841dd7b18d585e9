"""The checker itself: one that passed everything would hide every fault in the analysis."""

import unittest

import annotations
from harness import ToolTest

REPORT = {
    "loops": [
        {
            "file": "src/a.c",
            "line": 1,
            "verdict": "sequential",
            "proved": False,
            "invocations": 2,
            "iterations": 10,
            "private": [{"variable": "tmp", "clause": "lastprivate"}],
            "reductions": [{"variable": "s->sum", "operator": "+"}],
            "dependences": [
                {"kind": "RAW", "variable": "a", "frequency": 0.5, "min_distance": 4},
                {"kind": "RAW", "variable": "b", "frequency": 0.9, "min_distance": 1},
                {"kind": "WAR", "variable": "c", "frequency": 1.0, "min_distance": 1},
            ],
            "blockers": [{"cause": "early-exit"}],
            "speculation": {"candidate": False, "strategy": "none"},
        }
    ],
    "task_groups": [{"file": "src/a.c", "stages": [[{"lines": [1]}, {"lines": [2, 3]}]]}],
}

MET_AND_UNMET = [
    ("parallel|sequential", "parallel"),
    ("iterations=10", "iterations=9"),
    ("invocations=2", "invocations=10"),
    ("proved=no", "proved=yes"),
    ("private=tmp", "private=t"),
    ("clause=tmp:lastprivate", "clause=tmp:private"),
    ("reduction=sum:+", "reduction=sum:*"),
    ("raw=a raw=b", "raw=c raw=a"),
    ("war=c", "waw=c"),
    ("raw=a distance=4", "distance=4"),
    ("raw=a frequency=0.5", "frequency=0.5"),
    ("obstacle=early-exit", "obstacle=hidden-state"),
    ("speculate=no strategy=none", "speculate=yes"),
    ("sequential", "\n//? sequential"),
    ("concurrent=x\n//? concurrent=x", "\n//? concurrent=x\n//? concurrent=x"),
    ("\n//? ordered=x\n//? ordered=x", "ordered=x\n//? ordered=x"),
]


class Annotations(ToolTest):
    def faults(self, notes: str) -> list[str]:
        self.write({"a.c": f"//? {notes}"})
        return annotations.faults(self.folder / "a.c", REPORT)

    def test_each_key_can_pass_and_fail(self) -> None:
        for met, unmet in MET_AND_UNMET:
            with self.subTest(met=met, unmet=unmet):
                self.assertEqual(self.faults(met), [])
                self.assertEqual(len(self.faults(unmet)), 1)

    def test_a_misspelled_key_is_refused(self) -> None:
        self.assertRaises(ValueError, self.faults, "iteration=10")


if __name__ == "__main__":
    unittest.main()
