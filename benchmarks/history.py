"""The folder that outlives the nights: their results, and the builds that they are judged against.

Each case keeps its own reference, which gives way only to a build that is clearly better. So small
losses add up until they show, and a gain is guarded from the night on which it is made.
"""

import hashlib
import json
import shutil
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from judging import Contender, Verdict, duel
from measuring import Failure, Figures, medians

ROUNDS_WITHOUT_REFERENCE = 3


@dataclass(frozen=True)
class Case:
    name: str
    group: str
    costs: Sequence[str]
    # Readies the case for the installed build in a folder, which is the reference or not.
    contender: Callable[[Path, bool], Contender]


@dataclass
class Outcome:
    group: str
    verdict: str
    reference: str  # The build to judge the next night against.
    rounds: int = 0
    figures: Figures = field(default_factory=dict)
    ratios: Figures = field(default_factory=dict)
    regressed: list[str] = field(default_factory=list)
    note: str = ""

    @property
    def alarms(self) -> bool:
        return self.verdict in (Verdict.FAILED, Verdict.REGRESSED)

    def describe(self) -> str:
        changes = ", ".join(f"{cost} {ratio - 1:+.0%}" for cost, ratio in self.ratios.items())
        how = f" ({changes}; {self.rounds} rounds)" if changes else ""
        return self.verdict + how + (f": {self.note}" if self.note else "")


@dataclass
class Night:
    time: str  # ISO 8601, in UTC.
    commit: str
    machine: str
    outcomes: dict[str, Outcome] = field(default_factory=dict)


class BrokenReference(Exception):
    """The kept build cannot run a case, which says nothing about the new one."""


class History:
    def __init__(self, folder: Path):
        self.builds, self.results = folder / "builds", folder / "nights"
        for part in (self.builds, self.results):
            part.mkdir(parents=True, exist_ok=True)
        self.nights = [self.read(file) for file in sorted(self.results.glob("*.json"))]

    @staticmethod
    def read(file: Path) -> Night:
        try:
            stored = json.loads(file.read_bytes())
            outcomes = {name: Outcome(**each) for name, each in stored.pop("outcomes").items()}
            return Night(**stored, outcomes=outcomes)
        except (ValueError, TypeError, KeyError, AttributeError) as fault:
            raise Failure(f"{file} is no night's result ({fault}). Move it away") from fault

    def references(self) -> dict[str, str]:
        return {
            name: outcome.reference
            for night in self.nights
            for name, outcome in night.outcomes.items()
        }

    def keep(self, install: Callable[[Path], None]) -> str:
        """Names a build by its files, so that an unchanged one finds its programs built."""
        staged = self.builds / "incoming"
        shutil.rmtree(staged, ignore_errors=True)
        install(staged)
        digest = hashlib.sha256()
        for file in sorted(path for path in staged.rglob("*") if path.is_file()):
            digest.update(file.read_bytes())
        kept = self.builds / digest.hexdigest()[:12]
        shutil.rmtree(kept, ignore_errors=True)
        return staged.rename(kept).name

    def try_case(self, case: Case, build: str, accept: bool = False) -> Outcome:
        reference = "" if accept else self.references().get(case.name, "")
        try:
            new = case.contender(self.builds / build, False)
            try:
                if reference:
                    return self.compare(case, reference, build, new)
                note = ""
            except BrokenReference as fault:
                note = f"the reference could not run: {fault}"
            figures = medians([new() for _ in range(ROUNDS_WITHOUT_REFERENCE)])
            rounds = ROUNDS_WITHOUT_REFERENCE
            return Outcome(case.group, Verdict.FIRST, build, rounds, figures, note=note)
        except Failure as failure:
            return Outcome(case.group, Verdict.FAILED, reference, note=str(failure))

    def compare(self, case: Case, reference: str, build: str, new: Contender) -> Outcome:
        ready: list[Contender] = []

        def run_reference() -> Figures:
            try:
                if not ready:
                    ready.append(case.contender(self.builds / reference, True))
                return ready[0]()
            except Failure as failure:
                raise BrokenReference(failure) from failure

        fought = duel(run_reference, new, case.costs)
        return Outcome(
            case.group,
            fought.verdict,
            build if fought.verdict == Verdict.IMPROVED else reference,
            len(fought.rounds),
            medians(fought.rounds),
            fought.ratios,
            [cost for cost, verdict in fought.verdicts.items() if verdict == Verdict.REGRESSED],
        )

    def add(self, night: Night) -> None:
        """Stores it, and drops the builds that no case refers to any more."""
        file = self.results / f"{night.time.replace(':', '')}.json"
        file.with_suffix(".partial").write_text(json.dumps(asdict(night), indent=1))
        file.with_suffix(".partial").replace(file)
        self.nights.append(night)
        for build in self.builds.iterdir():
            if build.name not in self.references().values():
                shutil.rmtree(build)
