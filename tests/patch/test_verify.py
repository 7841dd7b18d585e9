"""What `verify` compares, what it drops, and that it leaves the user's files alone.

The profile believes that `work` has no effects, so a test can have it do harm. Where a change
must be kept, the loop sleeps, so that it gains however busy the machine is.
"""

import subprocess
import unittest
from pathlib import Path

from harness import TOOL, Result
from patch_test import PatchTest

PROGRAM = """\
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
long cells[4], shared;
__attribute__((noinline)) long work(int i) { usleep(DELAY); WORK; return i; }
__attribute__((noinline)) long rest(int i) { usleep(NAP); return i; }
int main(int argc, char **argv) {
  time_t began = time(NULL);
  for (int i = 0; i < 4; i++) cells[i] = work(i);
  for (int i = 0; i < 4; i++) cells[i] += rest(i);
  printf("%d in %ld s\\n", argc, time(NULL) - began);
  END;
}
"""
FIRST, SECOND = "a.c:10", "a.c:11"
NUMBER_IN_TURN = "usleep(i ? 0 : 100000); i = __atomic_fetch_add(&shared, 1, __ATOMIC_SEQ_CST) << i"


class VerifyTest(PatchTest):
    def build(self, work: str = "", end: str = "", nap: int = 0) -> None:
        text = PROGRAM.replace("usleep(DELAY); WORK", work).replace("END", end)
        self.write({"a.c": text, "dp-hybrid.effects": "work rest: pure\n"})
        self.compile("a.c", f"-DNAP={nap}")

    def run_once(self, *arguments: str | Path, stdin: str = "") -> None:
        self.tool("run", "--no-report", "--", "./prog", *arguments, stdin=stdin)

    def verify(self, *arguments: str | Path, status: int = 0) -> Result:
        self.env["OMP_WAIT_POLICY"] = "passive"
        return self.tool("verify", "--threads", "2", "--repeats", "2", *arguments, status=status)

    def outcomes(self) -> list[str | None]:
        return [change["dropped"] for change in self.report()["verification"]["changes"]]

    def assert_right(self, *indexes: int) -> None:
        """A change is timed only once it has passed every check."""
        changes = self.report()["verification"]["changes"]
        self.assertEqual([at for at, each in enumerate(changes) if each["measured"]], [*indexes])


class Outcomes(VerifyTest):
    def test_a_right_change_is_kept_and_reported(self) -> None:
        self.build(nap=60000)
        self.run_once()
        result = self.verify(SECOND)
        self.assertIn("+  #pragma omp parallel for\n", result.stdout)
        self.assertEqual((self.folder / ".dp-hybrid/verified.patch").read_text(), result.stdout)
        self.assertRegex(result.stderr, r"Set aside.*line 1 of stdout")
        self.assertIn("found no race", result.stderr)
        self.assert_right(0)
        self.assertIn("a.c:11:3: kept: measured", self.tool("report").stdout)
        self.apply(result.stdout.encode())
        self.assertIsNone(self.report()["verification"])

    def test_only_the_change_that_alters_a_file_is_dropped(self) -> None:
        end = 'fprintf(fopen("out", "w"), "%ld", cells[3])'
        self.build(NUMBER_IN_TURN, end)
        self.run_once()
        self.verify(FIRST, SECOND)
        self.assertIn("the result changes: line 1 of the file out", self.outcomes()[0])
        self.assert_right(1)

    def test_a_race_that_leaves_no_trace_is_found(self) -> None:
        self.build("shared = i")
        self.run_once()
        self.assertEqual(self.verify(FIRST).stdout, "")
        self.assertIn("data race a.c:6", self.outcomes()[0])

    def test_a_slower_change_is_dropped(self) -> None:
        self.build(end="for (int k = 0; k < 1000; k++)\nfor (int i = 0; i < 2; i++) cells[i] += k")
        self.run_once()
        self.assertEqual(self.verify("a.c:14").stdout, "")
        self.assertEqual(self.outcomes(), ["it is slower"])


