#!/usr/bin/env python3
"""Times the commands around a profile, each on a small and a large project."""

import argparse
import shlex
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from inputs import PROGRAMS
from measuring import Command, Failure, Figures, measure, medians, print_head, print_row
from workloads import BZIP2, SOLVER, SQLITE
from workshop import Workshop, instrumenting

MERGED_RUNS = 1000
FORMATS = ("text", "json", "html", "sarif", "dot")


@dataclass(frozen=True)
class Project:
    """What the commands work on. Each method gives a folder to start one in."""

    workshop: Workshop
    tool: Path
    side: str
    large: bool

    def empty(self, purpose: str = "scratch") -> Path:
        size = "large" if self.large else "small"
        return self.workshop.empty_subfolder("commands", self.side, size, purpose)

    @cached_property
    def program(self) -> Command:
        subject = SQLITE if self.large else SOLVER
        return [self.workshop.build(subject, instrumenting(self.tool, self.side)).path]

    @cached_property
    def profiled(self) -> Path:
        folder = self.empty("profiled")
        orders = ["-init", str(PROGRAMS / "orders.sql"), ":memory:", ".quit"]
        measure([self.tool, "run", "--", *self.program, *(orders if self.large else [])], folder)
        return folder

    @cached_property
    def many_runs(self) -> Path:
        """Copies of one run, which cost what different runs would: a run is known by its name."""
        folder = self.empty("many-runs")
        (run,) = self.traced.glob(".dp-hybrid/runs/*.run")
        for number in range(MERGED_RUNS):
            shutil.copy(run, folder / f"{number:020}-{number:08x}.run")
        return folder

    def sources(self, purpose: str = "scratch") -> Path:
        folder = self.empty(purpose)
        if self.large:
            shutil.copytree(self.workshop.source_folder(BZIP2), folder, dirs_exist_ok=True)
        else:
            shutil.copy(PROGRAMS / SOLVER.sources, folder)
        return folder

    @property
    def build(self) -> Command:
        return ["build", "--", "make", "bzip2"] if self.large else ["build"]

    @cached_property
    def traced(self) -> Path:
        """bzip2's move-to-front loop, or the solver's loop over rows."""
        folder = self.sources("traced")
        measure([self.tool, *self.build], folder)
        if self.large:
            run = "--trace compress.c:163 -- ./bzip2 -c manual.xml"
        else:
            run = f"--trace {SOLVER.sources}:19 -- ./prog 100"
        measure([self.tool, "run", *shlex.split(run)], folder)
        return folder


Job = Callable[[Project], tuple[Path, Command]]


def report(format_name: str) -> Job:
    subject = ["main"] if format_name == "dot" else []
    return lambda project: (project.profiled, ["report", "--format", format_name, *subject])


COMMANDS: dict[str, Job] = {
    "build": lambda project: (project.sources(), project.build),
    "run": lambda project: (project.empty(), ["run", "--", *project.program, "--version"]),
    **{f"report-{name}": report(name) for name in FORMATS},
    "merge": lambda project: (project.empty(), ["merge", project.many_runs]),
    "simulate-windows": lambda project: (project.profiled, ["simulate", "--windows"]),
    "simulate-trace": lambda project: (project.traced, ["simulate"]),
    "patch": lambda project: (project.traced, ["patch", "--cores", "16"]),
}
JOBS = {
    f"{name}-{size}": (job, size == "large")
    for name, job in COMMANDS.items()
    for size in ("small", "large")
}


def ready(name: str, workshop: Workshop, tool: Path, side: str) -> Callable[[], Figures]:
    job, large = JOBS[name]
    project = Project(workshop, tool, side, large)

    def run() -> Figures:
        folder, arguments = job(project)
        taken = measure([tool, *arguments], folder)
        return {"seconds": taken.seconds, "megabytes": taken.megabytes}

    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"some of {', '.join(COMMANDS)} (default: all)")
    parser.add_argument("--tool", type=Path, default=Path("build/bin/dp-hybrid"))
    parser.add_argument("--folder", type=Path, default=Path("build/workloads"))
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    if unknown := set(options.names) - set(COMMANDS):
        parser.error(f"no command {', '.join(unknown)}; there are {', '.join(COMMANDS)}")
    workshop = Workshop(options.folder)

    print_head("Command", "Small", "Large")
    for name in options.names or COMMANDS:
        cells = []
        for size in ("small", "large"):
            run = ready(f"{name}-{size}", workshop, options.tool.absolute(), "profiled")
            taken = medians([run() for _ in range(max(options.repeats, 1))])
            cells.append(f"{taken['seconds']:.2f} s, {taken['megabytes']:,.0f} MB")
        print_row(name, *cells)


if __name__ == "__main__":
    try:
        main()
    except Failure as failure:
        sys.exit(str(failure))
