"""What the tests of this folder share."""

import textwrap

from harness import Json, Result, ToolTest

HEADERS = "dlfcn errno fcntl pthread signal stdio stdlib string sys/wait unistd".split()

# Its loop carries a dependence unless the argument is 0.
SHIFT = """
    int cells[105];
    int main(int argc, char **argv) {
      int shift = atoi(argv[1]);
      for (int i = 0; i < 100; i++) cells[i + shift] = cells[i] + argc; // shift
    }
"""


class ProcessTest(ToolTest):
    def build(self, program: str, *flags: str) -> None:
        """Builds ./prog from C that needs no #include."""
        includes = "".join(f"#include <{name}.h>\n" for name in HEADERS)
        self.write({"main.c": includes + textwrap.dedent(program)})
        self.compile("main.c", *flags)

    def run_program(self, *arguments: str, status: int = 0, stdin: str = "") -> Result:
        return self.tool("run", "--", "./prog", *arguments, status=status, stdin=stdin)

    def tag(self, place: Json) -> str:
        """The comment at the end of the place's line."""
        line = (self.folder / place["file"]).read_text().splitlines()[place["line"] - 1]
        return line.rpartition("// ")[2]

    def assert_verdicts(self, **expected: str) -> None:
        """Each keyword names the loop whose line ends in `// KEYWORD`."""
        found = {self.tag(loop): loop["verdict"] for loop in self.report()["loops"]}
        self.assertEqual({name: found.get(name) for name in expected}, expected)

    def completeness(self) -> list[bool]:
        return [run["complete"] for run in self.report()["runs"]]
