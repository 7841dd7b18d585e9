"""Builds and profiles many cases as one program, and checks each against its prediction."""

import json
import shlex
import shutil
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from cases import Case, make_case, source_of
from comparison import compare, disagreements
from language.printer import PRELUDE

SOURCE_NAME = "batch.c"
COMMON_FLAGS = ("-w", "-fno-strict-aliasing")
TIMEOUT_SECONDS = 300
SOLVE_ALL = "DP_HYBRID_SOLVE_ALL"


class CommandFailed(Exception):
    pass


@dataclass(frozen=True)
class Run:
    flags: list[str]
    solves_all: bool = False  # Even the smallest nests go to the solver.

    @property
    def label(self) -> str:
        return shlex.join([f"{SOLVE_ALL}=1"] * self.solves_all + self.flags)


@dataclass(frozen=True)
class Batch:
    seeds: range
    tool: str | None  # Without one, only the checksums are checked.
    compiler: list[str]
    runs: list[Run]
    keep: Path | None


@dataclass
class Tally:
    passed: int = 0
    failures: list[str] = field(default_factory=list)
    verdicts: Counter = field(default_factory=Counter)
    concessions: Counter = field(default_factory=Counter)
    proved: int = 0

    def add(self, other: "Tally") -> None:
        self.passed += other.passed
        self.failures += other.failures
        self.verdicts += other.verdicts
        self.concessions += other.concessions
        self.proved += other.proved


@dataclass
class _Observation:
    """What one run showed of one case."""

    label: str
    checksum: str
    loops: list[dict] | None = None


def check_batch(batch: Batch) -> Tally:
    return _check_cases(batch, [make_case(seed) for seed in batch.seeds])


def _check_cases(batch: Batch, cases: list[Case]) -> Tally:
    tally = Tally()
    try:
        runs = _observe(batch, cases)
    except CommandFailed as error:
        return _isolate(batch, cases, error)
    for case, observations in zip(cases, zip(*runs)):
        tally.verdicts.update(exact.verdict for exact, *_ in case.prediction.loops.values())
        if faults := _faults(case, observations, tally):
            tally.failures.append(_describe_failure(batch, case, faults))
        else:
            tally.passed += 1
    return tally


def _isolate(batch: Batch, cases: list[Case], error: CommandFailed) -> Tally:
    """Bisects a batch that crashed, to name the cases that do so alone."""
    if len(cases) == 1:
        return Tally(failures=[_describe_failure(batch, cases[0], [str(error)])])
    middle = len(cases) // 2
    tally = _check_cases(batch, cases[:middle])
    tally.add(_check_cases(batch, cases[middle:]))
    if not tally.failures:
        tally.passed -= 1
        tally.failures.append(f"Seeds {cases[0].seed} to {cases[-1].seed} fail together: {error}")
    return tally


def _faults(case: Case, observations: tuple[_Observation, ...], tally: Tally) -> list[str]:
    faults = []
    first = observations[0]
    for seen in observations:
        found = []
        if seen.checksum != str(case.prediction.checksum):
            found.append(f"checksum: expected {case.prediction.checksum}, found {seen.checksum}")
        if seen.loops is not None:
            outcome = compare(case.prediction.loops, seen.loops)
            found += outcome.faults
            if seen is first:
                tally.concessions.update(outcome.concessions)
                tally.proved += sum(loop["proved"] for loop in seen.loops)
        faults += [f"[{seen.label}] {fault}" for fault in found]
    if faults:
        return faults
    # Two runs can each give a tolerated answer and still differ.
    return [
        f"[{first.label} against {seen.label}] {difference}"
        for seen in observations[1:]
        for difference in disagreements(first.loops, seen.loops)
    ]


def _describe_failure(batch: Batch, case: Case, faults: list[str]) -> str:
    if batch.keep:
        batch.keep.mkdir(parents=True, exist_ok=True)
        (batch.keep / f"seed-{case.seed}.c").write_text(source_of([case]))
    heading = f"FAILED seed {case.seed}, built with {shlex.join(batch.compiler)}"
    return "\n".join([heading, case.numbered_source(), *faults, ""])


def _call(command: list[str], folder: Path) -> str:
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired as error:
        raise CommandFailed(str(error)) from error
    if done.returncode:
        ending = f"exited with {done.returncode}: {done.stderr[-2000:]}"
        raise CommandFailed(f"`{shlex.join(command)}` {ending}")
    return done.stdout


def _checksums(command: list[str], folder: Path, count: int) -> list[str]:
    lines = _call(command, folder).splitlines()
    if len(lines) != count:
        raise CommandFailed(f"`{shlex.join(command)}` printed {len(lines)} lines, not {count}")
    return lines


def _observe(batch: Batch, cases: list[Case]) -> list[list[_Observation]]:
    with tempfile.TemporaryDirectory(prefix="dp-hybrid-differential-") as name:
        folder = Path(name)
        (folder / SOURCE_NAME).write_text(source_of(cases))
        try:
            _call([*batch.compiler, *COMMON_FLAGS, SOURCE_NAME, "-o", "batch"], folder)
            if batch.tool:
                return [_profile(batch.tool, run, folder, cases) for run in batch.runs]
            checksums = _checksums(["./batch"], folder, len(cases))
            return [[_Observation("native", checksum) for checksum in checksums]]
        finally:
            if batch.keep:
                kept = batch.keep / f"batch-{cases[0].seed}-{cases[-1].seed}"
                shutil.copytree(folder, kept, dirs_exist_ok=True)


def _profile(tool: str, run: Run, folder: Path, cases: list[Case]) -> list[_Observation]:
    # Runs add up, so each starts without the results of the one before.
    shutil.rmtree(folder / ".dp-hybrid", ignore_errors=True)
    setting = ["env", f"{SOLVE_ALL}=1"] * run.solves_all
    checksums = _checksums([*setting, tool, "run", *run.flags, "--", "./batch"], folder, len(cases))
    report = json.loads(_call([tool, "report", "--format", "json"], folder))
    if not all(run["complete"] for run in report["runs"]):
        raise CommandFailed("the report calls the run incomplete")
    observations = []
    shift = 0
    for case, checksum in zip(cases, checksums):
        loops = [
            _renumbered(loop, shift)
            for loop in report["loops"]
            if 0 < loop["line"] - shift - len(PRELUDE) <= len(case.listing)
        ]
        observations.append(_Observation(run.label, checksum, loops))
        shift += len(case.listing)
    return observations


def _renumbered(loop: dict, shift: int) -> dict:
    """The loop with the lines that it would have if its case were alone in the file."""
    dependences = [
        entry | {end: {"line": entry[end]["line"] - shift} for end in ("source", "sink")}
        for entry in loop["dependences"]
    ]
    return loop | {"line": loop["line"] - shift, "dependences": dependences}
