"""What the report says of proofs, and how a proved nest meets the rest of a program's life."""

import signal
import unittest

from harness import ToolTest

MAIN = """
    double a[200][200], b[200][200], c[200][200];
    int order[200];
    __attribute__((noinline)) void touch(int i) {{ order[i] = i; }}
    int main(int argc, char **argv) {{
      {}
      return c[5][5] != 0;
    }}
"""
FIRST_LINE = 5

THREE_DEEP = "for (int i = 0; i < 200; i++) for (int j = 0; j < {}; j++) for (int k = {}; k++) "
LARGE_NESTS = {
    "product": THREE_DEEP.format(200, "0; k < 200") + "c[i][j] += a[i][k] * b[k][j];",
    "triangle": THREE_DEEP.format("i", "0; k < j") + "a[i][j] -= a[i][k] * a[j][k];",
    "stencil": THREE_DEEP.format(199, "1; k < 200") + "a[j][k] = a[j + 1][k] * a[j][k - 1];",
    "paths": THREE_DEEP.format(200, "0; k < 200")
    + "a[j][k] = a[j][k] < a[j][i] + a[i][k] ? a[j][k] : a[j][i] + a[i][k];",
    "scalar": "double s = 0; "
    + THREE_DEEP.format(200, "0; k < 200")
    + "c[j][k] = s = s / 2 + a[j][k];",
}

EACH = "for (int i = 0; i < 200; i++) "
HINDERED = {
    "address": (EACH + "a[order[i]][0] = 0;", "a"),
    "branch": (EACH + "if (order[i]) a[i][0] = 0;", ""),
    "bound": (EACH + "for (int j = 0; j < order[i]; j++) a[i][j] = 0;", ""),
    "effect": (EACH + "touch(i);", "touch"),
    "shape": (EACH + "if (order[i]) break;", ""),
    "lifetime": (EACH + "{ double row[argc]; row[0] = 0; a[i][0] = row[argc - 1]; }", ""),
    "too-large": ("for (int i = 0; i < 2; i++) " * 8 + "a[i][0] = 0;", ""),
    "not-admitted": (EACH + "((double *)a)[(unsigned char)(i + 200)] = 0;", ""),
}


class Proofs(ToolTest):
    def build(self, code):
        self.write({"main.c": MAIN.format(code)})
        self.compile("main.c", "-w")

    def outermost(self, report):
        return min(report["loops"], key=lambda loop: (loop["line"], loop["column"]))

    def test_a_large_nest_is_solved_and_gives_the_same_answers(self):
        def answers(report):
            facts = ("kind", "variable", "frequency", "min_distance", "max_distance")
            return report["accesses"]["all"], {
                loop["column"]: (
                    [loop[name] for name in ("verdict", "invocations", "iterations", "coverage")],
                    [[each[name] for name in facts] for each in loop["dependences"]],
                )
                for loop in report["loops"]
            }

        for name, code in LARGE_NESTS.items():
            with self.subTest(name):
                self.build(code)
                proved, unproved = self.profile()[1], self.profile(["--no-static"])[1]
                self.assertEqual(answers(proved), answers(unproved))
                self.assertEqual(proved["accesses"]["saved"], proved["accesses"]["all"] - 1)
                # Only a solved loop has no iterations for the models to sample.
                self.assertEqual(self.outermost(proved)["speculation"]["sampled_iterations"], 0)
                self.assertEqual(unproved["accesses"]["saved"], 0)
                self.assertTrue(all(loop["proved"] for loop in proved["loops"]))
                self.assertFalse(any(loop["proved"] for loop in unproved["loops"]))

    def test_an_unproved_loop_says_what_stood_in_the_way(self):
        for hindrance, (code, subject) in HINDERED.items():
            with self.subTest(hindrance):
                self.build(code)
                proof = self.outermost(self.profile()[1])["proof"]
                self.assertEqual((proof["hindrance"], proof["subject"]), (hindrance, subject))
                self.assertEqual(proof["where"]["line"], FIRST_LINE)

    def test_only_the_irregular_reads_of_a_loop_cost_events(self):
        self.build(EACH + "c[0][i] = a[0][order[i]];")
        report = self.profile()[1]
        self.assertEqual(report["accesses"], {"all": 601, "saved": 400})
        self.assertFalse(self.outermost(report)["proved"])

    def test_a_crash_in_a_proved_nest_leaves_it_unknown(self):
        self.build("for (long i = 0; i < 1L << 40; i++) argv[0][i] = argc;")
        self.tool("run", "--", "./prog", status=128 + signal.SIGSEGV)
        loop = self.outermost(self.report())
        self.assertEqual((loop["verdict"], loop["proved"]), ("unknown", False))


if __name__ == "__main__":
    unittest.main()
