"""The arm of a `?:` is a sink of its own, unless that would cost a proof."""

import unittest

from process_test import ProcessTest

PROGRAM = """
    int cells[101], order[100];
    int main(void) {
      for (int i = 0; i < 100; i++) // proved
        cells[i + 1] = cells[i] >= 0 ? // condition
          cells[i] + 1 : 0; // arm
      for (int i = 0; i < 100; i++) // profiled
        cells[i + 1 + order[i]] = cells[i] < 25 ? // condition
          cells[i] + 1 : 25; // arm
    }
"""


class RepeatedReads(ProcessTest):
    def test_the_sinks(self) -> None:
        self.build(PROGRAM)
        for options in (), ("--no-static",):
            flows = {
                (self.tag(loop), self.tag(flow["sink"])): flow["frequency"]
                for loop in self.profile(options)[1]["loops"]
                for flow in loop["dependences"]
            }
            expected = {("proved", "condition"): 0.99, ("profiled", "condition"): 0.99}
            self.assertEqual(flows, expected | {("profiled", "arm"): 0.24})


if __name__ == "__main__":
    unittest.main()
