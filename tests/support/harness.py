"""Builds, profiles and reports on programs in a temporary folder, as a user would.

$DP_HYBRID names the executable under test; add_python_test in python_test.cmake sets it.
"""

import json
import os
import shlex
import shutil
import subprocess
import tempfile
import textwrap
import unittest
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

TOOL = Path(os.environ["DP_HYBRID"]).absolute()

Json = dict[str, Any]
Result = subprocess.CompletedProcess[str]

# Settings of the caller's that would change what a build does.
_HIDDEN = {"CC", "CXX", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "LDLIBS", "MAKEFLAGS"}


class ToolTest(unittest.TestCase):
    """Gives each test an empty folder, in which its commands run."""

    maxDiff = None

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.env = {
            name: value
            for name, value in os.environ.items()
            if name not in _HIDDEN and not name.startswith("DP_HYBRID")
        }

    def enter(self, name: str) -> None:
        """Moves on to a subfolder."""
        self.folder /= name
        self.folder.mkdir(parents=True, exist_ok=True)

    def write(self, files: Mapping[str, str]) -> None:
        """Creates files from indented text. Those that start with #! can be run."""
        for name, text in files.items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(textwrap.dedent(text).lstrip("\n"))
            if text.lstrip().startswith("#!"):
                path.chmod(0o755)

    def call(self, *command: str | Path, status: int = 0, stdin: str = "") -> Result:
        """Runs a command, and fails the test unless it ends with this status."""
        words = [str(word) for word in command]
        result = subprocess.run(
            words,
            cwd=self.folder,
            env=self.env,
            input=stdin,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=300,
        )
        output = f"`{shlex.join(words)}` printed:\n{result.stdout[-2000:]}{result.stderr[-4000:]}"
        self.assertEqual(result.returncode, status, output)
        return result

    def tool(self, *arguments: str | Path, status: int = 0, stdin: str = "") -> Result:
        return self.call(TOOL, *arguments, status=status, stdin=stdin)

    def compile(self, source: str, *flags: str) -> None:
        """Builds an instrumented ./prog."""
        self.tool("cc" if source.endswith(".c") else "c++", source, *flags, "-lm", "-o", "prog")

    def plain_output(self, source: str, *flags: str) -> str:
        """What the program prints when GCC builds it."""
        self.call("gcc" if source.endswith(".c") else "g++", source, *flags, "-lm", "-o", "plain")
        return self.call("./plain").stdout

    def report(self) -> Json:
        return dict(json.loads(self.tool("report", "--format", "json").stdout))

    def profile(self, options: Sequence[str] = ()) -> tuple[str, Json]:
        """The output and the report of one run of ./prog, with no earlier run mixed in."""
        shutil.rmtree(self.folder / ".dp-hybrid", ignore_errors=True)
        return self.tool("run", *options, "--", "./prog").stdout, self.report()
