"""`dp-hybrid build` in the user's own tree: with Make, or with the user's command."""

import os
import shutil
import signal
import subprocess
import unittest

from harness import TOOL
from projects import AWKWARD_NAME, INSTRUMENTED, ORDINARY, SOURCES, ProjectTest, makefile

# As in Debian's bzip2: no rpath, and objects with an extension of their own.
SHARED_MAKEFILE = """
app: main.o libsum.so ; gcc -o $@ main.o -L. -lsum
libsum.so: sum.sho ; gcc -shared -o $@ $^
sum.sho: sum.c ; gcc -fPIC -c -o $@ $^
"""


class Make(ProjectTest):
    def setUp(self) -> None:
        super().setUp()
        self.enter(AWKWARD_NAME)
        self.write({**SOURCES, "Makefile": makefile()})

    def assert_plain_make_is_ordinary(self) -> None:
        self.call("make")
        self.assertEqual(self.call("./app").stdout, ORDINARY)

    def test_a_built_tree_is_instrumented_and_then_ordinary_again(self) -> None:
        self.assert_plain_make_is_ordinary()
        self.assert_next_step_works(self.tool("build"), "./app")
        self.assert_plain_make_is_ordinary()

    def test_the_program_loads_its_own_instrumented_library(self) -> None:
        self.write({"Makefile": SHARED_MAKEFILE})
        self.call("make")
        self.assert_next_step_works(self.tool("build"), "./app")
        self.env["LD_LIBRARY_PATH"] = "."
        self.assert_plain_make_is_ordinary()

    def test_any_way_to_name_the_compiler(self) -> None:
        machine = self.call("gcc", "-dumpmachine").stdout.strip()
        version = self.call("gcc", "-dumpversion").stdout.strip()
        absolute = shutil.which("gcc")
        self.env["CCACHE_DIR"] = str(self.folder.parent / "cache")
        for compiler in "cc", "clang", f"{machine}-gcc-{version}", absolute, f"ccache {absolute}":
            with self.subTest(compiler):
                self.write({"Makefile": makefile(f"{compiler} -std=c99")})
                self.tool("build")
                self.assertEqual(self.call("./app").stdout, INSTRUMENTED)
        self.assert_plain_make_is_ordinary()

    def test_files_that_the_build_does_not_write_are_untouched(self) -> None:
        self.call("gcc", "main.c", "sum.c", "-o", "prebuilt")
        before = self.snapshot()
        self.tool("build")
        self.assertLessEqual(before.items(), self.snapshot().items())

    def test_outputs_outside_the_folder_become_ordinary_again(self) -> None:
        self.enter("elsewhere")
        self.assert_next_step_works(
            self.tool("build", "--", "make", "-j2", "-C", ".."), str(self.folder.parent / "app")
        )
        self.folder = self.folder.parent
        self.assert_plain_make_is_ordinary()

    def test_the_command_gets_its_words_unchanged(self) -> None:
        words = ["[a,b]", "", "--", "--help", "run"]
        script = 'printf "%s|" "$@"; echo; make'
        built = self.tool("build", "--", "sh", "-c", script, "sh", *words)
        self.assertEqual(built.stdout.splitlines()[0].split("|")[:-1], words)

    def test_a_recorded_shim_is_the_ordinary_compiler_afterwards(self) -> None:
        self.tool("build", "--", "sh", "-c", "command -v gcc > found && make")
        recorded = (self.folder / "found").read_text().strip()
        self.assertIn(".dp-hybrid", recorded)
        self.call(recorded, "main.c", "sum.c")
        self.assertEqual(self.call("./a.out").stdout, ORDINARY)

    def test_a_failed_compile_fails_the_build_and_leaves_no_trap(self) -> None:
        self.write({"sum.c": "not C"})
        self.assertIn("`make` failed", self.tool("build", status=2).stderr)
        self.write({"sum.c": SOURCES["sum.c"]})
        self.assert_plain_make_is_ordinary()

    def test_an_interrupted_build_leaves_no_trap(self) -> None:
        command = [str(TOOL), "build", "--", "sh", "-c", "make >&2; echo built; exec sleep 60"]
        with subprocess.Popen(
            command,
            cwd=self.folder,
            env=self.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as build:
            build.stdout.readline()
            os.killpg(build.pid, signal.SIGINT)
            self.assertEqual(build.wait(30), 2)
        self.assert_plain_make_is_ordinary()

    def test_a_build_that_compiles_nothing_says_what_to_do(self) -> None:
        self.tool("build")
        self.assertIn("CC=dp-hybrid-cc", self.tool("build", "--", "true", status=2).stderr)
        built = self.tool("build", "--", "make", "CC=dp-hybrid-cc")
        self.assert_next_step_works(built, "./app")

    def test_a_missing_command_is_named(self) -> None:
        failed = self.tool("build", "--", "no-such-make", status=2)
        self.assertIn("error: cannot run no-such-make", failed.stderr)


if __name__ == "__main__":
    unittest.main()
