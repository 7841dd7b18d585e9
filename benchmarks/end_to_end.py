#!/usr/bin/env python3
"""Times whole `dp-hybrid run`s against the native program and ThreadSanitizer.

The three take turns, so that a busy machine slows all alike, and the medians are compared.
"""

import argparse
import json
import shlex
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

from measuring import Failure, Figures, measure, medians, noted_megabytes, noting_peak
from measuring import print_head, print_row
from workloads import WORKLOADS, Kind, Workload
from workshop import NATIVE, TSAN, Compiler, Workshop, instrumenting

MOST_MEAN_SLOWDOWN = 8
MEMORY_ALLOWANCE = 100  # Megabytes.
FLAT = 1.1


class Plain:
    """A workload without dp-hybrid."""

    def __init__(self, workload: Workload, workshop: Workshop, compiler: Compiler):
        self.executable = workshop.build(workload.program, compiler)
        self.command = [str(self.executable.path), *workshop.arguments(workload)]
        self.folder = workshop.subfolder("runs", workload.name)


class Profiled:
    """A workload under one build of dp-hybrid."""

    def __init__(self, workload: Workload, workshop: Workshop, tool: Path, side: str = "profiled"):
        self.name, self.workshop, self.tool = workload.name, workshop, tool
        self.program = Plain(workload, workshop, instrumenting(tool, side))
        self.output = b""

    def run(self, *options: str) -> Figures:
        folder = self.workshop.empty_subfolder("runs", self.name)
        # The kernel reports the larger of the two processes' peaks, so the program gives its own.
        program = noting_peak(self.program.command, folder / "own-peak")
        taken = measure([self.tool, "run", *options, "--", *program], folder)
        self.output = taken.output
        report = json.loads(measure([self.tool, "report", "--format", "json"], folder).output)
        if not report["runs"][0]["complete"]:
            raise Failure(f"{self.name}: the profile is incomplete")
        accesses = report["accesses"]
        return {
            "seconds": taken.seconds,
            "cores": taken.cpu_seconds / taken.seconds,
            "megabytes": taken.megabytes + noted_megabytes(folder / "own-peak"),
            "profiled_accesses": accesses["all"] - accesses["saved"],
            "accesses_per_second": (accesses["all"] - accesses["saved"]) / taken.seconds,
            "proved_share": accesses["saved"] / max(accesses["all"], 1),
        }


class Comparison:
    """A workload's three builds, which one round runs in turn."""

    def __init__(self, workload: Workload, workshop: Workshop, tool: Path, with_tsan: bool = True):
        self.native = Plain(workload, workshop, NATIVE)
        self.tsan = Plain(workload, workshop, TSAN) if with_tsan else None
        self.profiled = Profiled(workload, workshop, tool)

    def round(self, *options: str) -> Figures:
        native = measure(self.native.command, self.native.folder)
        figures = self.profiled.run(*options)
        if self.profiled.output != native.output or not native.output:
            raise Failure(f"{self.profiled.name}: the profiled program's output differs")
        if self.tsan:
            seconds = measure(self.tsan.command, self.tsan.folder).seconds
            figures["tsan_slowdown"] = seconds / native.seconds
        build_seconds = self.profiled.program.executable.build_seconds
        return figures | {
            "native_seconds": native.seconds,
            "native_megabytes": native.megabytes,
            "slowdown": figures["seconds"] / native.seconds,
            "build_seconds": build_seconds,
            "build_ratio": build_seconds / self.native.executable.build_seconds,
        }


def mean_of_irregular(results: dict[str, Figures], figure: str) -> float | None:
    """None unless they all ran, since a mean of some is not comparable."""
    names = [name for name, workload in WORKLOADS.items() if workload.kind == Kind.IRREGULAR]
    if not all(figure in results.get(name, {}) for name in names):
        return None
    return statistics.geometric_mean(results[name][figure] for name in names)


