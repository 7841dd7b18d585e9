"""Programs in several parts: other translation units, and libraries with and without profiling."""

import unittest

from process_test import ProcessTest

LIBRARY = """
    int history;
    int square(int n) { return n * n; }
    int remember(int n) { return history = history / 2 + n; }
"""

LOOPS = """
      int out[50];
      for (int i = 0; i < 50; i++) out[i] = square(i); // squares
      for (int i = 0; i < 50; i++) out[i] += remember(i); // remembers
      printf("%d", out[49]);
    }
"""

LINKS = "int square(int), remember(int);\nint main(void) {" + LOOPS

OPENS = """
    int main(void) {
      void *library = dlopen("./part.so", RTLD_NOW);
      int (*square)(int) = dlsym(library, "square"), (*remember)(int) = dlsym(library, "remember");
"""


class Libraries(ProcessTest):
    def setUp(self) -> None:
        super().setUp()
        self.write({"part.c": LIBRARY})

    def check(self, squares: str, remembers: str) -> None:
        self.assertEqual(self.run_program().stdout, "2497")
        self.assert_verdicts(squares=squares, remembers=remembers)

    def test_another_translation_unit(self) -> None:
        self.build(LINKS, "part.c")
        self.check("parallel", "sequential")

    def test_an_uninstrumented_object(self) -> None:
        self.call("gcc", "-c", "part.c")
        self.build(LINKS, "part.o")
        self.check("unknown", "unknown")

    def test_an_address_that_another_unit_borrows_or_keeps(self) -> None:
        part = """
            static int *held;
            void set(int *cell, int n) { *cell = n; }
            void hold(int *cell) { held = cell; }
            void set_held(int n) { *held = n; }
        """
        main = """
            void set(int *, int), hold(int *), set_held(int);
            int out[50];
            int main(void) {
              int lent, kept;
              set(&lent, 0);
              for (int i = 0; i < 50; i++) { // lent
                set(&lent, i);
                out[i] = lent;
              }
              hold(&kept);
              for (int i = 0; i < 50; i++) { // kept
                kept = 0;
                set_held(i);
                out[i] += kept;
              }
            }
        """
        self.write({"part.c": part})
        self.build(main, "part.c")
        self.run_program()
        self.assert_verdicts(lent="parallel", kept="needs-renaming")

    def test_dlopen(self) -> None:
        self.tool("cc", "-shared", "-fPIC", "part.c", "-o", "part.so")
        self.build(OPENS + LOOPS)
        self.check("parallel", "sequential")

    def test_dlopen_of_an_uninstrumented_library(self) -> None:
        self.call("gcc", "-shared", "-fPIC", "part.c", "-o", "part.so")
        self.build(OPENS + LOOPS)
        self.check("unknown", "unknown")

    def test_own_functions_with_the_names_of_libc(self) -> None:
        part = """
            unsigned calls;
            unsigned long strlen(const char *text) {
              calls = calls * 3 + 1;
              return *text != 0;
            }
            int y1(int n) { return calls = calls / 2 + n; }
            int time(int *cell) { return *cell; }
        """
        main = """
            #include <string.h>
            int y1(int), time(int *), out[20000];
            int main(int argc, char **argv) {
              for (int i = 0; i < 20000; i++) out[i] = strlen(argv[0]); // standard
              for (int i = 0; i < 20000; i++) out[i] += y1(i); // stateful
              for (int i = 0; i < 20000; i++) out[i] += time(&argc); // harmless
            }
        """
        self.write({"part.c": part, "main.c": main})
        self.compile("main.c", "part.c")
        self.run_program()
        self.assertEqual(self.completeness(), [True])
        self.assert_verdicts(standard="sequential", stateful="sequential", harmless="parallel")

    def test_an_own_memcpy(self) -> None:
        part = """
            void *memcpy(void *to, const void *from, unsigned long n) {
              while (n--) ((volatile char *)to)[n] = ((const char *)from)[n];
              return to;
            }
        """
        self.write({"part.c": part})
        main = """
            char rows[5001][300];
            int main(int argc, char **argv) {
              for (int i = 0; i < 5000; i++) memcpy(rows[i], rows[5000], 200 + argc); // copies
            }
        """
        self.build(main, "part.c")
        self.run_program()
        self.assertEqual(self.completeness(), [True])
        self.assert_verdicts(copies="parallel")


if __name__ == "__main__":
    unittest.main()
