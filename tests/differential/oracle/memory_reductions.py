"""Decides which carried dependences between updates of memory amount to a reduction."""

from collections import defaultdict
from enum import Enum, auto
from functools import cached_property

from language.syntax import Loop, Update, Variable

from .history import Carried
from .trace import Access


class Grain(Enum):
    """How much is spoilt when, in one invocation, an updated byte is also used in another way."""

    BYTE = auto()  # That byte in that invocation: the exact answer.
    STATEMENT = auto()  # Every update statement that touched it there, in the whole loop.
    FAMILY = auto()  # Also every update statement that ever shared a byte with one of those.


class MemoryReductions:
    def __init__(self, accesses: list[Access], registers: set[Variable]) -> None:
        self._updated = {a.block for a in accesses if a.update}
        self._updated -= {block for block in self._updated if block.variable in registers}
        self._accesses = [access for access in accesses if access.block in self._updated]
        self._clashes: dict[Loop, tuple[set, set[Update]]] = {}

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
            return spoilt.isdisjoint((source.update, sink.update))
        return spoilt.isdisjoint(self._families[sink.update])

    def _clashes_in(self, loop: Loop) -> tuple[set, set[Update]]:
        if loop not in self._clashes:
            users = defaultdict(set)
            for access in self._accesses:
                for iteration in access.moment.iterations:
                    if iteration.invocation.loop is loop:
                        for byte in access.bytes:
                            users[iteration.invocation, access.block, byte].add(access.update)
            mixed = {
                byte
                for byte, updates in users.items()
                if len({update and update.reduction_operator for update in updates}) > 1
            }
            self._clashes[loop] = mixed, {u for byte in mixed for u in users[byte] if u}
        return self._clashes[loop]

    @cached_property
    def _families(self) -> dict[Update, set[Update]]:
        families: dict[Update, set[Update]] = {}
        first_updates = {}
        for access in self._accesses:
            if not access.update:
                continue
            families.setdefault(access.update, {access.update})
            for byte in access.bytes:
                first = first_updates.setdefault((access.block, byte), access.update)
                if first not in families[access.update]:
                    joined = families[first] | families[access.update]
                    families.update(dict.fromkeys(joined, joined))
        return families
