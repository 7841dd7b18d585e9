"""A focused build profiles a part, and claims nothing that the unprofiled rest could refute."""

import unittest

from process_test import ProcessTest


class FocusTest(ProcessTest):
    def focus_on(self, focus, files, *flags):
        """A part of the focus that is a `// tag` stands for that line. Returns the run."""
        self.write(files)
        lines = {
            line.rpartition("// ")[2]: f"{name}:{number}"
            for name in files
            for number, line in enumerate((self.folder / name).read_text().splitlines(), 1)
        }
        driver = "c++" if "main.cpp" in files else "cc"
        options = [f"--focus={lines.get(part, part)}" for part in focus.split()]
        self.tool("build", *options, "--", driver, *files, *flags, "-lm", "-o", "prog")
        self.call(driver, *files, *flags, "-lm", "-o", "plain")
        run = self.run_program()
        self.assertEqual(run.stdout, self.call("./plain").stdout)
        self.loops = {self.tag(loop): loop for loop in self.report()["loops"]}
        return run

    def assert_loops(self, **expected):
        """All the loops: each one's verdict, and the cause if that is `unknown`."""

        def describe(loop):
            causes = {blocker["cause"] for blocker in loop["blockers"]}
            return " ".join(sorted(causes)) if loop["verdict"] == "unknown" else loop["verdict"]

        self.assertEqual({tag: describe(loop) for tag, loop in self.loops.items()}, expected)

    def test_a_loop_is_profiled_with_its_callees_and_the_rest_is_not(self):
        main = """
            #include <stdio.h>
            void scale(int *to, int *from), accumulate(int *row), warm(void);
            int rows[20][8];
            int main(void) {
              for (int step = 0; step < 3; step++) { // steps
                warm();
                for (int k = 0; k < 900000; k++) rows[k % 7][k & 7] ^= k; // sibling
                for (int i = 0; i < 20; i++) { // chosen
                  accumulate(rows[i]);
                  scale(rows[i], rows[i]);
                }
                scale(rows[1] + 1, rows[1]);
              }
              printf("%d\\n", rows[1][5]);
            }
        """
        library = """
            void scale(int *to, int *from) {
              for (int j = 0; j < 7; j++) to[j] = from[j] / 2; // shared
            }
            void accumulate(int *row) {
              for (int j = 0; j < 8; j++) row[j] += j; // own
            }
            void warm(void) {
              static int cells[64];
              for (unsigned k = 0; k < 900000; k++) cells[k * k & 63]++; // other
            }
        """
        run = self.focus_on("chosen", {"main.c": main, "lib.c": library})
        self.assert_loops(
            chosen="parallel", own="parallel", shared="outside-focus", steps="outside-focus"
        )
        self.assertEqual(self.loops["chosen"]["iterations"], 60)
        self.assertEqual(self.loops["steps"]["dependences"], [])
        report = self.report()
        self.assertLess(report["accesses"]["all"], 10_000)
        self.assertEqual(report["runs"][0]["focus"], "main.c:8")
        self.assertIn("The rest was not profiled", run.stderr)

    def test_no_clause_rests_on_reads_that_went_unseen(self):
        main = """
            #include <stdio.h>
            int global[2], out[9];
            void show(int *cells);
            #define USE(t) { t[0] = i; t[1] = -i; out[i] = t[i & 1]; }
            int main(void) {
              int scratch[2], last[2], lent[2], swept[2], kept[2], found = 0;
              for (int i = 0; i < 9; i++) USE(scratch) // scratch
              for (int i = 0; i < 9; i++) USE(last) // last
              for (int i = 0; i < 9; i++) USE(lent) // lent
              for (int i = 0; i < 9; i++) USE(swept) // swept
              for (int i = 0; i < 9; i++) USE(kept) // kept
              for (int i = 0; i < 9; i++) USE(global) // global
              for (int i = 0; i < 9; i++) if (out[i] < 0) found = i; // found
              static int *pointer;
              pointer = kept;
              show(lent);
              for (int i = 0; i < 2; i++) printf("%d %d %d\\n", swept[i], pointer[i], found);
              printf("%d\\n", last[1]);
            }
            void show(int *cells) { printf("%d %d\\n", cells[0], global[1]); }
        """
        unseen = dict.fromkeys("lent swept kept global found".split(), "unseen-readers")
        self.focus_on(" ".join(["scratch", "last", *unseen]), {"main.c": main})
        self.assert_loops(scratch="parallel", last="parallel", **unseen)
        self.assertEqual([self.loops[name]["private"] for name in unseen], [[]] * len(unseen))
        for name, clause in (("scratch", ["private"]), ("last", ["lastprivate", "firstprivate"])):
            self.assertEqual([each["clause"] for each in self.loops[name]["private"]], clause)

    def test_blocks_are_followed_outside_the_focus(self):
        main = """
            #include <stdlib.h>
            char *block, *blocks[4], out[4];
            void first(void) { block = malloc(16); }
            void grow(void) {
              block = realloc(block, 4000);
              block[3000] = 1;
              for (int i = 0; i < 4; i++) blocks[i] = calloc(1, 8);
            }
            void second(void) {
              for (int i = 0; i < 4; i++) { // frees
                if (i == 0) out[i] = block[3000];
                if (i == 3) free(block);
              }
              for (int i = 0; i < 4; i++) free(blocks[i]); // each
            }
            int main(void) { first(); grow(); second(); }
        """
        self.focus_on("first second", {"main.c": main})
        self.assert_loops(frees="needs-renaming", each="parallel")

    def test_errno_that_is_read_outside(self):
        main = """
            #include <errno.h>
            #include <math.h>
            #include <stdio.h>
            double cells[9];
            void roots(void) {
              for (int i = 0; i < 9; i++) cells[i] = sqrt(i); // roots
            }
            int main(void) { int before = errno; roots(); READ; }
        """
        reads = {"": "parallel", "before = errno": "thread-local", 'perror("")': "thread-local"}
        for number, (read, expected) in enumerate(reads.items()):
            self.enter(str(number))
            self.focus_on("roots", {"main.c": main.replace("READ", read)})
            self.assert_loops(roots=expected)

    def test_threads_outside_the_focus_count(self):
        main = """
            #include <pthread.h>
            volatile int level; int cells[9];
            void *other(void *unused) { level = 1; return unused; }
            void work(void) {
              for (int i = 0; i < 9; i++) cells[i] = level; // polls
            }
            int main(void) {
              pthread_t thread;
              pthread_create(&thread, 0, other, 0);
              work();
              pthread_join(thread, 0);
            }
        """
        self.focus_on("work", {"main.c": main}, "-pthread")
        self.assert_loops(polls="synchronises")

    def test_a_focus_that_runs_the_unprofiled_loops_of_another(self):
        main = """
            int total, cells[9];
            void inner(int n) {
              for (int j = 0; j < 3; j++) total = total * 3 + n; // hidden
              for (int j = 0; j < 2; j++) if (n < 0) cells[j] = 1; // inner
            }
            int main(void) {
              for (int i = 0; i < 4; i++) inner(i); // outer
            }
        """
        self.focus_on("outer inner", {"main.c": main})
        self.assert_loops(outer="outside-focus", inner="parallel")

    def test_functions_that_have_no_copy(self):
        main = """
            #include <stdarg.h>
            #include <stdio.h>
            struct Big { long cells[9]; } big = {{1, 2, 3}};
            long total;
            long add(struct Big by) { puts(""); return total = total * 2 + by.cells[2]; }
            void each(int count, ...) {
              for (int i = 0; i < count; i++) add(big); // each
            }
            void jump(int to) {
              static void *labels[] = {&&a, &&b};
              goto *labels[to];
              a: each(2, 1.5);
              b: add(big);
            }
            void chosen(void) {
              for (int i = 0; i < 3; i++) jump(i & 1); // through
            }
            int main(void) { jump(0); chosen(); printf("%ld\\n", total); }
        """
        self.focus_on("chosen", {"main.c": main})
        self.assert_loops(through="sequential", each="sequential")
        self.assertIn("total", [each["variable"] for each in self.loops["through"]["dependences"]])

    def test_an_interpreter_that_jumps_through_a_table(self):
        main = """
            #include <stdio.h>
            long cells[4], left;
            void interpret(int at) {
              static const void *const labels[] = {&&add, &&stop};
              add: cells[at]++; // again
              goto *labels[--left < 0];
              stop: left = 1;
            }
            void chosen(void) {
              for (int i = 0; i < 4; i++) interpret(i); // through
            }
            int main(void) { left = 100000; interpret(0); chosen(); printf("%ld\\n", cells[0]); }
        """
        self.focus_on("chosen", {"main.c": main})
        self.assert_loops(through="sequential", again="sequential")
        self.assertLess(self.report()["accesses"]["all"], 1000)

    def test_templates_callbacks_and_exceptions(self):
        main = """
            #include <cstdio>
            #include <vector>
            template <typename T> void shift(std::vector<T>& v, int by) {
              for (int i = 0; i < 8; i++) v[i + by] = v[i]; // instances
            }
            struct Base { virtual void step(int fail) = 0; };
            template <typename T> struct Grid : Base {
              std::vector<T> cells = std::vector<T>(9);
              void step(int fail) override {
                for (int i = 0; i < 9; i++) cells[i] += i; // step
                shift(cells, 0);
                if (fail) throw 1;
              }
            };
            int main() {
              Grid<int> grid;
              Base& base = grid;
              std::vector<float> other(9);
              try { base.step(1); } catch (int) { shift(other, 1); }
              base.step(0);
              std::printf("%d\\n", grid.cells[8]);
            }
        """
        self.focus_on("Grid::step", {"main.cpp": main})
        self.assert_loops(step="parallel", instances="outside-focus")

    def test_a_focus_that_names_nothing(self):
        self.write({"main.c": "int main(void) {}"})
        for wrong in ("main.c", "main.c:x", ","):
            self.assertIn("FILE:LINE", self.tool("build", "--focus", wrong, status=2).stderr)
        self.tool("build", "--focus", "main.c:7")
        self.assertIn("the focus names main.c:7", self.run_program(status=125).stderr)
        self.tool("build", "--focus", "mian", "--focus", "main")
        self.assertIn("warning: the focus names mian,", self.run_program().stderr)

    def test_objects_of_another_focus_are_refused(self):
        self.write({"main.c": "void f(void); int main(void) { f(); }", "f.c": "void f(void) {}"})
        self.tool("cc", "-c", "main.c")
        self.env["DP_HYBRID_FOCUS"] = "f"
        self.compile("f.c", "main.o")
        self.assertIn("main.c was not compiled with", self.run_program(status=125).stderr)


if __name__ == "__main__":
    unittest.main()
