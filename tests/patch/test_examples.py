"""Each example gets the change that it is there to show. Their speed is a benchmark's matter."""

import re
import shutil
import unittest
from pathlib import Path

from patch_test import PatchTest

EXAMPLES = Path(__file__).parents[2] / "examples"


class Examples(PatchTest):
    def pragmas(self, name: str, size: str, *flags: str) -> list[str]:
        shutil.copy(EXAMPLES / name, self.folder)
        expected = self.profile_source(name, *flags, arguments=[size])
        diff, self.said = self.patch()
        if diff:
            self.apply(diff)
            self.assert_prints(expected, name, *flags, arguments=[size])
        return re.findall(r"^\+\s*#pragma omp (.*)", diff.decode(), re.MULTILINE)

    def test_histogram(self) -> None:
        self.assertEqual(
            self.pragmas("histogram.c", "2"),
            ["parallel for", "parallel for reduction(+:counts[:LEVELS])"],
        )

    def test_mandelbrot(self) -> None:
        self.assertEqual(
            self.pragmas("mandelbrot.c", "200"),
            ["parallel for reduction(+:inside) schedule(dynamic)"],
        )

    def test_light_is_blocked_by_rand(self) -> None:
        self.assertEqual(self.pragmas("light.c", "500"), [])
        self.assertRegex(self.said, r"light.c:25:3: left alone: .*`rand`.*`rand_r`")

    def test_light_with_a_seed_for_each_photon(self) -> None:
        self.assertEqual(
            self.pragmas("light.c", "500", "-DSEED_PER_PHOTON"), ["parallel for reduction(+:heat)"]
        )

    def test_network(self) -> None:
        self.assertEqual(
            self.pragmas("network.c", "2"),
            ["parallel for private(activity) reduction(+:hidden_slopes, loss, output_slopes)"],
        )

    def test_mergesort(self) -> None:
        self.assertEqual(self.pragmas("mergesort.c", "20000").count("task default(shared)"), 2)


if __name__ == "__main__":
    unittest.main()
