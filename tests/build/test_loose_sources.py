"""`dp-hybrid build` where there is no build system."""

import unittest

from projects import AWKWARD_NAME, INSTRUMENTED, SOURCES, ProjectTest


class LooseSources(ProjectTest):
    def setUp(self) -> None:
        super().setUp()
        self.enter(AWKWARD_NAME)

    def test_one_main_gives_prog_each_time(self) -> None:
        places = {"main.c": "main.c", "sum.c": "lib/sum.c", "sum.h": "lib/sum.h"}
        self.write({places[name]: text for name, text in SOURCES.items()})
        self.assert_next_step_works(self.tool("build"), "./prog")
        self.write({"lib/sum.c": SOURCES["sum.c"].replace("i * i", "i")})
        self.tool("build")
        self.assertEqual(self.call("./prog").stdout, "45 instrumented\n")

    def test_c_and_cxx_together_with_flags_from_the_environment(self) -> None:
        main = """
            #include <iostream>
            extern "C" int sum(int);
            int main() { std::cout << sum(COUNT); }
        """
        self.write({"main.cpp": main, "sum.c": SOURCES["sum.c"], "sum.h": SOURCES["sum.h"]})
        self.env["CXXFLAGS"] = "'-DCOUNT=2 + 2'"
        self.tool("build")
        self.assertEqual(self.call("./prog").stdout, "14")

    def test_the_users_own_prog_is_kept(self) -> None:
        self.write({**SOURCES, "prog": "my notes"})
        self.assert_next_step_works(self.tool("build"), "./prog")
        self.assertEqual((self.folder / "prog").read_text(), "my notes")

    def test_several_mains_are_named_after_their_sources(self) -> None:
        self.write({**SOURCES, "tools/main.c": "int main(void) { return 7; }"})
        self.assert_next_step_works(self.tool("build"), "./main")
        self.tool("run", "--", "./tools/main", status=7)
        self.assertIn("several programs", self.tool("run", "--", "x/main", status=125).stderr)

    def test_results_can_go_elsewhere(self) -> None:
        self.write({**SOURCES, "other.c": "int main(void) {}"})
        self.env["DP_HYBRID_DIR"] = str(self.folder.parent / "results")
        before = set(self.folder.iterdir())
        self.tool("build")
        self.assertEqual(self.tool("run", "--", "./main").stdout, INSTRUMENTED)
        self.assertEqual(set(self.folder.iterdir()), before)

    def test_each_failure_says_what_to_do(self) -> None:
        for source, advice in [
            (None, "project's folder"),
            ("not C", "CFLAGS"),
            ("int f(void) { return 0; }", "defines main"),
            ("int f(void); int main(void) { return f(); }", "LDLIBS"),
        ]:
            with self.subTest(advice):
                self.write({"a.c": source} if source else {})
                self.assertIn(advice, self.tool("build", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
