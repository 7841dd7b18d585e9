"""A pragma gives each thread its own errno, wherever in the program that is read afterwards."""

import unittest

from process_test import ProcessTest

ROOTS = """
    #include <math.h>
    double cells[100];
    int roots(void) {
      for (int i = 0; i < 100; i++) cells[i] = sqrt(90.0 - i); // roots
      for (int i = 0; i < 100; i++) cells[i] *= 2; // doubles
      return 0;
    }
"""

READERS = """
    #include <errno.h>
    int failed(void) { return errno != 0; }
    int succeeds(void) { return 0; }
    void forget(void) { errno = 0; }
    int look(const int *code) { return *code; }
"""

DECLARATIONS = (
    "int roots(void), failed(void), succeeds(void), look(const int *); void forget(void);"
)


class Errno(ProcessTest):
    def check(self, cases: dict[str, str], verdict: str) -> None:
        self.write({"roots.c": ROOTS, "readers.c": READERS})
        choices = "".join(
            f'if (!strcmp(argv[1], "{name}")) {{ {code} }}\n' for name, code in cases.items()
        )
        main = f"{DECLARATIONS}\nint main(int argc, char **argv) {{\nerrno = 0;\n{choices}}}"
        self.build(main, "roots.c", "readers.c")
        for name in cases:
            with self.subTest(name):
                self.env["DP_HYBRID_DIR"] = name
                self.run_program(name)
                self.assert_verdicts(roots=verdict, doubles="parallel")

    def test_a_later_read_blocks_the_loop(self) -> None:
        cases = {
            "caller": 'roots(); printf("%d", errno);',
            "tested-call": 'if (roots() == 0) printf("%d", errno);',
            "third-unit": 'roots(); if (succeeds() == 0) printf("%d", failed());',
            "pointer": 'int (*volatile call)(void) = roots; call(); printf("%d", failed());',
            "successful-call": 'roots(); if (fflush(stdout) == 0) printf("%d", errno);',
            "address": 'roots(); printf("%d", look(&errno));',
            "perror": 'roots(); perror("roots");',
            "format": 'roots(); printf("%m");',
            "variable-format": 'roots(); printf(argc > 5 ? "" : "100%% %20m");',
        }
        self.check(cases, "unknown")

    def test_a_read_of_another_value_does_not(self) -> None:
        cases = {
            "unread": 'roots(); printf(argc > 5 ? "" : "100%%m");',
            "assigned": 'roots(); forget(); printf("%d", failed());',
            "failed-call": 'roots(); if (!fopen("", "r")) printf("%d", failed());',
            "before": 'printf("%d", failed()); roots();',
        }
        self.check(cases, "parallel")


FOREIGN = """
    #include <errno.h>
    int peek(void) { return errno; }
    int peek_after(int (*work)(void)) { work(); return errno; }
"""

LOOPS = """
    #include <math.h>
    double cells[100];
    int peek(void), peek_after(int (*)(void));
    int roots(void) {
      for (int i = 0; i < 100; i++) cells[i] = sqrt(90.0 - i); // roots
      for (int i = 0; i < 100; i++) cells[i] = sqrt(90.0 + i); // valid
      return 0;
    }
"""


class UnseenReaders(ProcessTest):
    """Only a loop that did change errno is blocked by code that may or may not read it."""

    def check(self, code: str, **expected: str) -> None:
        self.write({"foreign.c": FOREIGN})
        self.call("gcc", "-c", "foreign.c")
        self.build(f"{LOOPS}\nint main(void) {{ {code}\n}}", "foreign.o")
        for options in (), ("--no-static",):
            self.env["DP_HYBRID_DIR"] = f"results{len(options)}"
            self.tool("run", *options, "--", "./prog")
            self.assert_verdicts(valid="parallel", **expected)

    def test_a_later_call(self) -> None:
        self.check("roots(); peek();", roots="unknown")

    def test_a_foreign_caller(self) -> None:
        self.check("peek_after(roots);", roots="unknown")

    def test_a_forked_child(self) -> None:
        self.check('roots(); if (fork() == 0) printf("%d", errno); else wait(0);', roots="unknown")

    def test_a_value_that_the_last_iteration_puts_back(self) -> None:
        loop = "for (int i = 1; i < 9; i++) cells[i] = i < 8 ? sqrt(-i) : exp(i * 1e3); // back"
        self.check(f"roots(); errno = ERANGE;\n{loop}\npeek();", roots="parallel", back="unknown")

    def test_a_value_that_is_gone(self) -> None:
        self.check("roots(); errno = 0; peek();", roots="parallel")


if __name__ == "__main__":
    unittest.main()
