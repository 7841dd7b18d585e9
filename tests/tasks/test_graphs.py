"""Units, stages and pipelines. The figures are those of "Discovery of Potential Parallelism in
Sequential Programs" (Li, Jannesari and Wolf), with a pure function in place of `rand`."""

import unittest

from task_test import TaskTest

FIGURE = """
    %s double jitter(double v) { return v * 0.5 + 1; }
    int main(void) {
      double x, y = 0, a, b;
      for (int i = 0; i < 50; i++) { // loop
        if (i == 0) { // init
          x = 3; y = 3;
        }
        a = x + jitter(x) / x; // ax
        b = x - jitter(x) / x; // bx
        x = a + b; // x
        %s
      }
      printf("%%g %%g\\n", x, y);
    }
"""
SECOND_UNIT = """a = y + jitter(y) / y; // ay
        b = y - jitter(y) / y; // by
        y = a + b; // y"""


class Figures(TaskTest):
    def test_figures_2_to_5_have_no_parallelism(self) -> None:
        self.analyse(FIGURE % ("", ""))
        [loop] = self.named("loops", "main")
        self.assertEqual(loop["verdict"], "sequential")
        self.assertEqual({entry["variable"] for entry in loop["private"]} & {"a", "b"}, {"a", "b"})
        flows = [entry for entry in loop["dependences"] if entry["kind"] == "RAW"]
        ends = [self.tags([flow["source"]["line"], flow["sink"]["line"]]) for flow in flows]
        self.assertEqual(sorted(ends), ["x ax", "x bx"])
        self.assertEqual(self.side_by_side(), [])

    def test_figures_6_and_7_have_two_tasks_whether_inlined_or_not(self) -> None:
        for attribute in "static", "__attribute__((noinline))":
            self.enter(attribute[:2])
            self.analyse(FIGURE % (attribute, SECOND_UNIT))
            # The loop is proved, and so runs its body unseen by default.
            self.found = self.profile(["--no-static"])[1]
            group = self.assert_stages([["init"], ["ax bx x", "ay by y"]])
            self.assertEqual(group["stages"][0][0]["kind"], "init")
            self.assertEqual(group["private"], ["a", "b"])
            self.assertTrue(group["trivial"])


class Tasks(TaskTest):
    def test_a_light_statement_does_not_put_a_task_a_stage_behind(self) -> None:
        self.analyse(
            """
            int main(int argc, char **argv) {
              fill(a, 1); // a
              int seed = argc * 2; // seed
              fill(b, seed); // b
              return 0;
            }"""
        )
        self.assertFalse(self.assert_stages([["seed"], ["a", "b"]])["trivial"])

    def test_no_tasks_leaves_the_loops_as_they_are(self) -> None:
        self.analyse("int main(void) { fill(a, 1); fill(b, 2); }")
        self.assertEqual(len(self.found["task_groups"]), 1)
        without = self.profile(["--no-tasks"])[1]
        self.assertEqual((without["task_groups"], without["loops"]), ([], self.found["loops"]))

    def test_overwriting_what_another_task_reads_needs_renaming(self) -> None:
        self.analyse(
            """
            int main(void) {
              copy(b, a); // first
              copy(c, a); // second
              fill(a, 1); // writer
            }"""
        )
        group = self.assert_stages([["first", "second", "writer"]])
        found = [(entry["variable"], entry["kind"], entry["to"]) for entry in group["renamings"]]
        self.assertEqual(found, [("a", "WAR", 2)])

    def test_what_orders_tasks_besides_data(self) -> None:
        self.write({"other.c": "void elsewhere(void) {}"})
        self.call("gcc", "-c", "other.c")
        self.analyse(
            """
            void elsewhere(void);
            void noisy(int *to) { fill(to, 1); puts("done"); }
            void drop(int *block) { fill(d, 1); free(block); }
            void parse(void) { fill(a, strtol("99999999999999999999", 0, 10) > 0); }
            void check(void) { fill(b, errno); }
            void unknown(void) {
              fill(a, 1); // before
              elsewhere();
              fill(b, 1); // after
            }
            void streams(void) {
              noisy(a); // one
              noisy(b); // two
            }
            void frees(int *block) {
              copy(c, block); // use
              drop(block); // free
            }
            void errors(void) {
              parse(); // sets
              check(); // reads
            }
            void pointer(void) {
              int x = 0, *p = &x;
              *p = churn(1, 999); // through
              fill(a, x); // named
            }
            int main(void) { unknown(); streams(); frees(calloc(N, 4)); errors(); pointer(); }""",
            "other.o",
        )
        self.assertEqual(self.side_by_side(), [])

    def test_tasks_in_a_branch_and_past_checks_and_destructors(self) -> None:
        self.analyse(
            """
            #include <vector>
            int main(int argc, char **) {
              std::vector<int> x(N), y(N);
              if (argc > 0) {
                fill(x.data(), 1); // x
                if (argc > 9) exit(1);
                fill(y.data(), 2); // y
                copy(x.data(), y.data()); // both
              }
              return x[0] < 0;
            }""",
            name="main.cpp",
        )
        self.assertIn(["x", "y"], self.side_by_side())

    def test_a_dependence_in_any_run_of_the_region_counts(self) -> None:
        self.analyse(
            """
            void pair(int *to, int *from) {
              fill(to, 1); // fill
              copy(d, from); // copy
            }
            int main(void) {
              for (int k = 0; k < 9; k++) pair(a, k == 7 ? a : b);
            }"""
        )
        self.assertEqual(self.side_by_side(), [])

    def test_a_region_that_is_abandoned_claims_nothing(self) -> None:
        self.analyse(
            """
            __attribute__((noinline)) void bump(int *cell) { *cell = churn(*cell, 60); }
            void pair(int *x, int *y) {
              bump(x); // x
              bump(y); // y
            }
            int main(void) {
              for (int k = 0; k < N; k++) pair(a, k == N - 1 ? a : b);
            }"""
        )
        self.assertEqual(self.side_by_side(), [])


