#!/usr/bin/env python3
"""Runs all the benchmarks against kept builds, adds the results to a history and draws its trends.

The exit status is 1 if a case has regressed or failed, and 2 if none could be tried.
"""

import argparse
import fcntl
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from datetime import UTC, datetime
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

import commands
from end_to_end import Comparison, Profiled
from history import Case, History, Night
from judging import Contender
from measuring import Failure, Figures, measure
from trends import render
from workloads import WORKLOADS, Kind, Workload
from workshop import Workshop

SOURCE = Path(__file__).resolve().parent.parent
TOOL = "bin/dp-hybrid"
HOT_PATHS = "bin/hot-paths"
CANNOT_RUN = 2


def whole_run(workload: Workload, workshop: Workshop, build: Path, is_kept: bool) -> Contender:
    if is_kept:
        return Profiled(workload, workshop, build / TOOL, "reference").run
    return Comparison(workload, workshop, build / TOOL).round


def command(name: str, workshop: Workshop, build: Path, is_kept: bool) -> Contender:
    return commands.ready(name, workshop, build / TOOL, "reference" if is_kept else "profiled")


def hot_path(name: str, workshop: Workshop, build: Path, _is_kept: bool) -> Contender:
    def run() -> Figures:
        options = [f"--benchmark_filter=^{re.escape(name)}$", "--benchmark_format=json"]
        options += ["--benchmark_min_time=0.1"]
        output = measure([build / HOT_PATHS, *options], workshop.subfolder("runs")).output
        results = json.loads(output or "{}").get("benchmarks") or [{}]
        if "items_per_second" not in results[0]:
            raise Failure(results[0].get("error_message", f"{name} counted no items"))
        return {"nanoseconds": 1e9 / results[0]["items_per_second"]}

    return run


def all_cases(build: Path, workshop: Workshop) -> Iterator[Case]:
    costs = ("seconds", "megabytes")
    for name, workload in WORKLOADS.items():
        contender = partial(whole_run, workload, workshop)
        yield Case(name, "Whole runs", (*costs, "profiled_accesses"), contender)
    for name in commands.JOBS:
        yield Case(name, "Commands", costs, partial(command, name, workshop))
    listed = measure([build / HOT_PATHS, "--benchmark_list_tests"], workshop.subfolder("runs"))
    for name in listed.output.decode().split():
        yield Case(name, "Hot paths", ("nanoseconds",), partial(hot_path, name, workshop))


def choose(cases: list[Case], patterns: list[str]) -> list[Case]:
    for pattern in patterns:
        if not any(fnmatch(case.name, pattern) for case in cases):
            names = ", ".join(case.name for case in cases)
            raise Failure(f"no case matches {pattern}; there are {names}")
    rare = {name for name, workload in WORKLOADS.items() if workload.kind == Kind.OPT_IN}
    if not patterns:
        return [case for case in cases if case.name not in rare]
    return [case for case in cases if any(fnmatch(case.name, pattern) for pattern in patterns)]


def install(build: Path, prefix: Path) -> None:
    measure(["cmake", "--install", build, "--prefix", prefix], build)
    shutil.copy(build / HOT_PATHS, prefix / HOT_PATHS)


def tonight() -> Night:
    describe = ["git", "describe", "--always", "--dirty"]
    commit = subprocess.run(describe, cwd=SOURCE, capture_output=True, text=True).stdout.strip()
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    machine = f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else os.uname().machine}"
    return Night(datetime.now(UTC).isoformat(timespec="seconds"), commit, machine)


def parse_options() -> argparse.Namespace:
    state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help="names or patterns (default: all but 2-gb)")
    parser.add_argument("--build", type=Path, default=SOURCE / "build")
    parser.add_argument("--folder", type=Path, default=SOURCE / "build/workloads")
    parser.add_argument("--history", type=Path, default=state / "dp-hybrid/benchmarks")
    parser.add_argument("--accept", action="store_true", help="make this build the reference")
    options = parser.parse_args()
    options.history = options.history.resolve()
    if options.history.is_relative_to(SOURCE):
        parser.error(f"the history must outlive the checkout, so it cannot lie in {SOURCE}")
    return options


def main() -> int:
    options = parse_options()
    options.history.mkdir(parents=True, exist_ok=True)
    # Two nights at once would slow each other, and drop each other's builds.
    fcntl.flock(os.open(options.history, os.O_RDONLY), fcntl.LOCK_EX)
    history, night = History(options.history), tonight()
    build = history.keep(partial(install, options.build.absolute()))
    cases = list(all_cases(history.builds / build, Workshop(options.folder)))
    for case in choose(cases, options.cases):
        outcome = night.outcomes[case.name] = history.try_case(case, build, options.accept)
        print(f"{case.name}: {outcome.describe()}", flush=True)
    history.add(night)

    page = options.history / "trends.html"
    page.write_text(render(history.nights), encoding="utf-8")
    alarms = [name for name, outcome in night.outcomes.items() if outcome.alarms]
    print(f"Regressed or failed: {', '.join(alarms) or 'none'}\nTrends: {page}")
    return 1 if alarms else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (Failure, OSError) as failure:
        print(failure, file=sys.stderr)
        sys.exit(CANNOT_RUN)
