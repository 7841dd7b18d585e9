"""Compares the loops of a JSON report with the oracle's findings."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from oracle.verdicts import Dependence, DependenceKey, Finding

FREQUENCY_TOLERANCE = 0.01  # In iterations: rounding in the report, never a miscount.


@dataclass
class Outcome:
    faults: list[str] = field(default_factory=list)
    concessions: list[str] = field(default_factory=list)


def compare(expected: dict[int, list[Finding]], loops: list[dict]) -> Outcome:
    outcome = Outcome()
    for line in sorted(expected.keys() | {loop["line"] for loop in loops}):
        found = [loop for loop in loops if loop["line"] == line]
        wanted = int(line in expected)
        if len(found) != wanted:
            outcome.faults.append(f"line {line}: expected {wanted} loops, found {len(found)}")
            continue
        attempts = [(list(_differences(finding, found[0])), finding) for finding in expected[line]]
        differences, closest = min(attempts, key=lambda attempt: len(attempt[0]))
        outcome.faults += [f"loop at line {line}: {text}" for text in differences]
        if not differences:
            outcome.concessions += closest.concessions
    return outcome


def disagreements(first: list[dict], second: list[dict]) -> list[str]:
    """Where two runs differ in more than the choice of WAR witnesses."""
    ours, theirs = ({loop["line"]: _essence(loop) for loop in run} for run in (first, second))
    return [
        f"loop at line {line}: {ours.get(line)} against {theirs.get(line)}"
        for line in sorted(ours.keys() | theirs.keys())
        if ours.get(line) != theirs.get(line)
    ]


def _key(entry: dict) -> DependenceKey:
    source_line = None if entry["kind"] == "WAR" else entry["source"]["line"]
    return DependenceKey(entry["kind"], entry["variable"], source_line, entry["sink"]["line"])


def name_of(key: DependenceKey) -> str:
    return f"{key.kind} on {key.variable}, line {key.source_line or 'any'} -> {key.sink_line}"


def _plain_fields(loop: dict) -> dict:
    return {
        "verdict": loop["verdict"],
        "invocations": loop["invocations"],
        "iterations": loop["iterations"],
        "private": {entry["variable"] for entry in loop["private"]},
        "reductions": {(entry["variable"], entry["operator"]) for entry in loop["reductions"]},
    }


def _essence(loop: dict) -> dict:
    frequencies = {name_of(_key(entry)): entry["frequency"] for entry in loop["dependences"]}
    return _plain_fields(loop) | frequencies | {"coverage": loop["coverage"]}


def _show(value: object) -> object:
    return sorted(value) if isinstance(value, set) else value


def _differences(finding: Finding, loop: dict) -> Iterator[str]:
    for name, found in _plain_fields(loop).items():
        if found != getattr(finding, name):
            yield f"{name}: expected {_show(getattr(finding, name))}, found {_show(found)}"
    if finding.has_hidden_state:
        return  # The contract does not say whether a library's state is listed.
    for key in sorted(
        finding.dependences.keys() | set(map(_key, loop["dependences"])), key=name_of
    ):
        expected = finding.dependences.get(key)
        entries = [entry for entry in loop["dependences"] if _key(entry) == key]
        if expected and len(entries) == 1 and _agrees(expected, entries[0], finding.iterations):
            continue
        found = " and ".join(_describe_found(entry, loop["iterations"]) for entry in entries)
        wanted = describe_expected(key, expected)
        yield f"{name_of(key)}: expected {wanted}; found {found or 'none'}"


def _agrees(expected: Dependence, entry: dict, iterations: int) -> bool:
    if abs(entry["frequency"] * iterations - expected.iterations) > FREQUENCY_TOLERANCE:
        return False
    nearest, farthest = entry["min_distance"], entry["max_distance"]
    distances = {distance for _, distance in expected.witnesses}
    if entry["kind"] != "WAR":
        return (nearest, farthest) == (min(distances), max(distances))
    # The two distances may come from witnesses on other lines than the reported one.
    return {nearest, farthest} <= distances and any(
        line == entry["source"]["line"] and nearest <= distance <= farthest
        for line, distance in expected.witnesses
    )


def describe_expected(key: DependenceKey, expected: Dependence | None) -> str:
    if not expected:
        return "none"
    distances = [distance for _, distance in expected.witnesses]
    text = f"in {expected.iterations} iterations at distance {min(distances)}..{max(distances)}"
    if key.kind == "WAR":
        text += f" from lines {sorted({line for line, _ in expected.witnesses})}"
    return text


def _describe_found(entry: dict, iterations: int) -> str:
    return (
        f"in {entry['frequency'] * iterations:g} iterations at distance "
        f"{entry['min_distance']}..{entry['max_distance']} from line {entry['source']['line']}"
    )