def print_workload(name: str, rounds: list[Figures]) -> None:
    median = medians(rounds)
    slowdowns = sorted(each["slowdown"] for each in rounds)
    print_row(
        name,
        f"{median['native_seconds']:.2f} s",
        f"{median['tsan_slowdown']:.1f}×" if "tsan_slowdown" in median else "",
        f"{median['slowdown']:.1f}× ({slowdowns[0]:.1f} to {slowdowns[-1]:.1f})",
        f"{median['cores']:.2f}",
        f"{median['megabytes']:.0f} MB ({median['native_megabytes']:.0f} MB)",
        f"{median['accesses_per_second'] / 1e6:.0f} M",
        f"{median['proved_share']:.0%}",
        f"{median['build_seconds']:.1f} s ({median['build_ratio']:.1f}×)",
    )


def targets(results: dict[str, Figures]) -> Iterator[tuple[str, float, float]]:
    """What is limited, its value and its limit."""
    if mean := mean_of_irregular(results, "slowdown"):
        yield "Irregular programs: geometric mean of the slowdowns", mean, MOST_MEAN_SLOWDOWN
        if tsan := mean_of_irregular(results, "tsan_slowdown"):
            yield "The same, against ThreadSanitizer's", mean, tsan
    for name, figures in results.items():
        workload = WORKLOADS[name]
        if workload.most_slowdown:
            yield f"{name}: slowdown", figures["slowdown"], workload.most_slowdown
        if workload.most_seconds:
            yield f"{name}: seconds", figures["seconds"], workload.most_seconds
        if workload.most_memory:
            times = (figures["megabytes"] - MEMORY_ALLOWANCE) / figures["native_megabytes"]
            what = f"{name}: memory less {MEMORY_ALLOWANCE} MB, over the program's own"
            yield what, times, workload.most_memory
        if short := results.get(workload.tenfold_of):
            growth = figures["megabytes"] / short["megabytes"]
            yield f"{name}: memory over {workload.tenfold_of}'s", growth, FLAT


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    usual = [name for name, workload in WORKLOADS.items() if workload.kind != Kind.OPT_IN]
    rare = [name for name in WORKLOADS if name not in usual]
    listed = f"some of {', '.join(usual)} (the default) and {', '.join(rare)}"
    parser.add_argument("names", nargs="*", default=usual, help=listed)
    parser.add_argument("--tool", type=Path, default=Path("build/bin/dp-hybrid"))
    parser.add_argument("--folder", type=Path, default=Path("build/workloads"))
    parser.add_argument("--repeats", type=int, default=3, help="0 only builds")
    parser.add_argument("--no-tsan", action="store_true", help="leave ThreadSanitizer out")
    parser.add_argument("--options", default="", help="for `run`, as in --options='--jobs 1'")
    options = parser.parse_args()
    if unknown := set(options.names) - set(WORKLOADS):
        parser.error(f"no workload {', '.join(unknown)}; there are {', '.join(WORKLOADS)}")
    return options


def main() -> None:
    options = parse_options()
    workshop, tool = Workshop(options.folder), options.tool.absolute()
    comparisons = {
        name: Comparison(WORKLOADS[name], workshop, tool, not options.no_tsan)
        for name in options.names
    }
    if options.repeats < 1:
        for name, comparison in comparisons.items():
            print(f"{name}: {shlex.join(comparison.profiled.program.command)}")
        return

    print_head(
        *("Workload", "Native", "ThreadSanitizer", "dp-hybrid", "Cores busy"),
        *("Memory (native)", "Accesses a second", "Proved away", "Build"),
    )
    results = {}
    for name, comparison in comparisons.items():
        rounds = [comparison.round(*shlex.split(options.options)) for _ in range(options.repeats)]
        print_workload(name, rounds)
        results[name] = medians(rounds)
    print_head("Target", "Measured", "At most", "")
    for what, value, limit in targets(results):
        print_row(what, f"{value:.2f}", f"{limit:.3g}", "met" if value <= limit else "missed")


if __name__ == "__main__":
    try:
        main()
    except Failure as failure:
        sys.exit(str(failure))
