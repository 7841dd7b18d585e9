"""Help and usage errors."""

import re
import unittest

from harness import ToolTest


class CommandLine(ToolTest):
    def test_every_help_has_an_example_of_its_own(self) -> None:
        overview = self.tool("--help").stdout
        listing = overview.partition("Subcommands:\n")[2].partition("\n\n")[0]
        commands = re.findall(r"^  (\S+)", listing, re.MULTILINE)
        self.assertLessEqual({"build", "run", "report", "cc", "c++"}, set(commands))
        for command in commands:
            with self.subTest(command):
                examples = self.tool(command, "--help").stdout.partition("Example")[2]
                self.assertIn(f"dp-hybrid {command}", examples)

    def test_version(self) -> None:
        self.assertRegex(self.tool("--version").stdout, r"^dp-hybrid \d+\.\d+\.\d+\n$")

    def test_no_command_prints_the_help_and_fails(self) -> None:
        self.assertIn("Subcommands", self.tool(status=2).stderr)

    def test_usage_errors(self) -> None:
        for arguments, status in (["biuld"], 2), (["build", "--x"], 2), (["run", "--x"], 125):
            with self.subTest(arguments):
                self.assertRegex(self.tool(*arguments, status=status).stderr, "^dp-hybrid: error: ")


if __name__ == "__main__":
    unittest.main()
