#!/usr/bin/env python3
"""Times whole `dp-hybrid run`s against the native program and ThreadSanitizer.

The three take turns, so that a busy machine slows all alike, and the medians are compared.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from workloads import Workload, prepare

MEGABYTE = 1000 * 1000 / 1024  # In the kibibytes that the kernel counts.


@dataclass(frozen=True)
class Measurement:
    seconds: float
    cpu_seconds: float
    peak_kibibytes: int
    output: bytes


def measure(command: list[str], folder: Path) -> Measurement:
    with open(folder / "stdout", "w+b") as output, open(folder / "stderr", "wb") as errors:
        start = time.perf_counter()
        child = subprocess.Popen(command, cwd=folder, stdout=output, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        if status != 0:
            sys.exit(f"{command[0]} failed; see {folder / 'stderr'}")
        output.seek(0)
        return Measurement(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss, output.read())


def build(workload: Workload, tool: str, folder: Path) -> float:
    """Builds the three programs, and returns how many times longer the instrumented one took."""
    is_c = workload.sources[0].suffix == ".c"
    clang = "clang-19" if is_c else "clang++-19"
    compilers = {
        "native": [clang],
        "tsan": [clang, "-fsanitize=thread"],
        "profiled": [tool, "cc" if is_c else "c++"],
    }
    flags = ["-O2", "-w", *map(str, workload.sources), "-o"]
    took = {name: measure([*cc, *flags, name], folder).seconds for name, cc in compilers.items()}
    return took["profiled"] / took["native"]


def compare(workload: Workload, tool: str, folder: Path, repeats: int) -> str:
    folder.mkdir(exist_ok=True)
    build_ratio = build(workload, tool, folder)
    # The kernel reports the larger of the two processes' peaks, so the program gives its own.
    profile = [tool, "run", "--", "time", "--format=%M", "--output=peak", "./profiled"]
    native, tsan, profiled = [], [], []
    for _ in range(repeats):
        shutil.rmtree(folder / ".dp-hybrid", ignore_errors=True)
        native.append(measure(["./native", *workload.arguments], folder))
        tsan.append(measure(["./tsan", *workload.arguments], folder))
        profiled.append(measure([*profile, *workload.arguments], folder))
        if profiled[-1].output != native[-1].output:
            sys.exit(f"{workload.name}: the profiled program's output differs")

    base = statistics.median(run.seconds for run in native)
    slowdowns = sorted(run.seconds / base for run in profiled)
    peak = max(run.peak_kibibytes for run in profiled) + int((folder / "peak").read_text())
    cells = [
        workload.name,
        f"{base:.2f} s",
        f"{statistics.median(run.seconds for run in tsan) / base:.1f}×",
        f"{statistics.median(slowdowns):.1f}× ({slowdowns[0]:.1f} to {slowdowns[-1]:.1f})",
        f"{statistics.median(run.cpu_seconds / run.seconds for run in profiled):.2f}",
        f"{peak / MEGABYTE:.0f} MB",
        f"{build_ratio:.1f}×",
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="the workloads to run (default: all)")
    parser.add_argument("--tool", type=Path, default=Path("build/bin/dp-hybrid"))
    parser.add_argument("--folder", type=Path, default=Path("build/workloads"))
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    folder = options.folder.absolute()
    folder.mkdir(parents=True, exist_ok=True)

    workloads = {workload.name: workload for workload in prepare(folder)}
    if unknown := set(options.names) - set(workloads):
        parser.error(f"no workload {', '.join(unknown)}; there are {', '.join(workloads)}")
    print("| Workload | Native | ThreadSanitizer | dp-hybrid | Cores busy | Memory | Build |")
    print("|---|---|---|---|---|---|---|")
    for name in options.names or workloads:
        row = compare(workloads[name], str(options.tool.absolute()), folder / name, options.repeats)
        print(row, flush=True)


if __name__ == "__main__":
    main()
