"""The statistics and the predictions that need no trace."""

import json
import unittest

from speculation_test import SpeculationTest, at_cores, flow_through

RHYTHMS = """
    #define N 20000
    unsigned always[N], scattered[N], bursts[N], phases[N], mixed[N], a[N], b[N];
    int main(void) {
      for (int i = 1; i < N; i++) { // rhythms
        always[i] = always[i - 1] + 1;
        scattered[i] = i % 10 ? 0 : scattered[i - 1];
        bursts[i] = i % 200 >= 20 ? 0 : bursts[i - 1];
        phases[i] = i < N / 2 ? 0 : phases[i - 1];
        mixed[i] = i < 200 ? 0 : mixed[i - (i % 4 ? 1 : 100)];
      }
      unsigned total = 0;
      for (int i = 1; i < 2000; i++) { // overlapping
        a[i] = i % 4 ? 0 : a[i - 1];
        b[i] = i % 6 ? 0 : b[i - 1];
        total += i;
      }
      return total == 0;
    }
"""

TIMING = """
    #define N 40000
    unsigned out[N], rows[300][64], state, rare;
    int main(void) {
      for (int i = 0; i < 2000; i++) { // quarter
        state = work(state, 100);
        out[i] = work(state, 300);
      }
      for (int i = 1; i < N; i++) // late
        out[i] = work(out[i < N / 2 ? i : i - 1], 100);
      for (int t = 1; t < 300; t++) // wavefront
        for (int j = 0; j < 64; j++) rows[t][j] = work(rows[t - 1][j], 20);
      for (int i = 0; i < 2000; i++) { // printing
        out[i] = work(rare + i, 300);
        if (i % 500 == 0) printf("%u\\n", rare = out[i]);
        if (out[i] == 12345) break;
      }
    }
"""


class DefaultRunTest(SpeculationTest):
    def test_statistics(self):
        self.build(RHYTHMS)
        self.tool("run", "--", "./prog")
        loop = self.simulate("rhythms", "--windows")
        names = {"always": "constant", **{name: name for name in ("scattered", "bursts", "phases")}}
        self.assertEqual({name: flow_through(loop, name)["rhythm"] for name in names}, names)
        distances = flow_through(loop, "mixed")["distances"]
        self.assertEqual([round(share, 2) for share in distances], [0.75, *[0] * 6, 0.25])
        self.assertGreaterEqual(loop["windows"], 32)

        overlapping = self.simulate("overlapping", "--windows")
        self.assertEqual(overlapping["windows"], 0)
        self.assertAlmostEqual(overlapping["conflict_rate"], 1 / 3, places=2)

    def test_a_burst_is_one_however_long_its_iterations_are(self):
        self.build(
            """
            unsigned chain[41], table[1000];
            static void scatter(void) {
              for (unsigned j = 0; j < 50000; j++) table[j * j % 1000] = j;
            }
            int main(void) {
              for (int i = 1; i <= 40; i++) { // slow
                scatter();
                chain[i] = i % 10 >= 6 ? chain[i - 1] : 0;
                scatter();
              }
            }
            """
        )
        self.tool("run", "--", "./prog")
        loops = json.loads(self.tool("report", "--format", "json").stdout)["loops"]
        (loop,) = (loop for loop in loops if loop["line"] == self.line("slow"))
        self.assertEqual(flow_through(loop, "chain")["mean_burst"], 4)

    def test_timing(self):
        self.build(TIMING)
        self.tool("run", "--", "./prog")
        quarter = self.simulate("quarter", "--windows")
        self.assertEqual(quarter["strategy"], "doacross")
        self.assertAlmostEqual(at_cores(quarter, 16)["limit"], 4, delta=0.3)
        self.assertAlmostEqual(at_cores(quarter, 2)["doacross"], 2, delta=0.05)
        # Only windows that span the run meet its serial half.
        late = self.simulate("late", "--windows")
        self.assertAlmostEqual(at_cores(late, 64)["limit"], 2, delta=0.2)
        # Each row follows just behind the one before, though a segment would span all of it.
        wavefront = at_cores(self.simulate("wavefront", "--windows"), 16)
        self.assertGreater(wavefront["tls"], 10)
        self.assertLess(wavefront["doacross"], 1.1)

        printing = self.simulate("printing", "--windows")
        self.assertEqual(printing["irrevocable"], ["printf"])
        self.assertTrue(printing["control_speculation"])
        self.assertEqual(flow_through(printing, "rare")["handling"], "speculate")
        self.assertEqual(flow_through(printing, "stdout")["handling"], "synchronise")
        self.assertAlmostEqual(printing["abort_rate"], 4 / 2000, delta=0.001)

    def test_the_number_of_jobs_changes_nothing(self):
        self.build(TIMING)
        results = set()
        for jobs in ("1", "4"):
            self.env["DP_HYBRID_DIR"] = f"results-{jobs}"
            self.tool("run", "--jobs", jobs, "--", "./prog")
            results.add(self.tool("simulate", "--windows", "--format", "json").stdout)
        self.assertEqual(len(results), 1)

    def test_runs_add_up_by_their_work(self):
        self.build(
            """
            unsigned out[2000];
            int main(int argc, char **argv) {
              for (int i = 1; i < 2000; i++) // loop
                out[i] = work(out[argc > 1 ? i - 1 : i], 200);
            }
            """
        )
        self.tool("run", "--", "./prog")
        self.tool("run", "--", "./prog", "serial")
        loop = self.simulate("loop", "--windows")
        self.assertAlmostEqual(at_cores(loop, 16)["limit"], 2 / (1 + 1 / 16), delta=0.05)


if __name__ == "__main__":
    unittest.main()
