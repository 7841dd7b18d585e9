#!/usr/bin/env python3
"""Times the analysis of saved events on one core and on two. Then takes each stage's processor
time with 1 to 64 shards, and projects what more cores would gain.

A stage has one batch at a time, so no run is shorter than its slowest stage.
"""

import argparse
import os
import statistics
from pathlib import Path

from end_to_end import Profiled
from measuring import measure, print_head, print_row
from workloads import WORKLOADS
from workshop import Workshop

SHARDS = (1, 4, 16, 64)
CORES = 16


def compare_cores(profiled: Profiled) -> None:
    folder = profiled.workshop.empty_subfolder("runs", profiled.name)
    measure([profiled.tool.with_name("saved-events"), *profiled.program.command], folder)
    lines = (folder / "stderr").read_text().splitlines()
    rounds = [(float(one), float(two)) for one, two in map(str.split, lines)]
    print_head("Saved events", "One core", "Two cores", "Gain")
    print_row(
        profiled.name,
        *(f"{statistics.median(times):.1f} s" for times in zip(*rounds)),
        f"{statistics.median(one / two for one, two in rounds):.2f}×",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", nargs="?", default="bzip2-prose", choices=WORKLOADS)
    parser.add_argument("--tool", type=Path, default=Path("build/bin/dp-hybrid"))
    parser.add_argument("--folder", type=Path, default=Path("build/workloads"))
    options = parser.parse_args()
    workshop = Workshop(options.folder)
    profiled = Profiled(WORKLOADS[options.name], workshop, options.tool.absolute())
    compare_cores(profiled)
    note = workshop.folder / "stage-times"
    os.environ["DP_HYBRID_STAGE_TIMES"] = str(note)

    print_head(
        *("Shards", "Decode", "Registers", "Shards, all", "Slowest over mean", "Flows, all"),
        *("Tally", f"Projected gain on {CORES} cores"),
    )
    one_core = 0.0
    for count in SHARDS:
        profiled.run("--jobs", str(2 * count))
        times = [float(word) for word in note.read_text().split()]
        decode, registers, *memory, tally = times
        shards, flows = memory[:count], memory[count:]
        one_core = one_core or sum(times)
        print_row(
            str(count),
            *(f"{seconds:.1f} s" for seconds in (decode, registers, sum(shards))),
            f"{max(shards) * count / sum(shards):.1f}×",
            *(f"{seconds:.1f} s" for seconds in (sum(flows), tally)),
            f"{one_core / max(*times, sum(times) / CORES):.1f}×",
        )


if __name__ == "__main__":
    main()
