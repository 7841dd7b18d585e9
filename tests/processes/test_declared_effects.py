"""A `dp-hybrid.effects` file says what the functions of a foreign library or an allocator do."""

import unittest

from process_test import ProcessTest

FOREIGN = """
    static char arena[1 << 16];
    static int used;
    void *pool_get(int bytes) { return arena + (used += bytes) - bytes; }
    void pool_put(void *block) { used = (char *)block - arena; }
    void scale(double *to, const double *from, int n) { while (n--) to[n] = 2 * from[n]; }
    int ticket(void) { return used++; }
"""

MAIN = """
    void *pool_get(int), pool_put(void *), scale(double *, const double *, int);
    int ticket(void);
    double rows[51][4];
    int main(void) {
      for (int i = 0; i < 50; i++) scale(rows[i], rows[50], 4); // apart
      for (int i = 0; i < 50; i++) scale(rows[i + 1], rows[i], 4); // chained
      for (int i = 0; i < 50; i++) { // pooled
        double *own = pool_get(8);
        *own = i;
        rows[i][0] = *own;
        pool_put(own);
      }
      for (int i = 0; i < 50; i++) rows[i][1] = ticket(); // stateful
    }
"""

EFFECTS = """\
# Our libraries
scale: read(a1, a2 * 8);
  write(a0, a2 * 8)
pool_get: allocate(result, a0)
pool_put: free(a0)
ticket*: state(tickets)
"""

FAULTS = {
    "scale pure": "found `pure`",
    "scale": "expected `:` and effects after `scale`",
    ": pure": "expected a function's name",
    "scale: reads(a0, 8)": "an effect such as read.*found `reads",
    "scale: read(a0)": "a number of bytes",
    "scale: read(to, 8)": "a pointer such as `a0`.*found `to",
    "scale: read(a0, n)": "a number of bytes.*found `n",
    "scale: read(a0, 8": "expected `\\)`, found the end of the line",
    "scale: read(a0, 8) write(a0, 8)": "`;` between effects",
    "ticket: pure": "`ticket` has an entry already",
}


class DeclaredEffects(ProcessTest):
    def setUp(self) -> None:
        super().setUp()
        self.effects = self.folder / "dp-hybrid.effects"
        self.enter("src")
        self.write({"foreign.c": FOREIGN})
        self.call("gcc", "-c", "foreign.c")

    def check(self, *parts: str, program: str = MAIN) -> None:
        self.build(program, *parts)
        self.run_program()
        self.assert_verdicts(
            apart="parallel", chained="sequential", pooled="parallel", stateful="sequential"
        )

    def test_a_file_from_windows_in_a_folder_above(self) -> None:
        self.effects.write_text(EFFECTS, encoding="utf-8-sig", newline="\r\n")
        self.check("foreign.o")

    def test_the_nearest_file_wins(self) -> None:
        self.effects.write_text(EFFECTS.replace("state(tickets)", "pure"))
        self.write({"dp-hybrid.effects": "ticket*: state(tickets)"})
        self.check("foreign.o")

    def test_an_allocator_with_a_body(self) -> None:
        self.effects.write_text(EFFECTS)
        self.check(program=FOREIGN + MAIN)

    def test_cxx_names_and_structs_by_value(self) -> None:
        header = "namespace geo { struct Box { long side[4]; }; Box grow(Box, const long *); }\n"
        main = """
            geo::Box boxes[51];
            long steps[51];
            int main() {
              for (int i = 0; i < 50; i++) boxes[i] = geo::grow(boxes[i], steps); // apart
              for (int i = 0; i < 50; i++) boxes[i + 1] = geo::grow(boxes[i], steps); // boxes
              for (int i = 0; i < 50; i++) steps[i + 1] = geo::grow({}, steps + i).side[0]; // steps
            }
        """
        body = "geo::Box geo::grow(Box box, const long *by) { box.side[0] += *by; return box; }"
        self.write({"geo.cpp": header + body, "main.cpp": header + main})
        self.effects.write_text("geo::grow: read(a1, 8)")
        self.call("g++", "-c", "geo.cpp")
        self.compile("main.cpp", "geo.o")
        self.run_program()
        self.assert_verdicts(apart="parallel", boxes="sequential", steps="sequential")

    def test_effects_that_do_not_fit_are_ignored_with_a_warning(self) -> None:
        self.effects.write_text("scale: read(a3, 8)")
        self.write({"main.c": MAIN})
        errors = self.tool("cc", "main.c", "foreign.o", "-o", "prog").stderr
        self.assertRegex(errors, "warning: .*dp-hybrid.effects:1: .*do not fit.* scale")
        self.run_program()
        self.assert_verdicts(apart="unknown")

    def test_a_bad_line_fails_the_compilation(self) -> None:
        self.write({"main.c": MAIN})
        for line, cause in FAULTS.items():
            with self.subTest(line):
                self.effects.write_text(f"ticket: pure\n\n{line}\n")
                errors = self.tool("cc", "-c", "main.c", status=1).stderr
                self.assertRegex(errors, f"error: {self.effects}:3: .*{cause}")


if __name__ == "__main__":
    unittest.main()
