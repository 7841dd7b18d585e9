"""`run --trace`, the two DDGs, and `simulate` with its machines."""

import json
import unittest

from speculation_test import SpeculationTest, at_cores

GRAPHS = """
    #define N 500
    unsigned a[N + 1], b[N], c[N], last;
    static void apart(unsigned *to, const unsigned *from) {
      for (int i = 0; i < N; i++) { // pointers
        unsigned x = from[i];
        to[i] = work(x, 200);
      }
    }
    static unsigned scratch(unsigned x) {
      unsigned *heap = malloc(64), stack[16];
      for (int j = 0; j < 16; j++) heap[j] = stack[j] = x + j;
      x = heap[x % 16] + stack[x % 7];
      free(heap);
      return x;
    }
    static void keep(unsigned x) {
      for (int j = 0; j < 2; j++) last = x;
    }
    int main(void) {
      apart(b, c);
      for (int i = 0; i < N; i++) { // chain
        unsigned x = a[i]; // read
        a[i + 1] = work(x, 200); // write
      }
      for (int round = 0; round < 3; round++)
        for (int i = 0; i < N; i++) // reused
          c[i] = scratch(c[i]);
      for (int i = 0; i < N; i++) { // calls
        keep(i); // first
        keep(i + 1); // second
      }
    }
"""

RARE = """
    unsigned out[20000];
    int main(void) {
      for (int i = 1; i < 20000; i++) // rare
        out[i] = work(out[i % 100 ? i : i - 1], 100);
    }
"""


class SimulateTest(SpeculationTest):
    def trace(self, *names: str, options: tuple[str, ...] = ()) -> None:
        traces = [word for name in names for word in ("--trace", self.place(name))]
        self.tool("run", *traces, *options, "--", "./prog")

    @staticmethod
    def edges(graph):
        return {(e["kind"], e["source"]["line"], e["sink"]["line"]) for e in graph["edges"]}

    def test_the_two_graphs(self):
        self.build(GRAPHS)
        self.trace("pointers", "chain", "reused", "calls")

        chain = self.simulate("chain")
        flow = {("RAW", self.line("write"), self.line("read"))}
        self.assertEqual(self.edges(chain["oracle"]), flow)
        self.assertEqual(self.edges(chain["compile_time"]), flow)
        self.assertEqual(chain["accuracy"], 1)
        self.assertLess(at_cores(chain, 16)["helix_oracle"], 1.05)

        # Here a better compiler would help.
        pointers = self.simulate("pointers")
        self.assertEqual((pointers["oracle"]["edges"], pointers["accuracy"]), ([], 0))
        self.assertLess(at_cores(pointers, 16)["helix_compile_time"], 1.05)
        self.assertGreater(at_cores(pointers, 16)["helix_oracle"], 14)

        # Neither storage that an iteration owns nor an earlier invocation gives an edge.
        self.assertEqual(self.simulate("reused")["oracle"]["edges"], [])

        calls = self.simulate("calls")
        lines = [self.line("first"), self.line("second")]
        every_pair = {("WAW", source, sink) for source in lines for sink in lines}
        self.assertEqual(self.edges(calls["oracle"]), every_pair)
        self.assertEqual(self.edges(calls["compile_time"]), every_pair)

        table = self.tool("simulate").stdout
        self.assertRegex(table, rf"{self.place('calls')} +\S+ +100% +4 +4 +100%")

    def test_a_trace_and_the_windows_agree(self):
        self.build(RARE)
        self.trace("rare")
        traced, sampled = self.simulate("rare"), self.simulate("rare", "--windows")
        self.assertEqual((traced["strategy"], sampled["strategy"]), ("tls", "tls"))
        self.assertAlmostEqual(traced["abort_rate"], 0.01, delta=0.002)
        self.assertAlmostEqual(at_cores(traced, 16)["tls"], at_cores(sampled, 16)["tls"], delta=1)
        self.assertIn("Speculate on `out`", self.tool("simulate", self.place("rare")).stdout)

    def test_machines(self):
        self.build(RARE)
        self.trace("rare")

        def gain(*options):
            return at_cores(self.simulate("rare", *options), 12)["loop"]

        hardware = gain("--cores", "12")
        self.assertLess(gain("--cores", "12", "--machine", "software-tls"), hardware / 2)
        self.assertEqual(gain("--cores", "12", "--machine", "multicore"), 1)
        costly = gain("--cores", "12", "--set", "squash=5000")
        self.assertLess(costly, hardware * 0.8)

        text = self.tool("simulate", "--print-machine", "-c", "12", "--set", "squash=5000").stdout
        for saved in (text, "\ufeff" + text.replace("\n", " \r\n")):
            (self.folder / "mine").write_bytes(saved.encode())
            self.assertEqual(gain("--machine", "mine"), costly)

        for line, cause in {
            "signal = -1": "mine:2: signal must be a number from 0",
            "signal = 1,5": "and is `1,5`",
            "sginal = 1": "no `sginal`",
            "cores = 4": "mine:2: an earlier line sets this too",
            "fast": "expected KEY=VALUE",
        }.items():
            (self.folder / "mine").write_text(f"cores = 8\n{line}\n")
            self.assertIn(cause, self.tool("simulate", "-m", "mine", status=2).stderr)
        self.assertIn("hardware-tls", self.tool("simulate", "-m", "absent", status=2).stderr)

    def test_a_strided_trace_is_small(self):
        self.build(
            """
            double a[1000001], b[1000000];
            int main(void) {
              for (int i = 0; i < 1000000; i++) a[i] = a[i + 1] + b[i]; // sweep
            }
            """
        )
        self.trace("sweep")
        loop = self.simulate("sweep")
        self.assertEqual(loop["trace"]["references"], 3_000_000)
        self.assertLess(loop["trace"]["bytes"] * 1000, loop["trace"]["raw_bytes"])
        self.assertEqual([edge["kind"] for edge in loop["oracle"]["edges"]], ["WAR"])

    def test_a_trace_says_that_it_reached_its_limit(self):
        self.build(RARE)
        self.trace("rare", options=("--trace-limit", "100"))
        self.assertLess(self.simulate("rare")["trace"]["share"], 0.5)
        self.assertIn("reached its limit", self.tool("simulate", self.place("rare")).stdout)

    def test_what_is_missing_is_named(self):
        self.build(RARE)
        place = self.place("rare")
        refusal = self.tool("run", "--trace", "main.c", "--", "./prog", status=125).stderr
        self.assertIn("FILE:LINE", refusal)
        refusal = self.tool("run", "--trace", "main.c:1", "--", "./prog", status=125).stderr
        self.assertIn("no loop that ran starts at main.c:1", refusal)
        self.assertEqual(len(self.report()["runs"]), 1)
        self.assertIn(f"run --trace {place}", self.tool("simulate", place, status=2).stderr)

        # A trace of an older build no longer counts, and plain `cc` keeps no bitcode.
        self.trace("rare")
        source = self.folder / "main.c"
        source.write_text(source.read_text().replace("i % 100", "i % 50"))
        self.compile("main.c")
        self.tool("run", "--", "./prog")
        self.tool("simulate", place, status=2)
        self.trace("rare")
        (loop,) = json.loads(self.tool("simulate", "--format", "json").stdout)["loops"]
        self.assertIsNone(loop["compile_time"])

        (trace,) = (self.folder / ".dp-hybrid/traces").glob("*.trace")
        trace.write_bytes(trace.read_bytes()[:-9])
        self.assertIn("damaged", self.tool("simulate", place, status=2).stderr)


if __name__ == "__main__":
    unittest.main()
