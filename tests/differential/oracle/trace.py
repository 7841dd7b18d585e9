"""The record of one execution: every access, and the loop iterations that it happened in."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from language.syntax import Function, Loop, Place, Update, Variable


@dataclass(eq=False, slots=True)
class Frame:
    function: Function
    inlined_at: tuple[int, ...] = ()  # The lines of the calls that may give it a copy of its own.
    blocks: dict[Variable, Block] = field(default_factory=dict)


@dataclass(eq=False, slots=True)
class Block:
    """One life of a variable or an allocation. Lives never share a block, so none is reused."""

    data: list  # A byte each, None until written. A pointer lives whole in the first.
    variable: Variable | None = None  # None on the heap.
    frame: Frame | None = None  # None for globals and on the heap.
    traced: bool = True
    freed: bool = False


@dataclass(eq=False, slots=True)
class Invocation:
    loop: Loop
    frame: Frame
    iterations: int = 0
    met_hidden_state: bool = False
    condition_reads: list[Access] = field(default_factory=list)

    def can_privatise(self, block: Block) -> bool:
        return block.variable is not None and block.frame in (None, self.frame)


@dataclass(eq=False, slots=True)
class Iteration:
    invocation: Invocation
    number: int


@dataclass(eq=False, slots=True)
class Moment:
    """Where execution stands: the frame, and each live loop's iteration, outermost first."""

    frame: Frame
    iterations: tuple[Iteration, ...] = ()

    def is_under(self, invocation: Invocation) -> bool:
        return any(iteration.invocation is invocation for iteration in self.iterations)


class Pointer(NamedTuple):
    block: Block
    offset: int
    named_at: Moment  # When the variable's own name was evaluated to get this address.


@dataclass(eq=False, slots=True)
class Access:
    is_write: bool
    block: Block
    bytes: range
    named_at: Moment
    moment: Moment
    line: int
    place: Place
    update: Update | None  # The statement, where this is an update's access to its own target.


@dataclass
class Trace:
    accesses: list[Access] = field(default_factory=list)
    invocations: list[Invocation] = field(default_factory=list)
    checksum: int = 0
