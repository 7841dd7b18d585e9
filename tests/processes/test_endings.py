"""However a program ends, its profile so far is kept, and an unfinished loop is not parallel."""

import re
import signal
import unittest
from pathlib import Path

from waiting_program import WaitingProgramTest

# The loop `unfinished` has no dependence up to the point where the program ends.
ENDS = """
    int cells[100], *targets[100];
    void leave(int number) { _exit(number); }
    int main(int argc, char **argv) {
      for (int i = 0; i < 100; i++) targets[i] = i == 50 ? NULL : &cells[i]; // finished
      if (strcmp(argv[1], "handled") == 0) signal(SIGSEGV, leave);
      for (int i = 0; i < 100; i++) { // unfinished
        if (i == 40 && strcmp(argv[1], "_exit") == 0) _exit(3);
        if (i == 40 && strcmp(argv[1], "kill") == 0) raise(SIGKILL);
        *targets[i] = argc;
      }
    }
"""


class Endings(WaitingProgramTest):
    def check(self, how: str, status: int, complete: bool, unfinished: str) -> None:
        self.build(ENDS)
        self.run_program(how, status=status)
        self.assertEqual(self.completeness(), [complete])
        self.assert_verdicts(finished="parallel", unfinished=unfinished)

    def test_immediate_exit(self) -> None:
        self.check("_exit", 3, complete=True, unfinished="sequential")

    def test_crash(self) -> None:
        self.check("crash", 128 + signal.SIGSEGV, complete=False, unfinished="unknown")

    def test_exit_from_a_crash_handler(self) -> None:
        self.check("handled", signal.SIGSEGV, complete=True, unfinished="unknown")

    def test_kill(self) -> None:
        self.check("kill", 128 + signal.SIGKILL, complete=False, unfinished="unknown")

    def test_interrupt(self) -> None:
        run = self.start_waiting()
        run.send_signal(signal.SIGINT)
        self.assertEqual(run.wait(), 128 + signal.SIGINT)
        self.assertEqual(self.completeness(), [False])
        self.assert_verdicts(finished="parallel")

    def test_the_program_outlives_a_killed_analyser(self) -> None:
        run = self.start_waiting()
        # Memory without a name is freed with the last process that maps it.
        maps = Path(f"/proc/{run.pid}/maps").read_text()
        shared = re.findall(r" rw-s (?:\S+ +){3}(.*)", maps)
        self.assertRegex("\n".join(shared), r"\A/memfd:\S+ \(deleted\)\Z")
        run.kill()
        # This reads to the end of the output before it reaps the analyser.
        self.assertEqual(run.communicate("\n")[0], "done\n")


if __name__ == "__main__":
    unittest.main()
