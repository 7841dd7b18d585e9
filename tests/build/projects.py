"""A small project for the build tests, and what they all assert about it."""

import shlex
from pathlib import Path

from harness import Result, ToolTest

SOURCES = {
    "main.c": r"""
        #include "sum.h"
        #include <stdio.h>
        int main(void) { printf("%d %s\n", sum(10), compiler()); }
    """,
    "sum.h": """
        int sum(int n);
        const char* compiler(void);
    """,
    "sum.c": """
        #include "sum.h"
        int sum(int n) {
          int total = 0;
          for (int i = 0; i < n; i++) total += i * i;
          return total;
        }
        const char* compiler(void) {
        #ifdef __clang__
          return "instrumented";
        #else
          return "ordinary";
        #endif
        }
    """,
}
INSTRUMENTED = "285 instrumented\n"
ORDINARY = "285 ordinary\n"
AWKWARD_NAME = "Zoë's project, v2"


def makefile(compiler: str = "gcc") -> str:
    return (
        f"CC = {compiler}\n"
        "app: main.o libsum.a\n\t$(CC) -o $@ main.o -L. -lsum\n"
        "libsum.a: sum.o\n\tar rcs $@ $^\n"
    )


class ProjectTest(ToolTest):
    def assert_next_step_works(self, built: Result, program: str) -> None:
        """The last line that `build` printed profiles this program, with the loop of sum.c."""
        words = shlex.split(built.stdout.splitlines()[-1])
        self.assertEqual(words, ["dp-hybrid", "run", "--", program])
        self.assertEqual(self.tool(*words[1:]).stdout, INSTRUMENTED)
        self.assert_sum_was_profiled()

    def assert_sum_was_profiled(self) -> None:
        loops = [(Path(loop["file"]).name, loop["verdict"]) for loop in self.report()["loops"]]
        self.assertEqual(loops, [("sum.c", "reduction")])

    def snapshot(self) -> dict[Path, tuple[int, bytes]]:
        """The time and content of each file outside the results folder."""
        return {
            path: (path.stat().st_mtime_ns, path.read_bytes())
            for path in self.folder.rglob("*")
            if path.is_file() and ".dp-hybrid" not in path.parts
        }
