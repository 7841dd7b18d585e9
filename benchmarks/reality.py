#!/usr/bin/env python3
"""Compares the DOALL and DOACROSS models with real two-thread versions of the same loops.

It fails if a measured speed-up is not within a quarter of the prediction. It needs two idle cores.
"""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
from collections import defaultdict
from operator import itemgetter
from pathlib import Path

from inputs import PROGRAMS

SOURCE = PROGRAMS / "two_threads.c"
TOLERANCE = 0.25
HAND_OFFS = 1024
# Threads that sleep or share a core are not the machine that is modelled.
OPENMP = {"OMP_WAIT_POLICY": "active", "OMP_PROC_BIND": "true"}


def output_of(command: list[str], folder: Path, settings: dict[str, str] | None = None) -> str:
    environment = {**os.environ, **(settings or {})}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{done.stderr}")
    return done.stdout


def predictions(tool: str, folder: Path) -> dict[str, tuple[str, float]]:
    """For each loop that the source marks, its model and that model's speed-up."""
    shutil.rmtree(folder / ".dp-hybrid", ignore_errors=True)
    output_of([tool, "cc", str(SOURCE), "-lm", "-o", "profiled"], folder)
    output_of([tool, "run", "--", "./profiled"], folder)
    machine = ["--machine", "multicore", "--cores", "2"]
    simulated = output_of([tool, "simulate", "--windows", *machine, "--format", "json"], folder)
    lines = SOURCE.read_text().splitlines()
    found = {}
    for loop in sorted(json.loads(simulated)["loops"], key=itemgetter("line")):
        if mark := re.search(r"// (doall|doacross) (\w+)$", lines[loop["line"] - 1]):
            found[mark[2]] = mark[1], loop["speed_ups"][0][mark[1]]
    return found


def measurements(folder: Path, rounds: int) -> dict[str, list[tuple[float, float]]]:
    """For each loop and round, its seconds on one thread and on two."""
    output_of(["gcc", "-O2", "-fopenmp", str(SOURCE), "-lm", "-o", "native"], folder)
    seconds = defaultdict(list)
    for line in output_of(["./native", str(rounds)], folder, OPENMP).splitlines():
        name, alone, together = line.split()
        seconds[name].append((float(alone), float(together)))
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", type=Path, default=Path("build/bin/dp-hybrid"))
    parser.add_argument("--folder", type=Path, default=Path("build/reality"))
    parser.add_argument("--rounds", type=int, default=101)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)

    predicted = predictions(str(options.tool.absolute()), options.folder)
    seconds = measurements(options.folder, options.rounds)
    print("| Loop | Model | Predicted | Measured (quartiles) | Difference |")
    print("|---|---|---|---|---|")
    misses = []
    for name, (model, prediction) in predicted.items():
        speed_ups = [alone / together for alone, together in seconds[name]]
        low, median, high = statistics.quantiles(speed_ups)
        difference = median / prediction - 1
        measured = f"{median:.2f} ({low:.2f} to {high:.2f})"
        print(f"| {name} | {model.upper()} | {prediction:.2f} | {measured} | {difference:+.0%} |")
        if abs(difference) > TOLERANCE:
            misses.append(name)
    hand_off = statistics.median(together for _, together in seconds["handOff"]) / HAND_OFFS
    print(f"\nPassing a signal and a value between the cores takes {hand_off * 1e9:.0f} ns.")
    if misses:
        sys.exit(f"Further than {TOLERANCE:.0%} from the prediction: {', '.join(misses)}")


if __name__ == "__main__":
    main()
