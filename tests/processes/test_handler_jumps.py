"""A jump out of a signal handler comes back to the stream that was interrupted."""

import unittest

from process_test import ProcessTest


class HandlerJumpTest(ProcessTest):
    def test_more_jumps_than_there_are_streams(self):
        self.build(
            """
            #include <setjmp.h>
            sigjmp_buf back;
            int cells[9], *volatile nowhere;
            void leave(int number) { siglongjmp(back, number); }
            void pass_on(int number) { raise(SIGUSR2); }
            void probe(int nested) {
              if (sigsetjmp(back, 1)) return;
              for (int i = 0; i < 9; i++) // left
                if (i == 5) nested ? raise(SIGUSR1) : (*nowhere = 1);
            }
            int main(void) {
              signal(SIGSEGV, leave), signal(SIGUSR1, pass_on), signal(SIGUSR2, leave);
              for (int i = 0; i < 300; i++) probe(i % 2); // around
              for (int i = 0; i < 9; i++) cells[i] = i; // after
            }
            """
        )
        self.run_program()
        self.assertEqual(self.completeness(), [True])
        self.assert_verdicts(left="sequential", after="parallel")
        counts = {self.tag(loop): loop["invocations"] for loop in self.report()["loops"]}
        self.assertEqual(counts, {"left": 300, "around": 1, "after": 1})


if __name__ == "__main__":
    unittest.main()
