"""Tells a regression from noise.

A reference build and the new one run in turns, so a round's ratio does not depend on the machine,
nor on what else it did that minute. Each round is a vote: the new build is over the tolerance or it
is not. Rounds go on until one side leads by enough, which is Wald's sequential test on signs. An
outlier is one vote however far out it lies, and a noisier machine takes more rounds.
"""

import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto

from measuring import Figures

TOLERANCE = 1.1
LEAD_TO_CONVICT = 10
LEAD_TO_ACQUIT = 3
MOST_ROUNDS = 50

Contender = Callable[[], Figures]
Pair = tuple[float, float]  # The reference's cost and the new build's, in one round.


class Verdict(StrEnum):
    """Of a case's figures, the first verdict wins."""

    FAILED = auto()
    REGRESSED = auto()
    UNSETTLED = auto()
    IMPROVED = auto()
    STEADY = auto()
    FIRST = auto()  # There was no reference to run.


def second_costs_more(pairs: Sequence[Pair]) -> bool | None:
    """None while neither answer leads by enough."""
    lead = 0
    for first, second in pairs:
        lead += 1 if second > first * TOLERANCE else -1
        if lead in (LEAD_TO_CONVICT, -LEAD_TO_ACQUIT):
            return lead > 0
    return None


def judge(pairs: Sequence[Pair]) -> Verdict:
    worse = second_costs_more(pairs)
    better = second_costs_more([(new, reference) for reference, new in pairs])
    if worse:
        return Verdict.REGRESSED
    if worse is None or better is None:
        return Verdict.UNSETTLED
    return Verdict.IMPROVED if better else Verdict.STEADY


@dataclass(frozen=True)
class Duel:
    rounds: list[Figures]  # The new build's.
    verdicts: dict[str, Verdict]  # For each cost.
    ratios: Figures  # The median of the new cost over the reference's.

    @property
    def verdict(self) -> Verdict:
        return min(self.verdicts.values(), key=list(Verdict).index)


def duel(reference: Contender, new: Contender, costs: Sequence[str]) -> Duel:
    """`costs` names the figures that are judged. Less is better."""
    rounds: list[Figures] = []
    pairs: dict[str, list[Pair]] = {cost: [] for cost in costs}
    verdicts = dict.fromkeys(costs, Verdict.UNSETTLED)
    while Verdict.UNSETTLED in verdicts.values() and len(rounds) < MOST_ROUNDS:
        # Going first may help or hurt, so each does in turn.
        if len(rounds) % 2 == 0:
            before, after = reference(), new()
        else:
            after, before = new(), reference()
        rounds.append(after)
        for cost in costs:
            pairs[cost].append((before[cost], after[cost]))
            verdicts[cost] = judge(pairs[cost])
    ratios = {
        cost: statistics.median(after / before for before, after in taken)
        for cost, taken in pairs.items()
        if all(before > 0 for before, _ in taken)
    }
    return Duel(rounds, verdicts, ratios)
