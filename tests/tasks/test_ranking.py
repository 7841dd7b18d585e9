"""One ranking over loops, tasks and pipelines, and the near misses."""

import shutil
import unittest
from pathlib import Path

from task_test import TaskTest

EXAMPLES = Path(__file__).parents[2] / "examples"


class Ranking(TaskTest):
    def test_nested_alternatives_count_once(self) -> None:
        self.analyse(
            """
            int grid[64][N / 10];
            void row(int *cells) {
              for (int j = 0; j < N / 10; j++) cells[j] = churn(j, 10); // inner
            }
            int main(void) {
              for (int i = 0; i < 64; i++) row(grid[i]); // outer
              for (int i = 0; i < N; i++) a[i] = churn(i, 10); // apart
            }"""
        )
        ranked = [one for one in self.found["ranking"]["opportunities"] if one["kind"] == "loop"]
        found = [(self.tags([one["line"]]), one["alternative_to"]) for one in ranked]
        self.assertEqual(found, [("outer", None), ("apart", None), ("inner", 0)])
        self.assertEqual(ranked[0]["effort"], "low")
        for point in self.found["ranking"]["program"][:3]:
            self.assertLessEqual(point["speed_up"], point["cores"])
            self.assertGreater(point["speed_up"], 0.9 * point["cores"])

    def test_loops_together_outdo_the_tasks_around_them(self) -> None:
        self.analyse(
            """
            int main(void) {
              for (int i = 0; i < N; i++) a[i] = churn(i, 10);
              for (int i = 0; i < N; i++) b[i] = churn(i, 10);
              for (int i = 0; i < N; i++) c[i] = churn(i, 10);
            }"""
        )
        ranked = self.found["ranking"]["opportunities"]
        found = [(one["kind"], one["alternative_to"] is None) for one in ranked]
        self.assertEqual(found, [("loop", True)] * 3 + [("tasks", False)])

    def test_the_examples_rank_their_main_loops_first(self) -> None:
        for name, function in ("options.c", "price_all"), ("clusters.c", "saving_of"):
            self.enter(function)
            shutil.copy(EXAMPLES / name, self.folder)
            self.compile(name)
            best = self.profile()[1]["ranking"]["opportunities"][0]
            self.assertEqual((best["kind"], best["function"]), ("loop", function))
            self.assertGreater(best["gain"], 0.7)

    def test_near_misses_group_their_blockers_and_name_remedies(self) -> None:
        self.analyse(
            """
            typedef struct { int position; int *window; } Coder;
            void mix(int *cells, int at) { cells[at % 8] += churn(cells[(at + 7) % 8], 300); }
            void step(Coder *coder) { coder->window[0] = 1; mix(coder->window, coder->position++); }
            int main(void) {
              Coder *coder = calloc(1, sizeof *coder);
              int *scratch = malloc(4), total = 0;
              coder->window = calloc(8, 4);
              for (int i = 0; i < 100; i++) {
                *scratch = rand();
                step(coder);
                printf("%d\\n", *scratch);
              }
            }"""
        )
        [miss] = self.named("near_misses", "main")
        self.assertEqual(
            {group["name"]: group["remedy"] for group in miss["groups"]},
            {
                "Coder": "copy-state",
                "rand (hidden state)": "seed-per-task",
                "scratch": "privatise",
                "stdout": "ordered-output",
            },
        )
        self.assertIn("cells", miss["groups"][0]["variables"])


if __name__ == "__main__":
    unittest.main()
