"""Usage: random_programs.py [FIRST_SEED COUNT] or random_programs.py FILE...

Every `parallel` or `reduction` loop that takes a pragma must keep the program's output on four
threads. A loop within another parallel one would run on one thread, so they are patched in rounds.
"""

import re
import shutil
import sys
import unittest
from collections import Counter, defaultdict
from pathlib import Path

from cases import make_case, source_of
from harness import Json
from patch_test import PatchTest

FLAGS = ("-w", "-fno-strict-aliasing")
BATCH = 50
FILES = [Path(word) for word in sys.argv[1:] if not word.isdigit()]
FIRST, COUNT = [int(word) for word in sys.argv[1:] if word.isdigit()] or (1, 30)


def rounds_of(report: Json) -> list[list[Json]]:
    """The loops, by the longest chain of parallel loops that may run around them."""
    nest, depths = report["nest"], {}

    def visit(at: int, depth: int, path: tuple[int, ...]) -> None:
        index = nest[at]["loop"]
        if index is not None and report["loops"][index]["suggestion"]:
            depths[index] = max(depths.get(index, 0), depth)
            depth += 1
        for link in nest[at]["inside"]:
            if link["node"] not in path:
                visit(link["node"], depth, (*path, at))

    visit(0, 0, ())
    rounds = defaultdict(list)
    for index, loop in enumerate(report["loops"]):
        if loop["suggestion"]:
            rounds[depths.get(index, 0)].append(loop)
    return list(rounds.values())


class KeepsOutput(PatchTest):
    tally = Counter()

    def check(self, name: str) -> None:
        source = self.folder / name
        original = source.read_bytes()
        shutil.rmtree(self.folder / ".dp-hybrid", ignore_errors=True)
        expected = self.profile_source(name, *FLAGS)
        for loops in rounds_of(self.report()):
            diff, said = self.patch(*(f"{name}:{x['line']}:{x['column']}" for x in loops))
            self.tally["patched"] += said.count(": patched: ")
            for reason in re.findall(r"of the work, but (.*)", said):
                self.tally[re.sub(r"`\w+`|\S+:\d+\S*|line \d+", "_", reason.split(". ")[0])] += 1
            if diff:
                self.apply(diff)
                self.assert_prints(expected, name, "-O1", *FLAGS)
                source.write_bytes(original)

    def test_programs(self) -> None:
        for file in FILES:
            with self.subTest(file.name):
                shutil.copy(file, self.folder)
                self.check(file.name)
        for first in [] if FILES else range(FIRST, FIRST + COUNT, BATCH):
            with self.subTest(first_seed=first):
                seeds = range(first, min(first + BATCH, FIRST + COUNT))
                (self.folder / "batch.c").write_text(source_of([make_case(seed) for seed in seeds]))
                self.check("batch.c")
        for outcome, count in self.tally.most_common():
            print(f"{count:6} {outcome}")
        self.assertGreater(self.tally["patched"], self.tally.total() / 2)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
