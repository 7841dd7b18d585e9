"""An installed dp-hybrid works after it has been moved, with no help from the build tree."""

import os
import shutil
import unittest

from projects import AWKWARD_NAME, INSTRUMENTED, SOURCES, ProjectTest, makefile

BUILD_TREE = os.environ["DP_HYBRID_BUILD_TREE"]


class Installation(ProjectTest):
    def test_the_main_job(self) -> None:
        self.call("cmake", "--install", BUILD_TREE, "--prefix", self.folder / "first")
        prefix = (self.folder / "first").rename(self.folder / AWKWARD_NAME)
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
