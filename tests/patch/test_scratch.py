"""The scratch space that `verify` gives to the threads of a `needs-renaming` loop."""

import shutil
import unittest
from pathlib import Path

from patch_test import PatchTest

PROGRAM = Path(__file__).parent / "programs/scratch.c"
MARKS = ("right", "reads a value from before", "left alone")

NESTED = """\
#include <cstdio>
#include <cstdlib>
static long *row = (long *)malloc(sizeof(long) * 100001);
static long out[16];
static void fill(int i) {
  for (int k = 0; k < 100000; k++) row[k] = (i + k) % 7;
}
int main() {
  row[100000] = 5;
  for (int i = 0; i < 16; i++) {
    fill(i);
    out[i] = row[i] + row[LAST];
  }
  printf("%ld %ld\\n", out[3], out[15]);
}
"""


class Scratch(PatchTest):
    def verify(self, *places: str, status: int = 0) -> tuple[dict[int, dict], str]:
        """The changes that were tried, by line, and the notes."""
        self.env["OMP_WAIT_POLICY"] = "passive"
        said = self.tool("verify", "--threads", "2", *places, status=status).stderr
        changes = self.report()["verification"]["changes"]
        return {change["line"]: change for change in changes}, said

    def test_only_dead_storage_is_renamed(self) -> None:
        shutil.copy(PROGRAM, self.folder)
        marks = {
            at: mark
            for at, line in enumerate(PROGRAM.read_text().splitlines(), 1)
            if (mark := line.partition(" // ")[2]) in MARKS
        }
        places = [f"scratch.c:{at}" for at in marks]
        self.profile_source("scratch.c")
        diff, said = self.patch(*places)
        self.assertEqual(diff, b"")
        self.assertEqual(said.count("`dp-hybrid verify` tries that"), 5, said)

        changes, said = self.verify(*places, status=1)
        for at, mark in marks.items():
            with self.subTest(line=at):
                if mark == "left alone":
                    self.assertNotIn(at, changes)
                elif mark == "right":
                    self.assertTrue(changes[at]["measured"], said)
                else:
                    self.assertIn("with garbage in its scratch space", changes[at]["dropped"])

    def test_a_global_that_its_initialiser_allocates(self) -> None:
        self.write({"a.cpp": NESTED})
        self.profile_source("a.cpp", "-DLAST=99999")
        changes, said = self.verify()
        self.assertEqual(list(changes), [10])
        self.assertTrue(changes[10]["measured"], said)

    def test_a_wrong_change_makes_room_for_the_loop_inside(self) -> None:
        self.write({"a.cpp": NESTED})
        self.profile_source("a.cpp", "-DLAST=100000")
        changes, said = self.verify()
        self.assertIn("the result changes", changes[10]["dropped"])
        self.assertTrue(changes[6]["measured"], said)


if __name__ == "__main__":
    unittest.main()
