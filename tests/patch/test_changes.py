"""The diff that `patch` prints: its pragmas, its refusals, and its layout."""

import fnmatch
import re
import shutil
import unittest
from pathlib import Path

from patch_test import PatchTest

PROGRAMS = Path(__file__).parent / "programs"
NOTE = re.compile(r" //([>!]) (.*)")

SQUARES = """\
#include <stdio.h>
struct { long total; } all;
static long squares[100000];
int main(void) {
  /* caf\xe9 */
  for (long i = 0; i < 100000; i++) {
    squares[i] = i * i;
    all.total += i;
  }
  printf("%ld\\n", all.total + squares[7]);
}
"""
PATCHED_SQUARES = SQUARES.replace(
    "  for (",
    "  long all_total_local = 0;\n"
    "  #pragma omp parallel for reduction(+:all_total_local)\n  for (",
).replace("all.total += i;\n  }", "all_total_local += i;\n  }\n  all.total += all_total_local;")


class AnnotatedPrograms(PatchTest):
    def check(self, name: str) -> list[str]:
        """Asks for every annotated line at once. Gives the lines of the patched program."""
        shutil.copy(PROGRAMS / name, self.folder)
        lines = (PROGRAMS / name).read_text().splitlines()
        notes = {at: note for at, line in enumerate(lines, 1) if (note := NOTE.search(line))}
        expected = self.profile_source(name)
        diff, said = self.patch(*(f"{name}:{at}" for at in notes))
        self.assertEqual((self.folder / name).read_text().splitlines(), lines)
        self.apply(diff)
        patched = (self.folder / name).read_text().splitlines()

        refusals = [line for line in said.splitlines() if "left alone" in line]
        wanted = [(at, note[2]) for at, note in notes.items() if note[1] == "!"]
        for at, reason in wanted:
            is_loop = name != "tasks.c"
            own = [line for line in refusals if line.startswith(f"{name}:{at}:") or not is_loop]
            self.assertIn(reason, "\n".join(own), f"line {at}\n{said}")
        self.assertEqual(len(refusals), len(wanted), said)
        self.assert_prints(expected, name, "-O1")
        self.assertEqual(self.plain_output(name), expected, "without OpenMP")
        return patched

    def assert_pragmas(self, patched: list[str], reach: int) -> None:
        """Each note's pragma is among the lines above it."""
        for at, line in enumerate(patched):
            if (note := NOTE.search(line)) and note[1] == ">":
                pattern = "#pragma omp " + note[2].replace("[", "[[]")
                above = [line.strip() for line in patched[at - reach : at]]
                self.assertTrue(fnmatch.filter(above, pattern), "\n".join([*above, line]))

    def test_loops(self) -> None:
        patched = self.check("loops.c")
        self.assert_pragmas(patched, 4)
        text = re.sub(r"\s+", " ", "\n".join(patched))
        for guarded in (
            "atomic write odd = 1;",
            "atomic bins[in[i] % size] += 2;",
            "atomic huge[in[i]] += i;",
            "atomic seen += value;",
            "critical if (i > tally->bins",
            "ordered { hash = hash * 31 + value; printf",
        ):
            self.assertIn("#pragma omp " + guarded, text)
        self.assertIn("global_bins = global_bins_global; #pragma", text)

    def test_objects(self) -> None:
        self.assert_pragmas(self.check("objects.cpp"), 1)

    def test_what_a_compiler_rejects(self) -> None:
        self.assert_pragmas(self.check("constant.cpp"), 1)

    def test_tasks(self) -> None:
        patched = self.check("tasks.c")
        # The first copy of the recursive calls is for below the cut-off.
        patched.remove(next(line for line in patched if "//> task" in line))
        self.assert_pragmas(patched, 9)


class Layout(PatchTest):
    def test_a_file_keeps_the_form_it_was_saved_in(self) -> None:
        forms = {
            "plain.c": lambda text: text.encode(),
            "crlf.c": lambda text: text.replace("\n", "\r\n").encode(),
            "cr.c": lambda text: text.replace("\n", "\r").encode(),
            "bom and space.c": lambda text: text.encode("utf-8-sig"),
            "latin.c": lambda text: text.replace("  ", "\t").rstrip().encode("latin-1"),
        }
        for name, saved in forms.items():
            with self.subTest(name):
                (self.folder / name).write_bytes(saved(SQUARES))
                shutil.rmtree(self.folder / ".dp-hybrid", ignore_errors=True)
                self.profile_source(name)
                self.apply(self.patch()[0])
                self.assertEqual((self.folder / name).read_bytes(), saved(PATCHED_SQUARES))

    def test_files_change_only_when_asked_and_only_as_profiled(self) -> None:
        source = self.folder / "a.c"
        source.write_text(SQUARES)
        source.chmod(0o640)
        self.profile_source("a.c")
        self.patch("--apply")
        self.assertEqual(source.read_text(), PATCHED_SQUARES)
        self.assertEqual(source.stat().st_mode & 0o777, 0o640)
        diff, said = self.patch()
        self.assertEqual(diff, b"")
        self.assertIn("a.c has changed or gone since it was profiled", said)

    def test_a_program_that_is_gone_is_named_as_the_cause(self) -> None:
        (self.folder / "a.c").write_text(SQUARES)
        self.profile_source("a.c")
        (self.folder / "prog").unlink()
        self.assertIn("Build it again", self.tool("patch", status=2).stderr)


class Choice(PatchTest):
    def test_the_outer_loop_wins_and_small_ones_are_left(self) -> None:
        self.write(
            {
                "a.c": """
                #include <stdio.h>
                static double cells[300][4000], edge[50];
                static void row(int i) {
                  for (int j = 0; j < 4000; j++) cells[i][j] = i * 0.5 + j;
                }
                int main(void) {
                  for (int i = 0; i < 50; i++) edge[i] = i;
                  for (int i = 0; i < 300; i++) row(i);
                  printf("%g\\n", cells[7][7] + edge[7]);
                }
                """
            }
        )
        self.profile_source("a.c")
        self.assertEqual(re.findall(r"a.c:(\d+):\d+: patched", self.patch()[1]), ["8"])


if __name__ == "__main__":
    unittest.main()
