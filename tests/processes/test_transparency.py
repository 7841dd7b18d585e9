"""A program cannot tell that it is being profiled."""

import unittest

from harness import TOOL
from process_test import ProcessTest

FILTER = r"""
    int main(void) {
      for (int c; (c = getchar()) != EOF;) putchar(c + 1);
      fputs("own complaint\n", stderr);
      return 7;
    }
"""

SURROUNDINGS = r"""
    extern char **environ;
    static void handle(int number) { (void)number; }
    static long cells[1000];
    int main(void) {
      printf("errno %d\n", errno);
      errno = EDOM;
      for (long i = 0; i < 2000000; i++) cells[i * i % 1000] += i;
      printf("errno %d\n", errno);
      for (char **entry = environ; *entry; entry++) puts(*entry);
      for (int file = 0; file < 1024; file++)
        if (fcntl(file, F_GETFD) >= 0) printf("descriptor %d\n", file);

      printf("was default: %d\n", signal(SIGUSR1, handle) == SIG_DFL);
      sigset_t held;
      sigprocmask(SIG_BLOCK, NULL, &held);
      for (int number = 1; number < 32; number++) {
        struct sigaction action;
        sigaction(number, NULL, &action);
        printf("signal %d: %d %d %d\n", number, sigismember(&held, number),
               action.sa_handler == handle ? -1 : (int)(long)action.sa_handler,
               action.sa_flags & (SA_RESTART | SA_SIGINFO));
      }
      printf("was own: %d\n", signal(SIGUSR1, SIG_IGN) == handle);
    }
"""


class Transparency(ProcessTest):
    def test_streams_and_status_are_the_programs(self) -> None:
        self.build(FILTER)
        result = self.run_program(stdin="HAL", status=7)
        self.assertEqual(result.stdout, "IBM")
        self.assertTrue(result.stderr.startswith("own complaint\n"), result.stderr)
        self.assertEqual(self.completeness(), [True])

    def test_without_run_the_program_is_ordinary(self) -> None:
        self.build(FILTER)
        result = self.call("./prog", stdin="HAL", status=7)
        self.assertEqual((result.stdout, result.stderr), ("IBM", "own complaint\n"))
        self.assertFalse((self.folder / ".dp-hybrid").exists())

    def test_environment_descriptors_errno_and_signals(self) -> None:
        self.build(SURROUNDINGS)
        expected = self.plain_output("main.c")
        self.assertEqual(self.run_program().stdout, expected)
        self.assertEqual(self.call("./prog").stdout, expected)

    def test_ignored_signals_stay_ignored(self) -> None:
        self.build("int main(void) { return signal(SIGHUP, SIG_IGN) != SIG_IGN; }")
        self.call("nohup", TOOL, "run", "--", "./prog")

    def test_an_uninstrumented_program_gets_advice(self) -> None:
        result = self.call("sh", "-c", '! "$0" run -- echo hello', TOOL)
        self.assertEqual(result.stdout, "hello\n")
        self.assertRegex(result.stderr, "no instrumented code.*`dp-hybrid build`")


if __name__ == "__main__":
    unittest.main()
