"""However a program ends, its profile so far is kept, and an unfinished loop is not parallel."""

import re
import resource
import signal
import subprocess
import unittest
from pathlib import Path

from harness import TOOL
from process_test import ProcessTest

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

WAITS = """
    long cells[1000];
    int main(void) {
      for (int i = 0; i < 1000; i++) cells[i] = i; // finished
      puts("ready");
      fflush(stdout);
      alarm(60);
      getchar();
      for (long i = 0; i < 5000000; i++) cells[i * i % 1000] += i;
      puts("done");
    }
"""


class Endings(ProcessTest):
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

    def start_waiting(self) -> subprocess.Popen[str]:
        self.build(WAITS)
        run = subprocess.Popen(
            [TOOL, "run", "--", "./prog"],
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            # A shell starts its background jobs with SIGINT ignored.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.enterContext(run)
        assert run.stdout
        self.assertEqual(run.stdout.readline(), "ready\n")
        return run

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

    def check_limit(self, limit: int, value: int, error: str) -> None:
        """Puts the limit on the analyser alone, after it has started."""
        self.build(WAITS)
        self.run_program(stdin="\n")
        earlier = {path: path.read_bytes() for path in self.folder.glob(".dp-hybrid/**/*.*")}
        run = self.start_waiting()
        resource.prlimit(run.pid, limit, (value, value))
        output, errors = run.communicate("\n")
        self.assertEqual((output, run.returncode), ("done\n", 125), errors)
        self.assertRegex(errors, error)
        now = {path: path.read_bytes() for path in self.folder.glob(".dp-hybrid/**/*.*")}
        self.assertEqual(now, earlier)

    def test_no_room_on_the_disk(self) -> None:
        self.check_limit(resource.RLIMIT_FSIZE, 100, r"cannot write .*\.run: File too large")

    def test_no_memory_left(self) -> None:
        self.check_limit(resource.RLIMIT_AS, 1 << 20, "out of memory")

    def test_limits_that_leave_no_room_to_start(self) -> None:
        self.build(WAITS)
        for limit in "-v 500000", "-f 1000":
            with self.subTest(limit):
                script = f'ulimit {limit}; exec "$0" run -- ./prog'
                self.assertIn("ulimit", self.call("sh", "-c", script, TOOL, status=125).stderr)

    def test_a_process_with_no_room_for_its_events(self) -> None:
        self.build(ENDS)
        self.tool("run", "--", "sh", "-c", "./prog _exit; ulimit -v 500000; ./prog _exit", status=3)
        self.assertEqual(self.completeness(), [False])


if __name__ == "__main__":
    unittest.main()
