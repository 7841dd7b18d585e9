"""What a statement under construction may use, and the random choices that build it."""

from __future__ import annotations

import random
from collections import Counter
from dataclasses import dataclass, field, replace

from language.syntax import Expression, Function, Loop, Variable


class Dice(random.Random):
    """One program's source of choices and of fresh names."""

    def __init__(self, seed: int, attempt: int) -> None:
        super().__init__(f"{seed}/{attempt}")
        self.suffix = f"_{seed}"  # Keeps file-scope names apart within a batch.
        self._uses: Counter[str] = Counter()

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def weighted(self, weights: dict):
        return self.choices(list(weights), list(weights.values()))[0]

    def name(self, stem: str) -> str:
        self._uses[stem] += 1
        return f"{stem}{self._uses[stem]}"


@dataclass(frozen=True)
class Bounded:
    """An integer expression with the least and the greatest value that it can take."""

    expression: Expression
    low: int
    high: int

    @property
    def span(self) -> int:
        return self.high - self.low + 1


@dataclass(frozen=True)
class Array:
    """An array, or a pointer with that many elements behind it."""

    variable: Variable
    shape: tuple[int, ...]
    focus: int = 0  # Subscripts gather here, so that they meet even in a long array.


@dataclass(frozen=True)
class Callee:
    function: Function
    needs: tuple[Array | Bounded | None, ...]  # For each parameter; None for data or a record.
    cost: int  # Roughly, the innermost iterations of one call.


@dataclass
class Scope:
    dice: Dice
    budget: int  # How many times, roughly, a statement nested here may still be repeated.
    affine: bool = False  # Keep to what the pre-pass may prove, and its near misses.
    inputs: tuple[Array, ...] = ()  # Mostly read, so that not every loop has a dependence.
    outputs: tuple[Array, ...] = ()
    records: tuple[Variable, ...] = ()
    scalars: tuple[Variable, ...] = ()  # Assignable.
    values: tuple[Variable, ...] = ()  # Temporaries and parameters, never assigned again.
    counters: tuple[Bounded, ...] = ()  # Of the enclosing loops, outermost first.
    sizes: tuple[Bounded, ...] = ()  # Invariant, but not constant expressions.
    strides: tuple[Bounded, ...] = ()  # The same, and possibly zero or negative.
    limits: tuple[Bounded, ...] = ()  # Loop bounds that a body may lower.
    spare_counters: tuple[Variable, ...] = ()  # Declared at the top of the function.
    callees: tuple[Callee, ...] = ()
    loops: tuple[Loop, ...] = ()
    may_continue: bool = False
    depth: int = 0
    repeats: int = 1  # How often, at most, this scope runs in one call.
    costs: list[int] = field(default_factory=list)  # The `repeats` of all the function's scopes.

    @property
    def arrays(self) -> tuple[Array, ...]:
        return self.inputs + self.outputs

    def nested(self, **changes) -> Scope:
        return replace(self, depth=self.depth + 1, **changes)

    def repeated(self, times: int, **changes) -> Scope:
        times = max(times, 1)
        self.costs.append(self.repeats * times)
        return self.nested(budget=self.budget // times, repeats=self.repeats * times, **changes)
