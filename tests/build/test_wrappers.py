"""`dp-hybrid cc` and `c++` stand in for GCC."""

import unittest

from harness import TOOL
from projects import INSTRUMENTED, SOURCES, ProjectTest


class Wrappers(ProjectTest):
    def setUp(self) -> None:
        super().setUp()
        self.write(SOURCES)

    def quietly(self, *arguments: str, stdin: str = "") -> str:
        result = self.tool("cc", *arguments, stdin=stdin)
        self.assertEqual(result.stderr, "")
        return result.stdout

    def assert_prog_is_profiled(self) -> None:
        self.assertEqual(self.profile()[0], INSTRUMENTED)
        self.assert_sum_was_profiled()

    def test_separate_compilation_under_the_installed_name(self) -> None:
        wrapper = TOOL.with_name("dp-hybrid-cc")
        self.call(wrapper, "-c", "main.c", "sum.c")
        self.call(wrapper, "-Wl,--as-needed", "main.o", "sum.o", "-oprog")
        self.assertEqual(self.call("./prog").stdout, INSTRUMENTED)
        self.assert_prog_is_profiled()

    def test_cxx_links_its_standard_library(self) -> None:
        self.write({"a.cpp": '#include <iostream>\nint main() { std::cout << "hello"; }'})
        self.call(TOOL.with_name("dp-hybrid-c++"), "a.cpp")
        self.assertEqual(self.call("./a.out").stdout, "hello")

    def test_settings_that_would_blind_the_analysis_are_replaced(self) -> None:
        self.quietly(
            *("-O0", "-g0", "-gline-tables-only", "-gno-column-info", "-gsplit-dwarf", "-flto"),
            *(f"-ffile-prefix-map={self.folder}=/x", f"-fdebug-prefix-map={self.folder}=/x"),
            *("-fdebug-compilation-dir", "/x", "-fsanitize=address", "--coverage"),
            *("-c", str(self.folder / "sum.c")),
        )
        self.assertEqual((self.folder / "sum.o").read_bytes()[:4], b"\x7fELF")
        self.assertEqual(list(self.folder.glob("*.dwo")), [])
        self.assertIn(str(self.folder), self.call("readelf", "-p", ".debug_str", "sum.o").stdout)
        self.quietly("-s", "main.c", "sum.o", "-o", "prog")
        self.assert_prog_is_profiled()

    def test_the_program_keeps_its_mapped_file_name(self) -> None:
        self.write({"name.c": "__FILE__"})
        flag = f"-ffile-prefix-map={self.folder}=/x"
        self.assertIn('"/x/name.c"', self.quietly("-E", flag, str(self.folder / "name.c")))

    def test_fortification_is_off_however_it_is_asked_for(self) -> None:
        for flags in ["-D_FORTIFY_SOURCE=2"], ["-Wp,-DX,-D_FORTIFY_SOURCE=2"]:
            self.assertNotIn("_FORTIFY_SOURCE", self.quietly(*flags, "-dM", "-E", "sum.c"))

    def test_gcc_flags_are_accepted_in_silence(self) -> None:
        flags = """-fipa-pta -fno-tree-loop-distribute-patterns -fconserve-stack -fgraphite-identity
            -fno-var-tracking-assignments --param max-unroll-times=2 -Wlogical-op -Werror
            -Werror=maybe-uninitialized -mpreferred-stack-boundary=4 -fsignaling-nans -lm""".split()
        self.call("gcc", *flags, "-c", "sum.c")
        self.quietly(*flags, "-c", "sum.c")

    def test_warnings_of_clang_alone_are_not_errors(self) -> None:
        self.write({"w.c": "int f(int x) { if ((x == 1)) x = x; return x; }"})
        for compiler in ["gcc"], [TOOL, "cc"]:
            self.call(*compiler, "-Wall", "-Werror", "-Werror=all", "-c", "w.c")

    def test_old_c_compiles(self) -> None:
        old = """
            static twice(x) { return 2 * x; }
            nothing() { return; }
            void (*handler)(char*) = twice;
            main() { char* p = 0; long n = p; printf("%d\\n", twice(21) + (int)n); return 0; }
        """
        self.write({"old.c": old})
        self.compile("old.c")
        self.assertEqual(self.call("./prog").stdout, self.plain_output("old.c"))
        self.tool("cc", "-Werror=implicit-function-declaration", "-c", "old.c", status=1)

    def test_floating_point_is_not_fused_where_gcc_does_not(self) -> None:
        fused = """
            #include <stdio.h>
            int main(void) { double a = 0.1, b = 10, c = -1; printf("%a", a * b + c); }
        """
        self.write({"fused.c": fused})
        for level in "-O0", "-O2":
            self.compile("fused.c", level)
            self.assertEqual(self.call("./prog").stdout, self.plain_output("fused.c", level))

    def test_response_files_nest_quote_and_may_be_long(self) -> None:
        (self.folder / "sum.c").rename(self.folder / "it's a sum.c")
        self.write({"outer": "-c -O0 -fipa-pta @inner", "inner": '"it\'s a sum.c" -o sum\\ 1.o'})
        self.write({"long": f"main.c 'sum 1.o' -o prog {'-DA=' + 'x' * 200_000}"})
        self.quietly("@outer")
        self.quietly("@long")
        self.assertEqual(self.call("./prog").stdout, INSTRUMENTED)

    def test_a_response_file_that_includes_itself_is_an_error(self) -> None:
        self.write({"loop": "@loop"})
        self.assertIn("includes itself", self.tool("cc", "@loop", status=2).stderr)

    def test_the_runtime_is_linked_after_a_language_option(self) -> None:
        self.quietly("sum.c", "-x", "c", "-", "-o", "prog", stdin=SOURCES["main.c"])
        self.assert_prog_is_profiled()

    def test_static_link(self) -> None:
        self.quietly("-static", "main.c", "sum.c", "-o", "prog")
        self.assert_prog_is_profiled()

    def test_shared_library(self) -> None:
        self.quietly("-shared", "-fPIC", "-Wl,--no-undefined", "sum.c", "-o", "libsum.so")
        self.quietly("main.c", "-L.", "-lsum", "-Wl,-rpath,$ORIGIN", "-o", "prog")
        self.assert_prog_is_profiled()

    def test_partial_link(self) -> None:
        self.quietly("-r", "main.c", "sum.c", "-o", "both.o")
        self.quietly("both.o", "-o", "prog")
        self.assert_prog_is_profiled()

    def test_assembly_in_and_out(self) -> None:
        self.quietly("-S", "sum.c")
        self.write({"extra.S": '#define N 1\n.data\n.long N\n.section .note.GNU-stack,""\n'})
        self.quietly("-c", "sum.s", "extra.S")
        self.quietly("main.c", "sum.o", "extra.o", "-o", "prog")
        self.assert_prog_is_profiled()

    def test_calls_that_make_no_code_link_nothing(self) -> None:
        self.assertIn("clang version", self.quietly("--version"))
        self.assertIn("clang version", self.tool("cc", "-v").stderr)
        self.assertIn("linux", self.quietly("-dumpmachine"))
        self.assertEqual(self.quietly("-MM", "sum.c"), "sum.o: sum.c sum.h\n")
        self.assertEqual(self.quietly("-E", "-P", "-DX=7", "-", stdin="X").strip(), "7")
        self.quietly("-fsyntax-only", "sum.c")
        self.quietly("sum.h", "-o", "sum.h.gch")
        self.assertIn("no input files", self.tool("cc", "-I", "include", status=1).stderr)
        self.assertFalse((self.folder / "a.out").exists())

    def test_a_compile_error_fails(self) -> None:
        self.write({"bad.c": "int main(void) { return missing; }"})
        self.assertIn("bad.c:1", self.tool("cc", "bad.c", status=1).stderr)


if __name__ == "__main__":
    unittest.main()
