"""Whatever the focus, a loop is `unknown` or has the findings of a whole profile.

FOCUS_PROGRAMS is a pattern of the annotated programs to try, and FOCUS_SEED chooses the foci.
"""

import os
import random
import shutil
import unittest
from pathlib import Path

from harness import ToolTest

PROGRAMS = Path(__file__).parent.parent / "cases/programs"
FACTS = "verdict invocations iterations private reductions".split()
DEPENDENCE_FACTS = "kind variable source sink frequency min_distance max_distance".split()


def facts(loop):
    dependences = [[each[name] for name in DEPENDENCE_FACTS] for each in loop["dependences"]]
    return [loop[name] for name in FACTS], dependences


def by_place(report):
    """Without the loops of macros, which share their place."""
    places = [(loop["line"], loop["column"]) for loop in report["loops"]]
    return {at: loop for at, loop in zip(places, report["loops"]) if places.count(at) == 1}


class FocusAgreesTest(ToolTest):
    def profile_with(self, program, focus):
        self.env["DP_HYBRID_FOCUS"] = ",".join(focus)
        self.compile(program.name, "-pthread")
        output, report = self.profile()
        return output, by_place(report)

    def compare(self, program, pick):
        shutil.copy(program, self.folder)
        expected, whole = self.profile_with(program, [])
        loops = [f"{program.name}:{line}" for line, _ in whole]
        functions = {loop["function"] for loop in whole.values()} - {"main"}
        settled = 0
        for choices in (loops, sorted(name for name in functions if name.isidentifier())):
            focus = pick.sample(choices, (len(choices) + 1) // 2)
            output, focused = self.profile_with(program, focus)
            self.assertEqual(output, expected)
            for place, loop in focused.items():
                causes = {blocker["cause"] for blocker in loop["blockers"]}
                with self.subTest(program=program.name, place=place, focus=focus):
                    if loop["verdict"] != "unknown" and not causes & {
                        "outside-focus",
                        "unseen-readers",
                    }:
                        self.assertEqual(facts(loop), facts(whole.get(place, loop)))
                        settled += 1
        return settled

    def test_annotated_programs(self):
        pick = random.Random(int(os.environ.get("FOCUS_SEED", 0)))
        programs = sorted(PROGRAMS.glob(os.environ.get("FOCUS_PROGRAMS", "clauses.c")))
        self.assertGreater(sum(self.compare(program, pick) for program in programs), 0)


if __name__ == "__main__":
    unittest.main()