class Recursion(TaskTest):
    def test_forks_are_found_with_work_span_and_cut_off(self) -> None:
        self.analyse(
            """
            struct node { struct node *left, *right; int value; };
            int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
            void quick(int *v, int n) {
              if (n < 2) return;
              int low = 0, pivot = v[n - 1];
              for (int i = 0; i < n; i++)
                if (v[i] <= pivot) { int t = v[i]; v[i] = v[low]; v[low++] = t; }
              quick(v, low - 1);
              quick(v + low, n - low);
            }
            struct node *grow(int depth) {
              if (!depth) return 0;
              struct node *n = malloc(sizeof *n);
              n->left = grow(depth - 1);
              n->right = grow(depth - 1);
              return n;
            }
            void walk(struct node *n) {
              if (!n) return;
              walk(n->left);
              walk(n->right);
              n->value = churn(1, 50);
            }
            int order;
            void number(struct node *n) {
              if (!n) return;
              number(n->left);
              n->value = order++;
              number(n->right);
            }
            int main(void) {
              for (int i = 0; i < N; i++) a[i] = i * 7919 % N;
              quick(a, N);
              struct node *tree = grow(12);
              walk(tree);
              number(tree);
              return fib(24) < 0;
            }"""
        )
        forks = {g["function"]: g["recursion"] for g in self.found["task_groups"] if g["recursion"]}
        self.assertEqual(set(forks), {"fib", "quick", "grow", "walk"})
        self.assertEqual((forks["fib"]["depth"], forks["walk"]["depth"]), (23, 12))
        for name, least in ("fib", 1000), ("walk", 200), ("quick", 1.5):
            self.assertGreater(forks[name]["work"] / forks[name]["span"], least, name)
            self.assertIn(forks[name]["cut_off_depth"], range(2, 10), name)

    def test_recursion_100000_deep(self) -> None:
        self.analyse(
            """
            void down(int n) {
              if (n == 0) return;
              a[n % N] = churn(n, 2); // own
              down(n - 1); // rest
            }
            int main(void) { down(100000); }"""
        )
        self.assertEqual(self.named("loops", "churn")[0]["invocations"], 100_000)
        self.assertTrue(all(group["trivial"] for group in self.found["task_groups"]))


class Pipelines(TaskTest):
    PROGRAM = """
        int transform(char *text, int state) {
          for (char *at = text; *at != '\\n'; at++) *at = 'a' + churn(*at + state, 300) %% 26;
          return *text;
        }
        int main(void) {
          char line[80];
          int state = 0;
          while (fgets(line, sizeof line, stdin)) { // read
            %s transform(line, state); // transform
            fputs(line, stdout); // write
          }
        }"""

    def stages_with(self, assignment: str, first: str = "") -> list[tuple[str, bool]]:
        self.analyse(self.PROGRAM % assignment, stdin=first + "some words\n" * 200)
        [self.pipeline] = self.named("pipelines", "main")
        return [(self.tags(s["lines"]), s["replicable"]) for s in self.pipeline["stages"]]

    def test_read_transform_write(self) -> None:
        stages = self.stages_with("")
        self.assertEqual(stages, [("read", False), ("transform", True), ("write", False)])
        self.assertEqual(self.pipeline["buffers"], ["line"])
        self.assertGreater(self.pipeline["stages"][1]["share"], 0.99)
        self.assertGreater(self.pipeline["speed_up"], 16)

    def test_a_stage_with_state_cannot_be_replicated(self) -> None:
        stages = self.stages_with("state =")
        self.assertEqual(stages, [("read", False), ("transform", False), ("write", False)])
        self.assertLess(self.pipeline["speed_up"], 1.05)

    def test_a_stage_that_had_work_only_once_is_not_replicable(self) -> None:
        stages = self.stages_with("if (*line == 'f')", first="f" * 70 + "\n")
        self.assertIn(("transform", False), stages)

    def test_feedback_from_the_last_stage_leaves_no_pipeline(self) -> None:
        self.analyse(
            """
            int main(void) {
              int x = 1;
              while (x != 0 && a[0]++ < 50) {
                b[0] = churn(x, 500);
                x = churn(b[0], 500) + 1;
              }
            }"""
        )
        self.assertEqual(self.named("pipelines", "main"), [])


if __name__ == "__main__":
    unittest.main()
