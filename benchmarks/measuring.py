"""Runs one command, and takes its time and memory."""

import os
import shlex
import statistics
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]
Figures = dict[str, float]

# Results must land in the folder of each measurement.
os.environ.pop("DP_HYBRID_DIR", None)


class Failure(Exception):
    """A measured command failed, or gave a wrong result."""


@dataclass(frozen=True)
class Measurement:
    seconds: float
    cpu_seconds: float
    megabytes: float  # The peak of the largest of its processes.
    output: bytes


def noting_peak(command: Command, note: Path) -> Command:
    """A child of Python would start with Python's peak, so GNU time goes between."""
    return ["time", "--format=%M", f"--output={note}", *command]


def noted_megabytes(note: Path) -> float:
    return int(note.read_text()) * 1024 / 1e6


def measure(command: Command, folder: Path) -> Measurement:
    note = folder.absolute() / "peak"
    with open(folder / "stdout", "w+b") as output, open(folder / "stderr", "w+b") as errors:
        start = time.perf_counter()
        with subprocess.Popen(
            noting_peak(command, note),
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=errors,
        ) as child:
            _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if status != 0:
            said = errors.read()[-1000:].decode(errors="replace").strip()
            raise Failure(f"`{shlex.join(map(str, command))[:200]}` failed in {folder}:\n{said}")
        cpu_seconds = usage.ru_utime + usage.ru_stime
        return Measurement(seconds, cpu_seconds, noted_megabytes(note), output.read())


def medians(rounds: list[Figures]) -> Figures:
    return {name: statistics.median(each[name] for each in rounds) for name in rounds[0]}


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_head(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")
