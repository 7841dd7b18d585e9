"""What the tests of this folder share. Lines are known by a `// name` at their end."""

import textwrap

from harness import Json, ToolTest

PRELUDE = """
    #include <errno.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <string.h>
    #define N 20000
    int a[N], b[N], c[N], d[N];
    void fill(int *to, int seed) { for (int i = 0; i < N; i++) to[i] = seed = (seed * 7 + 1) % 99; }
    void copy(int *to, const int *from) { for (int i = 0; i < N; i++) to[i] = from[i] + 1; }
    int churn(int x, int rounds) { while (rounds--) x = (x * 31 + 7) % 1009; return x; }
"""


class TaskTest(ToolTest):
    def analyse(self, program: str, *flags: str, name: str = "main.c", stdin: str = "") -> None:
        text = textwrap.dedent(PRELUDE).lstrip() + textwrap.dedent(program)
        self.lines = text.splitlines()
        self.write({name: text})
        self.compile(name, *flags)
        self.tool("run", "--", "./prog", stdin=stdin)
        self.found = self.report()

    def tags(self, lines: list[int]) -> str:
        return " ".join(filter(None, (self.lines[n - 1].partition("// ")[2] for n in lines)))

    def named(self, kind: str, function: str) -> list[Json]:
        return [entry for entry in self.found[kind] if entry["function"] == function]

    def stages(self, group: Json) -> list[list[str]]:
        """Without the tasks that have no named line."""
        named = [[self.tags(task["lines"]) for task in stage] for stage in group["stages"]]
        return [tasks for stage in named if (tasks := list(filter(None, stage)))]

    def assert_stages(self, expected: list[list[str]], function: str = "main") -> Json:
        groups = self.named("task_groups", function)
        self.assertIn(expected, [self.stages(group) for group in groups])
        return next(group for group in groups if self.stages(group) == expected)

    def side_by_side(self) -> list[list[str]]:
        stages = [stage for group in self.found["task_groups"] for stage in self.stages(group)]
        return [stage for stage in stages if len(stage) > 1]
