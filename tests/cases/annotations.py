"""Checks a JSON report against the `//?` comments of a program.

On a loop's line: a verdict (`a|b` allows either), then any KEY=VALUE of LOOP_CHECKS. A key may
repeat. On any line: `concurrent=NAME` or `ordered=NAME`, for the lines that share the name.
"""

import json
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]


@dataclass
class Loop:
    """A loop of the report, with the annotations on its line."""

    found: Json
    notes: list[tuple[str, str]]

    def about(self, field: str, variable: str) -> list[Json]:
        """The entries whose variable is this one, or has it as a part, as `s->block` has `s`."""
        whole_word = re.compile(rf"(?<!\w){re.escape(variable)}(?!\w)")
        return [entry for entry in self.found[field] if whole_word.search(entry["variable"])]

    def lists(self, field: str, detail: str, pair: str) -> bool:
        variable, _, wanted = pair.rpartition(":")
        return any(entry[detail] == wanted for entry in self.about(field, variable))

    def flows(self, measure: str) -> list[float]:
        """A measure of each RAW dependence on the `raw=` variable, or on any if there is none."""
        variable = dict(self.notes).get("raw")
        entries = self.about("dependences", variable) if variable else self.found["dependences"]
        return [entry[measure] for entry in entries if entry["kind"] == "RAW"]


FLAGS = {"yes": True, "no": False}

LOOP_CHECKS: dict[str, Callable[[Loop, str], object]] = {
    "verdict": lambda loop, value: loop.found["verdict"] in value.split("|"),
    "iterations": lambda loop, value: loop.found["iterations"] == int(value),
    "invocations": lambda loop, value: loop.found["invocations"] == int(value),
    "proved": lambda loop, value: loop.found["proved"] == FLAGS[value],
    "private": lambda loop, value: loop.about("private", value),
    "clause": lambda loop, value: loop.lists("private", "clause", value),
    "reduction": lambda loop, value: loop.lists("reductions", "operator", value),
    "raw": lambda loop, value: loop.lists("dependences", "kind", f"{value}:RAW"),
    "war": lambda loop, value: loop.lists("dependences", "kind", f"{value}:WAR"),
    "waw": lambda loop, value: loop.lists("dependences", "kind", f"{value}:WAW"),
    "distance": lambda loop, value: min(loop.flows("min_distance"), default=0) == int(value),
    "frequency": lambda loop, value: math.isclose(
        max(loop.flows("frequency"), default=0), float(value), rel_tol=0.02
    ),
    "obstacle": lambda loop, value: value in [entry["cause"] for entry in loop.found["blockers"]],
    "rewrite": lambda loop, value: bool((loop.found["suggestion"] or {}).get("rewrites"))
    == FLAGS[value],
    "speculate": lambda loop, value: loop.found["speculation"]["candidate"] == FLAGS[value],
    "strategy": lambda loop, value: loop.found["speculation"]["strategy"] == value,
}

# Each is given the most of its lines that any stage runs side by side, and how many there are.
TASK_CHECKS: dict[str, Callable[[int, int], bool]] = {
    "concurrent": lambda together, lines: together == lines,
    "ordered": lambda together, lines: together <= 1,
}


def read_notes(program: Path) -> Iterator[tuple[int, str, str]]:
    """Yields line, key and value."""
    for line, text in enumerate(program.read_text().splitlines(), start=1):
        for word in text.partition("//?")[2].split():
            key, _, value = word.rpartition("=")
            yield line, key or "verdict", value


def loop_faults(loops: list[Json], notes: list[tuple[str, str]]) -> Iterator[str]:
    if len(loops) != 1:
        yield f"expected one loop, found {len(loops)}"
        return
    loop = Loop(loops[0], notes)
    if unmet := [f"{key}={value}" for key, value in notes if not LOOP_CHECKS[key](loop, value)]:
        yield f"expected {' '.join(unmet)}, found {json.dumps(loop.found)}"


def most_side_by_side(groups: list[Json], lines: set[int]) -> int:
    most = 0
    for stage in (stage for group in groups for stage in group["stages"]):
        shares = {frozenset(lines.intersection(task["lines"])) for task in stage}
        most = max(most, sum(len(share) == 1 for share in shares))
    return most


def faults(program: Path, report: Json, ignored: frozenset[str] = frozenset()) -> list[str]:
    """One message for each line whose annotations the report does not meet."""

    def in_program(field: str) -> list[Json]:
        return [item for item in report.get(field, []) if Path(item["file"]).name == program.name]

    loop_notes: dict[int, list[tuple[str, str]]] = defaultdict(list)
    task_lines: dict[tuple[str, str], set[int]] = defaultdict(set)
    for line, key, value in read_notes(program):
        if key in TASK_CHECKS:
            task_lines[key, value].add(line)
        elif key not in LOOP_CHECKS:
            raise ValueError(f"{program}:{line}: `{key}` is not one of {', '.join(LOOP_CHECKS)}")
        elif key not in ignored:
            loop_notes[line].append((key, value))

    found = []
    for line, notes in loop_notes.items():
        loops = [loop for loop in in_program("loops") if loop["line"] == line]
        found += [f"{program.name}:{line}: {fault}" for fault in loop_faults(loops, notes)]
    for (key, name), lines in task_lines.items():
        if not TASK_CHECKS[key](most_side_by_side(in_program("task_groups"), lines), len(lines)):
            found.append(f"{program.name}:{min(lines)}: expected {key}={name} for {sorted(lines)}")
    return found
