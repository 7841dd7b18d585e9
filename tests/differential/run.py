#!/usr/bin/env python3
"""Checks dp-hybrid against a brute-force oracle on random C programs.

A program depends on its seed alone, so `--seed S --count 1` repeats one that failed.
"""

import argparse
import shlex
import shutil
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from batches import Batch, Run, Tally, check_batch
from cases import make_case
from comparison import describe_expected, name_of
from oracle.verdicts import VERDICTS

PROGRESS_EVERY = 500
JOB_COUNTS = ("1", "2", "5")
OPTIMISATION_LEVELS = ("-O2", "-O0")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    mode = parser.add_mutually_exclusive_group(required=True)
    mode.add_argument("--tool", metavar="PATH", help="the dp-hybrid executable")
    mode.add_argument("--compiler", metavar="CC", help="check only the oracle's checksums, with CC")
    mode.add_argument("--show", action="store_true", help="print the programs and their findings")
    parser.add_argument("--seed", type=int, default=1, help="of the first program")
    parser.add_argument("--count", type=int, default=300, help="of programs")
    parser.add_argument(
        "--both", action="store_true", help="also with --no-static, and solving all"
    )
    parser.add_argument("--run-flags", default="", help="for example --run-flags='--jobs 2'")
    parser.add_argument("--cflags", help="by default, batches alternate between -O2 and -O0")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="save batches and failed programs")
    parser.add_argument("--batch-size", type=int, default=50, help="programs in one C file")
    parser.add_argument("--workers", type=int, default=2, help="batches checked at a time")
    parser.add_argument("--max-shown", type=int, default=10, help="failures printed in full")
    options = parser.parse_args()
    if options.seed < 0 or min(options.count, options.batch_size, options.workers) < 1:
        parser.error("--seed must be 0 or more; --count, --batch-size and --workers 1 or more")
    if executable := options.tool or options.compiler:
        if not (found := shutil.which(executable)):
            parser.error(f"{executable} is not an executable")
        options.executable = str(Path(found).absolute())
    return options


def plan_batches(options: argparse.Namespace, seeds: range) -> Iterator[Batch]:
    tool = options.tool and options.executable
    for number, first in enumerate(seeds[:: options.batch_size]):
        level = OPTIMISATION_LEVELS[number % len(OPTIMISATION_LEVELS)]
        compiler = [tool, "cc"] if tool else [options.executable]
        flags = shlex.split(options.run_flags)
        if not any(flag.startswith("--jobs") for flag in flags):
            flags += ["--jobs", JOB_COUNTS[number % len(JOB_COUNTS)]]
        others = [Run([*flags, "--no-static"]), Run(flags, solves_all=True)]
        yield Batch(
            range(first, min(first + options.batch_size, seeds.stop)),
            tool,
            compiler + shlex.split(options.cflags or level),
            [Run(flags), *others * options.both],
            options.keep,
        )


def show(seeds: range) -> None:
    for case in map(make_case, seeds):
        print(case.numbered_source())
        for line, (exact, *_) in sorted(case.prediction.loops.items()):
            clauses = f"private {sorted(exact.private)}, reductions {sorted(exact.reductions)}"
            print(f"line {line}: {exact.verdict}, {clauses}")
            for key, dependence in exact.dependences.items():
                print(f"  {name_of(key)}: {describe_expected(key, dependence)}")


def print_summary(tally: Tally) -> None:
    loops = max(tally.verdicts.total(), 1)
    mix = ", ".join(f"{tally.verdicts[verdict] / loops:.0%} {verdict}" for verdict in VERDICTS)
    print(f"{tally.verdicts.total()} loops: {mix}; {tally.proved} proved")
    for concession, count in sorted(tally.concessions.items()):
        print(f"{count} conservative answers accepted: {concession}")
    print(f"{tally.passed} passed, {len(tally.failures)} failed")


def main() -> int:
    options = parse_options()
    seeds = range(options.seed, options.seed + options.count)
    if options.show:
        show(seeds)
        return 0
    total = Tally()
    with ProcessPoolExecutor(options.workers) as pool:
        for tally in pool.map(check_batch, plan_batches(options, seeds)):
            for number, failure in enumerate(tally.failures, len(total.failures)):
                in_full = number < options.max_shown
                print(failure if in_full else failure.partition("\n")[0], flush=True)
            total.add(tally)
            if (done := total.passed + len(total.failures)) % PROGRESS_EVERY == 0:
                print(f"{done} checked, {len(total.failures)} failed", file=sys.stderr, flush=True)
    print_summary(total)
    return 1 if total.failures else 0


if __name__ == "__main__":
    sys.exit(main())
