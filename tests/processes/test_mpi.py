"""Each rank under Open MPI's launcher writes one run. The ranks talk over loopback only."""

import unittest

from harness import TOOL
from process_test import ProcessTest

RING = """
    #include <mpi.h>
    #include <stdio.h>
    double cells[101];
    int main(int argc, char **argv) {
      int rank, size, ranks[4];
      double sum = 0, last;
      MPI_Init(&argc, &argv);
      MPI_Comm_rank(MPI_COMM_WORLD, &rank);
      MPI_Comm_size(MPI_COMM_WORLD, &size);
      for (int i = 0; i < 100; i++) cells[i] = i * rank; // filling
      for (int i = 0; i < 100; i++) cells[i + rank / 3] = cells[i] + 1; // last_rank
      for (int i = 0; i < 100; i++) sum += cells[i]; // summing
      for (int i = 0; i < 100; i++) last = cells[i]; // sent
      for (int i = 0; i < 3; i++) // passing
        MPI_Sendrecv(cells + 2 * i + 1, 2, MPI_DOUBLE, (rank + 1) % size, 0, cells + 2 * i + 4, 2,
                     MPI_DOUBLE, (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
      MPI_Reduce(&last, cells, 1, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
      // Only the root's datatype has to be valid.
      MPI_Datatype type = rank == 0 ? MPI_INT : MPI_DATATYPE_NULL;
      MPI_Gather(&rank, 1, MPI_INT, ranks, 1, type, 0, MPI_COMM_WORLD);
      if (rank == 0) printf("%g %g %d", sum, cells[0], ranks[3]);
      MPI_Finalize();
    }
"""

LAUNCH = """mpirun --allow-run-as-root --oversubscribe --bind-to none --host localhost:4 -n 4
    --mca pml ob1 --mca btl self,tcp --mca mpi_yield_when_idle 1
    --mca btl_tcp_if_include lo --mca oob_tcp_if_include lo""".split()


class Mpi(ProcessTest):
    def test_four_ranks(self) -> None:
        self.write({"ring.c": RING})
        self.tool("build", "--", "mpicc", "ring.c", "-o", "prog")
        output = self.call(*LAUNCH, TOOL, "run", "--jobs", "1", "--", "./prog").stdout
        self.assertEqual(output, "20100 199 3")
        self.assertEqual(self.completeness(), [True] * 4)
        self.assert_verdicts(
            filling="parallel",
            last_rank="sequential",
            summing="reduction",
            sent="parallel",
            passing="sequential",
        )
        loops = {self.tag(loop): loop for loop in self.report()["loops"]}
        self.assertIn({"variable": "last", "clause": "lastprivate"}, loops["sent"]["private"])
        self.assertIn(
            "MPI_Sendrecv", [blocker["subject"] for blocker in loops["passing"]["blockers"]]
        )
        flows = [
            (each["min_distance"], each["max_distance"])
            for each in loops["passing"]["dependences"]
            if (each["kind"], each["variable"]) == ("RAW", "cells")
        ]
        self.assertEqual(flows, [(1, 2)])


if __name__ == "__main__":
    unittest.main()