class UsersFiles(VerifyTest):
    def snapshot(self, top: Path) -> dict[Path, tuple[bytes, int]]:
        files = (path for path in top.rglob("*") if ".dp-hybrid" not in path.parts)
        return {p: (p.read_bytes(), p.stat().st_mtime_ns) for p in files if p.is_file()}

    def test_no_path_among_the_arguments_leads_to_them(self) -> None:
        top = self.folder
        self.enter("my project")
        (top / "link").symlink_to(self.folder)
        self.build(end='while (*++argv) fputs("more", fopen(*argv, "a"))')
        self.run_once("a", self.folder / "b", "../c", top / "d", top / "link/e")
        before = self.snapshot(top)
        self.verify(SECOND)
        self.assertEqual(self.snapshot(top), before)
        self.assert_right(0)

    def test_nor_does_a_path_within_the_program(self) -> None:
        self.build(
            end=f'FILE *log = fopen("{self.folder}/log", "a"); return !log || fputs("x", log) < 0'
        )
        self.run_once()
        before = self.snapshot(self.folder)
        self.assertIn("which `verify` prevents", self.verify(SECOND, status=2).stderr)
        self.assertEqual(self.snapshot(self.folder), before)


class Inputs(VerifyTest):
    def test_piped_input_must_be_given_again(self) -> None:
        self.build(end="return getchar() != 'x'")
        self.run_once(stdin="x")
        self.assertRegex(
            self.verify(SECOND, status=2).stderr, "pipe or a terminal is gone.*--input"
        )
        self.write({"in.txt": "x"})
        self.verify(SECOND, "--input", "in.txt")
        self.assert_right(0)

    def test_a_redirected_file_is_read_again(self) -> None:
        self.build(end="return getchar() != 'x'")
        self.write({"in.txt": "x"})
        with (self.folder / "in.txt").open() as file:
            command = [TOOL, "run", "--no-report", "--", "./prog"]
            subprocess.run(command, cwd=self.folder, stdin=file, capture_output=True, check=True)
        self.verify(SECOND)
        (self.folder / "in.txt").unlink()
        self.assertIn("in.txt is gone", self.verify(SECOND, status=2).stderr)


class Builds(VerifyTest):
    def test_a_make_project_with_libraries_a_header_and_a_script(self) -> None:
        self.write(
            {
                "Makefile": """
                bin/app: src/main.o libfill.a libnap.so
                \tmkdir -p bin && gcc $< libfill.a -L. -lnap -Wl,-rpath,$(CURDIR) -o $@
                libfill.a: src/fill.o
                \tar rc $@ $^
                libnap.so: src/nap.c
                \tgcc -shared -fPIC $< -o $@
                src/%.o: src/%.c
                \tcd src && gcc -MMD -I../include -DCELLS=4 -c $*.c
                """,
                "include/twice.h": """
                long nap(int i);
                static void twice(long *cells) {
                  for (int i = 0; i < CELLS; i++) cells[i] += nap(i);
                }
                """,
                "src/fill.c": '#include "twice.h"\nvoid fill(long *cells) { twice(cells); }\n',
                "src/nap.c": """
                #include <unistd.h>
                long nap(int i) { return usleep(100) + i; }
                void naps(long *cells) {
                  for (int i = 0; i < 4; i++) cells[i] += nap(i);
                }
                """,
                "src/main.c": """
                #include <stdio.h>
                void fill(long *), naps(long *);
                int main(void) { long c[4] = {0}; fill(c); naps(c); printf("%ld\\n", c[3]); }
                """,
                "dp-hybrid.effects": "nap: pure\n",
                "go.sh": "#!/bin/sh\nbin/app\n",
            }
        )
        self.tool("build")
        self.tool("run", "--no-report", "--", "./go.sh")
        self.assertIn(b"+++ b/include/twice.h\n", self.patch("twice.h:3")[0])
        self.verify("twice.h:3", "nap.c:4")
        self.assert_right(0, 1)


if __name__ == "__main__":
    unittest.main()
