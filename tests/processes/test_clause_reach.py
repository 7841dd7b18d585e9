"""What a clause can stand for, where that takes several files or the pragma's text to check."""

import unittest

from process_test import ProcessTest


class ClauseReach(ProcessTest):
    def test_a_global_that_was_never_announced_gets_no_clause(self) -> None:
        self.write({"foreign.c": "int shared, *alias = &shared;"})
        self.call("gcc", "-c", "foreign.c")
        program = """
            extern int shared, *alias;
            int out[64];
            int main(void) {
              for (int i = 0; i < 64; i++) shared = i, out[i] = *alias; // aliased
            }
        """
        self.build(program, "foreign.o")
        self.run_program()
        self.assert_verdicts(aliased="needs-renaming")

    def test_an_address_that_another_file_keeps_gets_no_clause(self) -> None:
        part = """
            int *held;
            void hold(int *address) { if (*address == 63) held = address; }
            int peek(const int *address) { return *address; }
        """
        self.write({"part.c": part})
        program = """
            extern int *held;
            void hold(int *address);
            int peek(const int *address);
            int out[64];
            int main(void) {
              int kept, lent;
              for (int i = 0; i < 64; i++) kept = i, hold(&kept); // kept
              for (int i = 0; i < 64; i++) lent = i, out[i] = peek(&lent); // lent
              return *held - peek(&lent);
            }
        """
        self.build(program, "part.c")
        self.run_program()
        self.assert_verdicts(kept="needs-renaming", lent="parallel")

    def test_a_maximum_must_compare_as_the_definition_does(self) -> None:
        self.write({"part.c": "int most, largest;"})
        program = """
            extern int most, largest;
            int main(void) {
              for (int i = -9; i < 9; i++) if (i > most) most = i; // signed
              for (int i = -9; i < 9; i++) if ((unsigned)i > (unsigned)largest) largest = i; // cast
            }
        """
        self.build(program, "part.c")
        self.run_program()
        self.assert_verdicts(signed="reduction", cast="sequential")

    def test_one_local_stands_for_one_element_only(self) -> None:
        program = """
            __attribute__((noinline)) static void sum(long *totals) {
              for (int i = 0; i < 64; i++) totals[0] += i, totals[0] += 2;
              for (int i = 0; i < 64; i++) totals[0] += i, totals[1] += 2;
            }
            int main(void) { sum(calloc(2, sizeof(long))); }
        """
        self.build(program)
        self.run_program()
        loops = sorted(self.report()["loops"], key=lambda loop: loop["line"])
        self.assertEqual(
            [loop["suggestion"]["pragma"] for loop in loops],
            ["#pragma omp parallel for reduction(+:totals_local)", "#pragma omp parallel for"],
        )
        self.assertIn("atomic", loops[1]["suggestion"]["rewrites"][0])


if __name__ == "__main__":
    unittest.main()
