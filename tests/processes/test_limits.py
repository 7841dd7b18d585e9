"""A full disk or a limit on memory gives a clear error, and harms no earlier run."""

import resource
import unittest

from harness import TOOL
from waiting_program import WAITS, WaitingProgramTest


class Limits(WaitingProgramTest):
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
        self.build(WAITS)
        self.tool("run", "--", "sh", "-c", "./prog; ulimit -v 500000; ./prog")
        self.assertEqual(self.completeness(), [False])


if __name__ == "__main__":
    unittest.main()
