"""A profiled program that waits for its input, so that a test can act in mid-run."""

import signal
import subprocess

from harness import TOOL
from process_test import ProcessTest

WAITS = """
    long cells[1000];
    int main(void) {
      for (int i = 0; i < 1000; i++) cells[i] = i; // finished
      // More events than a stream holds, so the analyser has started by the end.
      for (long i = 0; i < 200000; i++) cells[i * i % 1000] += i;
      puts("ready");
      fflush(stdout);
      alarm(60);
      getchar();
      long *more = calloc(1000000, sizeof *more);
      for (long i = 0; i < 5000000; i++) more[i * i % 1000000] += i;
      puts("done");
    }
"""


class WaitingProgramTest(ProcessTest):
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
