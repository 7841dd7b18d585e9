"""What the tests of this folder share."""

import json
import textwrap

from harness import Json, ToolTest

PRELUDE = """
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static unsigned work(unsigned x, int rounds) {
  for (int round = 0; round < rounds; round++) x = x * 69069u + (x >> 11) + round;
  return x;
}
"""


class SpeculationTest(ToolTest):
    def build(self, program: str) -> None:
        """Builds ./prog, and keeps its bitcode."""
        self.write({"main.c": PRELUDE + textwrap.dedent(program)})
        self.tool("build")

    def line(self, name: str) -> int:
        """That of main.c which ends in `// NAME`."""
        lines = (self.folder / "main.c").read_text().splitlines()
        return 1 + [line.rpartition("// ")[2] for line in lines].index(name)

    def place(self, name: str) -> str:
        return f"main.c:{self.line(name)}"

    def simulate(self, name: str, *options: str) -> Json:
        printed = self.tool("simulate", self.place(name), "--format", "json", *options).stdout
        (loop,) = json.loads(printed)["loops"]
        return dict(loop)


def at_cores(loop: Json, cores: int) -> Json:
    return next(row for row in loop["speed_ups"] if row["cores"] == cores)


def flow_through(loop: Json, variable: str) -> Json:
    return next(
        dependence
        for dependence in loop["dependences"]
        if dependence["kind"] == "RAW" and dependence["variable"] == variable
    )
