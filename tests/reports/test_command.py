"""`dp-hybrid report` on a real program."""

import json
import unittest

from harness import ToolTest

PROGRAM = """
    #include <stdio.h>
    static double a[5000], b[5000];
    static void fill(double *to, double x) {
      for (int i = 0; i < 5000; i++) to[i] = x = x * 0.5 + i;
    }
    int main(void) {
      fill(a, 1);
      fill(b, 2);
      for (int i = 1; i < 5000; i++) a[i] = b[i] * 2;
      printf("%g\\n", a[99]);
    }
    """


class ReportCommand(ToolTest):
    def build(self, source):
        self.write({"prog.c": source})
        self.compile("prog.c")
        self.profile()

    def test_the_baseline_check_follows_a_loop_that_moved(self):
        self.build(PROGRAM)
        self.tool("report", "--format", "json", "-o", "base.json")
        base = self.folder / "base.json"
        base.write_bytes(b"\xef\xbb\xbf" + base.read_bytes().replace(b"\n", b"\r\n"))
        moved = PROGRAM.replace("int main", "// One\n    // Two\n    int main")
        self.build(moved)
        self.assertIn("1 still parallel", self.tool("report", "--baseline", base).stdout)
        self.build(moved.replace("b[i] * 2", "b[i] * 2 + a[i - 1]"))
        failure = self.tool("report", "--baseline", base, status=1).stdout
        self.assertIn("prog.c:11:3: error: this loop was parallel", failure)
        self.assertIn("`a` is written here", failure)
        self.assertIn(
            "absent.json", self.tool("report", "--baseline", "absent.json", status=2).stderr
        )

    def test_every_format_names_the_same_loop(self):
        self.build(PROGRAM)
        for place in ["prog.c:9", "./prog.c:9:3", f"{self.folder}/prog.c:9"]:
            self.assertIn("prog.c:9:3: parallel", self.tool("report", place).stdout)
        self.assertIn("prog.c:90", self.tool("report", "prog.c:90", status=2).stderr)
        [run] = json.loads(self.tool("report", "--format", "sarif").stdout)["runs"]
        [result] = [each for each in run["results"] if each["ruleId"] == "parallel"]
        self.assertEqual(result["locations"][0]["physicalLocation"]["region"]["startLine"], 9)

    def test_a_region_is_chosen_by_a_line_or_its_function(self):
        self.build(PROGRAM)
        advice = self.tool("report", "prog.c:8").stdout
        self.assertIn("Run `fill` at line 7 and `fill` at line 8 side by side", advice)
        self.assertNotIn("Put the statements in the order", advice)
        for name in ["prog.c:8", "main"]:
            graph = self.tool("report", "--format", "dot", name).stdout
            self.assertEqual(self.call("dot", "-Tplain", stdin=graph).stdout.count("call fill"), 2)
        self.assertIn("nowhere", self.tool("report", "-f", "dot", "nowhere", status=2).stderr)

    def test_a_changed_source_is_not_shown(self):
        self.build(PROGRAM)
        self.write({"prog.c": "// edited later\n" * 20})
        self.assertIn("has changed or gone", self.tool("report", "prog.c:9").stdout)
        self.assertNotIn("edited later", self.tool("report", "-f", "html", "-o", "-").stdout)

    def test_every_help_has_an_example(self):
        listing = self.tool("--help").stdout.split("Subcommands:")[1].split("\n\n")[0]
        commands = [line.split()[0] for line in listing.splitlines() if line[2:3].isalpha()]
        self.assertIn("report", commands)
        for command in commands:
            self.assertIn("Example", self.tool(command, "--help").stdout, command)


if __name__ == "__main__":
    unittest.main()
