"""An installed dp-hybrid works after it has been moved, with no help from the build tree."""

import os
import shutil
import unittest
from pathlib import Path

from projects import AWKWARD_NAME, INSTRUMENTED, SOURCES, ProjectTest, makefile

BUILD_TREE = os.environ["DP_HYBRID_BUILD_TREE"]


class Installation(ProjectTest):
    def test_a_moved_prefix(self) -> None:
        self.call("cmake", "--install", BUILD_TREE, "--prefix", self.folder / "first")
        self.assert_main_job_works((self.folder / "first").rename(self.folder / AWKWARD_NAME))

    def test_the_debian_package(self) -> None:
        self.call("cpack", "--config", f"{BUILD_TREE}/CPackConfig.cmake", "-B", self.folder)
        [package] = self.folder.glob("dp-hybrid_*.deb")
        depends = self.call("dpkg-deb", "--field", package, "Depends").stdout
        for name in "clang-", "libtbb", "libzstd", "libc6":
            self.assertIn(name, depends)
        self.call("dpkg-deb", "--extract", package, "root")
        prefix = self.folder / "root/usr"
        self.assert_main_job_works(prefix)

        manual = self.call("man", "--warnings", "-M", prefix / "share/man", "dp-hybrid")
        self.assertEqual(manual.stderr, "")
        for words in "dp-hybrid merge", "--no-static", "DP_HYBRID_DIR":
            self.assertIn(words, manual.stdout)
        self.assert_completion_works(prefix / "share/bash-completion/completions/dp-hybrid")

    def assert_completion_works(self, script: Path) -> None:
        press_tab = """
            source "$0"; COMP_WORDS=(dp-hybrid "$@"); COMP_CWORD=$#
            _dp_hybrid dp-hybrid "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}"
        """
        for typed, offered in {
            "ru": "run runs",
            "runs re": "remove",
            "run --no-s": "--no-static",
            "runs remove --o": "--old",
            "report --format j": "json",
            "run -- ./prog --": "",
        }.items():
            with self.subTest(typed):
                result = self.call("bash", "-c", press_tab, script, *typed.split())
                self.assertEqual(result.stdout.strip(), offered)

    def assert_main_job_works(self, prefix: Path) -> None:
        self.env["PATH"] = f"{prefix / 'bin'}:{self.env['PATH']}"
        self.enter("project")
        self.write({**SOURCES, "Makefile": makefile(str(shutil.which("gcc")))})

        self.call("dp-hybrid", "build")
        self.assertEqual(self.call("dp-hybrid", "run", "--", "./app").stdout, INSTRUMENTED)
        self.assertIn(f"{prefix}/lib/dp-hybrid/libdp-hybrid-rt", self.call("ldd", "app").stdout)
        self.assertIn("sum.c", (self.folder / ".dp-hybrid/report.html").read_text())
        for wrapper in "dp-hybrid-cc", "dp-hybrid-c++":
            self.assertIn(f"{prefix}/lib", self.call(wrapper, "-###", "-c", "sum.c").stderr)


if __name__ == "__main__":
    unittest.main()
