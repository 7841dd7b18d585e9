"""What the tests of `patch` and `verify` share."""

import subprocess
from collections.abc import Sequence
from pathlib import Path

from harness import TOOL, ToolTest


class PatchTest(ToolTest):
    def profile_source(self, source: str, *flags: str, arguments: Sequence[str] = ()) -> str:
        """Builds and profiles ./prog, and gives what it prints."""
        self.compile(source, *flags)
        return self.tool("run", "--no-report", "--", "./prog", *arguments).stdout

    def patch(self, *arguments: str) -> tuple[bytes, str]:
        """The diff, byte for byte, and the notes. The status may be that of a refusal."""
        done = subprocess.run(
            [TOOL, "patch", "--cores", "2", *arguments],
            cwd=self.folder,
            env=self.env,
            capture_output=True,
        )
        notes = done.stderr.decode(errors="replace")
        self.assertEqual(done.returncode, int(bool(arguments) and "left alone" in notes), notes)
        return done.stdout, notes

    def apply(self, diff: bytes) -> None:
        subprocess.run(["patch", "-p1", "-s", "-F0"], cwd=self.folder, input=diff, check=True)

    def compilers(self, source: str) -> list[list[str]]:
        """GCC, and the Clang that dp-hybrid uses."""
        version = self.tool("cc", "--version").stdout
        clang = str(Path(version.partition("InstalledDir: ")[2].splitlines()[0]) / "clang")
        return [["gcc"], [clang]] if source.endswith(".c") else [["g++"], [clang + "++"]]

    def assert_prints(self, expected: str, source: str, *flags: str, arguments=()) -> None:
        """With either compiler, on four threads."""
        self.env |= {"OMP_NUM_THREADS": "4", "OMP_WAIT_POLICY": "passive"}
        for compiler in self.compilers(source):
            self.call(*compiler, "-fopenmp", *flags, source, "-lm", "-o", "patched")
            self.assertEqual(self.call("./patched", *arguments).stdout, expected, compiler)
