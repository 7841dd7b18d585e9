"""Compares the task graphs of random programs with an oracle's dependences.

test_lifted_edges.py [FIRST_SEED COUNT]
"""

import sys
import unittest

from harness import Json, ToolTest
from random_tasks import HELPERS, Program

FIRST_SEED, COUNT = map(int, sys.argv[1:] or (1, 80))
PROGRAMS_PER_FILE = 40


class LiftedEdges(ToolTest):
    def check_group(self, group: Json, dependences: set[tuple[str, int, int, bool]]) -> None:
        tasks = [(number, task) for number, stage in enumerate(group["stages"]) for task in stage]
        place = {line: (number, task["unit"]) for number, task in tasks for line in task["lines"]}
        renamed = {entry["to"] for entry in group["renamings"]}
        flows = set()
        for kind, source, sink, in_memory in dependences:
            if source not in place or sink not in place or place[source] == place[sink]:
                continue
            in_order = place[source][0] < place[sink][0]
            excused = kind != "RAW" and (
                place[sink][1] in renamed or (not in_memory and group["private"])
            )
            self.assertTrue(in_order or excused, f"{kind} from line {source} to line {sink}")
            if kind == "RAW":
                flows.add((place[source][1], place[sink][1]))
        for edge in group["edges"]:
            through_array = any("_" in name for name in edge["variables"])
            if edge["kind"] == "RAW" and through_array and not edge["carried"]:
                ends = [group["units"][edge[end]]["lines"] for end in ("from", "to")]
                kinds = {d[0] for d in dependences if d[1] in ends[0] and d[2] in ends[1]}
                self.assertTrue(kinds, f"the oracle has nothing from {ends[0]} to {ends[1]}")
        self.flows += len(flows)

    def test_no_stage_breaks_a_dependence(self) -> None:
        self.flows = 0
        for first in range(FIRST_SEED, FIRST_SEED + COUNT, PROGRAMS_PER_FILE):
            programs = [Program(seed) for seed in range(first, first + PROGRAMS_PER_FILE)]
            lines = HELPERS.splitlines()
            for program in programs:
                program.print_into(lines)
            lines.append(f"int main(void) {{ {''.join(f'{p.name}(0);' for p in programs)} }}")
            self.write({"main.c": "\n".join(lines)})
            self.compile("main.c")
            groups = self.profile(["--jobs", "1"])[1]["task_groups"]
            self.assertEqual(self.profile(["--jobs", "4"])[1]["task_groups"], groups)
            self.env["DP_HYBRID_SOLVE_ALL"] = "1"
            self.assertEqual(self.profile()[1]["task_groups"], groups, "with the nests solved")
            del self.env["DP_HYBRID_SOLVE_ALL"]
            for program in programs:
                dependences = program.dependences()
                for group in groups:
                    if group["function"] in program.functions:
                        with self.subTest(program=program.name, line=group["line"]):
                            self.check_group(group, dependences)
        self.assertGreater(self.flows, 2 * COUNT, "too few edges were checked")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
