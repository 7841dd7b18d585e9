"""Finds carried dependences by keeping, for every byte, its last write and all reads since."""

from collections import defaultdict
from dataclasses import dataclass, field

from language.printer import storage_name
from language.syntax import Loop, Variable

from .trace import Access, Block, Invocation, Iteration


@dataclass(slots=True)
class Carried:
    kind: str
    source: Access
    sink: Access
    iteration: Iteration  # The sink's, in the invocation that carries the dependence.
    distance: int
    destroys_input: bool  # A WAR on a byte that this invocation had not written yet.

    @property
    def invocation(self) -> Invocation:
        return self.iteration.invocation

    @property
    def variable_name(self) -> str:
        place, owner = self.sink.place, self.sink.block.variable
        in_callee = self.sink.moment.frame.function is not self.invocation.frame.function
        if place.through_pointer and in_callee and owner:
            return owner.name + (f".{place.member.name}" if place.member else "")
        return storage_name(place)


@dataclass
class LoopHistory:
    carried: list[Carried] = field(default_factory=list)
    # Variables read after an invocation, by which of its iterations had written the byte.
    outlives_final_iteration: set[Variable] = field(default_factory=set)
    outlives_earlier_iteration: set[Variable] = field(default_factory=set)


def replay(accesses: list[Access]) -> dict[Loop, LoopHistory]:
    histories: dict[Loop, LoopHistory] = defaultdict(LoopHistory)
    last_writes: dict[Block, dict[int, Access]] = defaultdict(dict)
    reads_since: dict[Block, dict[int, list[Access]]] = defaultdict(lambda: defaultdict(list))
    for access in accesses:
        writes, reads = last_writes[access.block], reads_since[access.block]
        for source in {writes.get(byte) for byte in access.bytes} - {None}:
            _note_dependence(histories, "WAW" if access.is_write else "RAW", source, access)
            if not access.is_write:
                _note_read_after_loops(histories, source, access)
        if not access.is_write:
            for byte in access.bytes:
                reads[byte].append(access)
            continue
        overwritten = {(r, writes.get(byte)) for byte in access.bytes for r in reads.pop(byte, ())}
        for read, write in overwritten:
            _note_dependence(histories, "WAR", read, access, write)
        writes.update(dict.fromkeys(access.bytes, access))
    return histories


def _note_dependence(
    histories: dict, kind: str, source: Access, sink: Access, last_write: Access | None = None
) -> None:
    for earlier, later in zip(source.moment.iterations, sink.moment.iterations):
        if earlier is later:
            continue
        invocation = later.invocation
        if earlier.invocation is invocation:
            is_input = kind == "WAR" and not (last_write and last_write.moment.is_under(invocation))
            carried = Carried(kind, source, sink, later, later.number - earlier.number, is_input)
            histories[invocation.loop].carried.append(carried)
        return


def _note_read_after_loops(histories: dict, write: Access, read: Access) -> None:
    for iteration in reversed(write.moment.iterations):
        invocation = iteration.invocation
        if read.moment.is_under(invocation):
            return
        if invocation.can_privatise(write.block):
            history = histories[invocation.loop]
            if iteration.number == invocation.iterations - 1:
                history.outlives_final_iteration.add(write.block.variable)
            else:
                history.outlives_earlier_iteration.add(write.block.variable)
