"""Decides which carried dependences between updates of memory amount to a reduction."""

from collections import defaultdict
from enum import Enum, auto
from functools import cached_property

from language.syntax import Loop, Update, Variable

from .history import Carried
from .trace import Access


Statement = tuple[Update | None, tuple[int, ...]]


class Grain(Enum):
    """How much is spoilt when, in one invocation, an updated byte is also used in another way."""

    BYTE = auto()  # That byte in that invocation: the exact answer.
    STATEMENT = auto()  # Every update statement that touched it there, in the whole loop.
    FAMILY = auto()  # Also every update statement that ever shared a byte with one of those.


class MemoryReductions:
    """With `by_copy`, each inlined copy of an update counts as a statement of its own."""

    def __init__(self, accesses: list[Access], registers: set[Variable], by_copy: bool) -> None:
        self._by_copy = by_copy
        self._updated = {a.block for a in accesses if a.update}
        self._updated -= {block for block in self._updated if block.variable in registers}
        self._accesses = [access for access in accesses if access.block in self._updated]
        self._clashes: dict[Loop, tuple[set, set[Statement]]] = {}

    def absorbs(self, carried: Carried, grain: Grain) -> bool:
        source, sink = carried.source, carried.sink
        if not (source.update and sink.update and sink.block in self._updated):
            return False
        if source.update.reduction_operator != sink.update.reduction_operator:
            return False
        mixed_bytes, spoilt = self._clashes_in(carried.invocation.loop)
        if grain is Grain.BYTE:
            return not any((carried.invocation, sink.block, b) in mixed_bytes for b in sink.bytes)
        if grain is Grain.STATEMENT:
            return spoilt.isdisjoint(map(self._statement, (source, sink)))
        return spoilt.isdisjoint(self._families[self._statement(sink)])

    def _statement(self, access: Access) -> Statement:
        return access.update, access.moment.frame.inlined_at if self._by_copy else ()

    def _clashes_in(self, loop: Loop) -> tuple[set, set[Statement]]:
        if loop not in self._clashes:
            users = defaultdict(set)
            for access in self._accesses:
                for iteration in access.moment.iterations:
                    if iteration.invocation.loop is loop:
                        for byte in access.bytes:
                            place = iteration.invocation, access.block, byte
                            users[place].add(self._statement(access))
            mixed = {
                byte
                for byte, statements in users.items()
                if len({update and update.reduction_operator for update, _ in statements}) > 1
            }
            self._clashes[loop] = mixed, {user for byte in mixed for user in users[byte]}
        return self._clashes[loop]

    @cached_property
    def _families(self) -> dict[Statement, set[Statement]]:
        families: dict[Statement, set[Statement]] = {}
        first_updates = {}
        for access in self._accesses:
            if not access.update:
                continue
            statement = self._statement(access)
            families.setdefault(statement, {statement})
            for byte in access.bytes:
                first = first_updates.setdefault((access.block, byte), statement)
                if first not in families[statement]:
                    joined = families[first] | families[statement]
                    families.update(dict.fromkeys(joined, joined))
        return families
