"""Applies the contract's rules to a program's text and history, loop by loop."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations, compress, product
from typing import NamedTuple

from language.syntax import Loop, Program, Variable

from .errors import Unusable
from .folding import with_folded_updates
from .history import Carried, LoopHistory, replay
from .interpreter import execute
from .loop_text import LoopText, ProgramText, Role, read_program
from .memory_reductions import Grain, MemoryReductions
from .trace import Access, Invocation, Trace

VERDICTS = ("parallel", "reduction", "needs-renaming", "sequential", "unknown")
REMEMBERED_INVOCATIONS = 1024  # Past this many, dp-hybrid may decline to privatise.


class DependenceKey(NamedTuple):
    kind: str
    variable: str
    source_line: int | None  # None for WAR, where any witness will do.
    sink_line: int


@dataclass
class Dependence:
    iterations: int  # In how many the sink depended on an earlier one.
    witnesses: set[tuple[int, int]]  # Every source line and distance that occurred.


@dataclass
class Finding:
    verdict: str
    invocations: int
    iterations: int
    private: set[str]
    reductions: set[tuple[str, str]]
    dependences: dict[DependenceKey, Dependence]
    has_hidden_state: bool
    # Where this is not the exact answer, what it gives up.
    concessions: tuple[str, ...] = field(default=(), compare=False)


@dataclass
class Prediction:
    checksum: int
    loops: dict[int, list[Finding]]  # By line: the exact finding, then any tolerated ones.


def predict(program: Program) -> Prediction:
    """The program must have been listed, so that its statements know their lines."""
    text, folded_text = (read_program(program, folded) for folded in (False, True))
    trace = execute(program, text.settled_registers() & folded_text.settled_registers())
    loops = _judge_loops(text, trace)
    folded = replace(trace, accesses=with_folded_updates(trace.accesses, program.statements()))
    if (folded_text, folded) != (text, trace) and _judge_loops(folded_text, folded) != loops:
        raise Unusable("its findings depend on what a compiler inlines and folds")
    return Prediction(trace.checksum, loops)


def _judge_loops(text: ProgramText, trace: Trace) -> dict[int, list[Finding]]:
    histories = replay(trace.accesses)
    reductions = [MemoryReductions(trace.accesses, text.registers, copy) for copy in (False, True)]
    invocations: dict[Loop, list[Invocation]] = defaultdict(list)
    for invocation in trace.invocations:
        invocations[invocation.loop].append(invocation)
    accesses: dict[Variable | None, list[Access]] = defaultdict(list)
    for access in trace.accesses:
        accesses[access.block.variable].append(access)
    loops = {}
    for loop, its_invocations in invocations.items():
        if len(its_invocations) > REMEMBERED_INVOCATIONS:
            raise Unusable("too many invocations")
        judge = _Judge(text.loops[loop], histories[loop], its_invocations, accesses, reductions)
        loops[loop.line] = judge.findings()
    return loops


def _subsets(items: list) -> Iterator[tuple]:
    for size in range(len(items) + 1):
        yield from combinations(items, size)


def _summarise(carried: list[Carried]) -> dict[DependenceKey, Dependence]:
    groups = defaultdict(list)
    for one in carried:
        source_line = None if one.kind == "WAR" else one.source.line
        groups[one.kind, one.variable_name, source_line, one.sink.line].append(one)
    return {
        DependenceKey(*key): Dependence(
            len({one.iteration for one in group}),
            {(one.source.line, one.distance) for one in group},
        )
        for key, group in groups.items()
    }


def _owner(carried: Carried) -> Variable | None:
    """The variable that a clause on the carrying loop would have to name."""
    block = carried.sink.block
    return block.variable if carried.invocation.can_privatise(block) else None


@dataclass
class _Judge:
    text: LoopText
    history: LoopHistory
    invocations: list[Invocation]
    accesses: dict[Variable | None, list[Access]]
    reductions: list[MemoryReductions]

    def findings(self) -> list[Finding]:
        inductions = set(filter(self.is_induction, self.text.stepped))
        carried = [
            one
            for one in self.history.carried
            if self.text.roles.get(one.sink.block.variable, Role.DYNAMIC) is Role.DYNAMIC
            and _owner(one) not in inductions
        ]
        findings = []
        known = []
        for grain, reductions in product(Grain, self.reductions):
            absorbs = [reductions.absorbs(one, grain) for one in carried]
            if absorbs not in known:
                known.append(absorbs)
                rest = [one for one, absorbed in zip(carried, absorbs) if not absorbed]
                findings += self.findings_with(list(compress(carried, absorbs)), rest, grain)
        return findings

    def findings_with(self, absorbed: list, rest: list, grain: Grain) -> Iterator[Finding]:
        by_owner = defaultdict(list)
        for one in rest:
            by_owner[_owner(one)].append(one)
        candidates = by_owner.keys() - {None, *map(_owner, absorbed)}
        private = {v for v in candidates if self.is_private(v, by_owner[v])}
        doubtful = list(filter(self.is_reached_through_pointer, private & self.text.escaped))
        named = private & self.text.named_by_callees
        for declined in _subsets(list(named.union(doubtful))):
            finding = self.finding(absorbed, rest, private.difference(declined))
            if grain is not Grain.BYTE:
                finding.concessions += ("reduction judged by statement",)
            if named.intersection(declined):
                finding.concessions += ("global that a callee names not privatised",)
            elif declined:
                finding.concessions += ("escaped variable not privatised",)
            yield finding

    def uses_of(self, variable: Variable) -> Iterator[tuple[Access, Invocation]]:
        loop = self.invocations[0].loop
        for access in self.accesses[variable]:
            for iteration in access.moment.iterations:
                invocation = iteration.invocation
                if invocation.loop is loop and invocation.can_privatise(access.block):
                    yield access, invocation

    def is_reached_through_pointer(self, variable: Variable) -> bool:
        """In any of its lives: under recursion, another frame's counts too."""
        loop = self.invocations[0].loop
        return any(
            access.place.through_pointer and iteration.invocation.loop is loop
            for access in self.accesses[variable]
            for iteration in access.moment.iterations
        )

    def is_induction(self, variable: Variable) -> bool:
        if any(
            access.place.through_pointer or access.moment.frame is not invocation.frame
            for access, invocation in self.uses_of(variable)
        ):
            return False
        if variable in self.text.named_by_callees:
            raise Unusable("an induction that a callee names but never touches")
        return True

    def is_private(self, variable: Variable, carried: list[Carried]) -> bool:
        kinds = {one.kind for one in carried}
        if "RAW" in kinds or variable in self.history.outlives_earlier_iteration:
            return False
        if variable.is_aggregate:
            is_read_back = "WAR" in kinds or variable in self.history.outlives_final_iteration
            if not is_read_back or any(one.destroys_input for one in carried):
                return False
        # A clause redirects only the addresses that the loop's own text takes from the name.
        return all(
            access.named_at.frame is invocation.frame and access.named_at.is_under(invocation)
            for access, invocation in self.uses_of(variable)
        )

    def writes_its_bound(self, invocation: Invocation) -> bool:
        bound = {(read.block, byte) for read in invocation.condition_reads for byte in read.bytes}
        return any(
            access.is_write
            and access.moment.is_under(invocation)
            and any((access.block, byte) in bound for byte in access.bytes)
            for variable in {block.variable for block, _ in bound} - self.text.roles.keys()
            for access in self.accesses[variable]
        )

    def finding(self, absorbed: list, rest: list, private: set[Variable]) -> Finding:
        dependences = _summarise([one for one in rest if _owner(one) not in private])
        reductions = self.text.reductions | {
            (one.variable_name, one.sink.update.reduction_operator) for one in absorbed
        }
        private = private | {v for v, role in self.text.roles.items() if role is Role.PRIVATE}
        has_hidden_state = any(invocation.met_hidden_state for invocation in self.invocations)
        trip_counts = [invocation.iterations for invocation in self.invocations]
        if (
            has_hidden_state
            or self.text.exits_early
            or not self.text.counted
            or any(key.kind == "RAW" for key in dependences)
            or any(map(self.writes_its_bound, self.invocations))
        ):
            verdict = "sequential"
        elif max(trip_counts) < 2:
            verdict = "unknown"
        elif dependences:
            verdict = "needs-renaming"
        else:
            verdict = "reduction" if reductions else "parallel"
        return Finding(
            verdict,
            len(trip_counts),
            sum(trip_counts),
            {variable.name for variable in private},
            reductions,
            dependences,
            has_hidden_state,
        )
