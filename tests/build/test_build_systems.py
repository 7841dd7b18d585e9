"""`dp-hybrid build` with the build systems that it runs outside the user's tree."""

import json
import unittest

from projects import AWKWARD_NAME, INSTRUMENTED, ORDINARY, SOURCES, ProjectTest, makefile

CMAKE = """
    cmake_minimum_required(VERSION 3.20)
    project(app C)
    add_library(sum SHARED sum.c)
    add_executable(app main.c)
    target_link_libraries(app sum)
    set_target_properties(app PROPERTIES RUNTIME_OUTPUT_DIRECTORY bin)
"""
MESON = """
    project('app', 'c', default_options: ['werror=true', 'b_lto=true'])
    executable('app', 'main.c', link_with: static_library('sum', 'sum.c'))
"""
AUTOTOOLS = {
    "configure.ac": """
        AC_INIT([app], [1])
        AM_INIT_AUTOMAKE([foreign])
        AC_PROG_CC
        LT_INIT([disable-static])
        AC_CONFIG_FILES([Makefile])
        AC_OUTPUT
    """,
    "Makefile.am": """
        lib_LTLIBRARIES = libsum.la
        libsum_la_SOURCES = sum.c
        bin_PROGRAMS = app
        app_SOURCES = main.c
        app_LDADD = libsum.la
    """,
}


class BuildSystems(ProjectTest):
    def assert_builds_aside(self, program: str) -> None:
        before = self.snapshot()
        self.assert_next_step_works(self.tool("build"), program)
        self.assertEqual(self.snapshot(), before)

    def test_cmake_is_preferred_to_make_and_builds_incrementally(self) -> None:
        self.enter(AWKWARD_NAME.replace(",", ""))  # CMake's own rpath cannot hold a comma.
        self.write({**SOURCES, "CMakeLists.txt": CMAKE, "Makefile": makefile()})
        self.call("make")
        self.assert_builds_aside("./bin/app")
        self.assertNotIn("Building C object", self.tool("build").stdout)
        self.assertEqual(self.tool("run", "--", "./app").stdout, INSTRUMENTED)

        self.write({"sum.c": SOURCES["sum.c"].replace("i * i", "i")})
        self.tool("build", "--", "make")
        self.assertEqual(self.tool("run", "--", "./app").stdout, "45 instrumented\n")

    def test_a_cmake_folder_that_the_user_configured(self) -> None:
        self.write({**SOURCES, "CMakeLists.txt": CMAKE})
        build = ["cmake", "--build", "out"]
        self.call("cmake", "-B", "out", "-G", "Ninja")
        self.call(*build)
        self.assert_next_step_works(self.tool("build", "--", *build), "./out/bin/app")
        self.call(*build)
        self.assertEqual(self.call("out/bin/app").stdout, ORDINARY)

    def test_a_program_beneath_ctest(self) -> None:
        tests = "enable_testing()\nadd_test(NAME app COMMAND app)\n"
        self.write({**SOURCES, "CMakeLists.txt": CMAKE + tests})
        self.tool("build")
        self.tool("run", "--", "ctest", "--test-dir", ".dp-hybrid/build")
        self.assert_sum_was_profiled()

    def test_meson(self) -> None:
        self.enter(AWKWARD_NAME)
        self.write({**SOURCES, "meson.build": MESON})
        self.assert_builds_aside("./app")
        self.tool("build")

    def test_autotools_with_libtool(self) -> None:
        self.write({**SOURCES, **AUTOTOOLS})
        self.assertIn("autoreconf -i", self.tool("build", status=2).stderr)
        self.call("autoreconf", "-i")
        self.assert_builds_aside("./app")

    def test_compilation_database(self) -> None:
        self.enter(AWKWARD_NAME)
        check = '\n_Static_assert(sizeof NAME == 4, "the flags of this entry apply");'
        self.write({**SOURCES, "sum.c": SOURCES["sum.c"] + check, "unlisted.c": "not C"})
        entries = [
            {"file": "main.c", "arguments": ["cc", "-MD", "-MF", "main.d", "-c", "main.c"]},
            {"file": "sum.c", "command": 'ccache gcc "-DNAME=\\"a b\\"" -o sum.o -c sum.c'},
        ]
        database = [{**entry, "directory": str(self.folder)} for entry in entries]
        self.write({"compile_commands.json": json.dumps(database)})
        before = self.snapshot()
        self.assert_next_step_works(self.tool("build"), "./prog")
        self.assertEqual(self.snapshot().keys() - before.keys(), {self.folder / "prog"})

    def test_a_damaged_compilation_database_is_named(self) -> None:
        self.write({"compile_commands.json": '[{"file": "main.c"}]'})
        self.assertIn("not a compilation database", self.tool("build", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
