#!/usr/bin/env python3
"""Compares the processor time of a run with tasks and of one with --no-tasks.

The two share one core at the same time, so that a busy machine slows them alike.
"""

import argparse
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from end_to_end import Profiled
from measuring import measure, print_head, print_row
from workloads import WORKLOADS, Kind, Program, Workload
from workshop import Workshop

RECURSIONS = Program("recursions", "recursions.c")
SIZES = {"merge-sort": 1_000_000, "quicksort": 1_000_000, "tree-walk": 19, "fibonacci": 36}
CASES = {name: each for name, each in WORKLOADS.items() if each.kind == Kind.IRREGULAR} | {
    name: Workload(name, RECURSIONS, f"{name} {size}") for name, size in SIZES.items()
}


def cpu_seconds(profiled: Profiled, *options: str) -> float:
    folder = profiled.workshop.empty_subfolder("runs", profiled.name + "".join(options))
    run = [str(profiled.tool), "run", "--jobs", "1", *options, "--", *profiled.program.command]
    return measure(run, folder).cpu_seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=CASES, help=f"some of {', '.join(CASES)}")
    parser.add_argument("--tool", type=Path, default=Path("build/bin/dp-hybrid"))
    parser.add_argument("--folder", type=Path, default=Path("build/workloads"))
    options = parser.parse_args()
    if unknown := set(options.names) - set(CASES):
        parser.error(f"no program {', '.join(unknown)}")
    workshop = Workshop(options.folder)
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    print_head("Program", "Without tasks", "Tasks add")
    for name in options.names:
        profiled = Profiled(CASES[name], workshop, options.tool.absolute())
        with ThreadPoolExecutor() as pool:
            with_tasks = pool.submit(cpu_seconds, profiled)
            without = cpu_seconds(profiled, "--no-tasks")
        print_row(name, f"{without:.1f} s", f"{with_tasks.result() / without - 1:.0%}")


if __name__ == "__main__":
    main()
