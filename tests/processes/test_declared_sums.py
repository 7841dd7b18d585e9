"""The `declare reduction` that a report states must compile, and keep the result."""

import re
import unittest

from process_test import ProcessTest

PROGRAM = """\
#include <stdio.h>
typedef struct { double x, y; } Point;
typedef struct { long count; Point centre; int bins[2]; } Totals;
int main(void) {
  Totals all = {1, {2, 3}, {4, 5}};
  double _Complex z = 6;
  for (int i = 0; i < 100; i++) {
    const Totals more = {all.count + 1, {all.centre.x + i, all.centre.y - i},
                         {all.bins[0] + i % 2, all.bins[1] + i % 3}};
    all = more;
    z += i;
  }
  printf("%ld %g %g %d %d %g", all.count, all.centre.x, all.centre.y, all.bins[0], all.bins[1],
         __real__ z);
}
"""


class DeclaredSums(ProcessTest):
    def test_the_stated_declarations_keep_the_output(self) -> None:
        self.write({"main.c": PROGRAM})
        self.compile("main.c")
        output, report = self.profile()
        (loop,) = report["loops"]
        suggestion = loop["suggestion"]
        declarations = re.findall("`(#pragma omp declare .*?)`", " ".join(suggestion["rewrites"]))
        self.assertEqual((len(declarations), len(suggestion["rewrites"])), (2, 2))

        lines = PROGRAM.splitlines()
        lines[loop["line"] - 1 : loop["line"] - 1] = [*declarations, suggestion["pragma"]]
        self.env["OMP_NUM_THREADS"] = "4"
        for name in "parallel.c", "parallel.cpp":
            self.write({name: "\n".join(lines)})
            self.assertEqual(self.plain_output(name, "-fopenmp"), output)


if __name__ == "__main__":
    unittest.main()
