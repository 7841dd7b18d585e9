"""What the program text alone says about each loop: its scalars' roles, its exits, its bound."""

from dataclasses import dataclass
from enum import Enum, auto

from language.printer import spell
from language.syntax import (
    Address,
    Assign,
    Call,
    Constant,
    Declare,
    Function,
    Loop,
    Place,
    Program,
    Statement,
    Update,
    Variable,
    own_expressions,
    parts_of,
    places_in,
    statements_in,
)

from .control_flow import ControlFlow, Node, reachable
from .errors import Unusable
from .folding import updates_by_callee


class Role(Enum):
    UNLISTED = auto()  # Assigned only on the way out of the loop.
    REDUCTION = auto()
    INDUCTION = auto()
    PRIVATE = auto()
    DYNAMIC = auto()  # Judged by its accesses, like memory.


@dataclass
class LoopText:
    roles: dict[Variable, Role]  # Of the register scalars declared outside and assigned inside.
    reductions: set[tuple[str, str]]
    exits_early: bool
    counted: bool
    # Variables that a pointer made outside the loop might reach, for all that the text shows.
    escaped: set[Variable]
    named_by_callees: set[Variable]  # Globals in the text of any function that it may call.
    stepped: set[Variable]  # Scalars in memory: inductions, unless reached other than by name.


@dataclass
class ProgramText:
    registers: set[Variable]  # Local scalars and pointers whose address is never taken.
    loops: dict[Loop, LoopText]

    def settled_registers(self) -> set[Variable]:
        """Those whose accesses cannot matter, because no loop judges them dynamically."""
        roles = [role for text in self.loops.values() for role in text.roles.items()]
        return self.registers - {variable for variable, role in roles if role is Role.DYNAMIC}


def read_program(program: Program, folded: bool) -> ProgramText:
    """If `folded`, an address that goes to an inlined callee is not taken, and loads are fixed."""
    everything = program.statements()
    taken = {statement: _addresses_taken(statement) for statement in everything}
    kept = [variables for s, variables in taken.items() if not (folded and _is_inlined(s))]
    locals_ = {s.variable for s in everything if isinstance(s, Declare)}
    locals_.update(p for function in program.functions for p in function.parameters)
    registers = {v for v in locals_ if not v.is_aggregate}.difference(*kept)
    loops = {}
    for function in program.functions:
        flow = ControlFlow(function)
        for loop in flow.loops:
            escaped = _escaped(function, loop, taken)
            loops[loop] = _LoopReader(flow, loop, registers, folded).read(escaped)
    return ProgramText(registers, loops)


def _parts(statement: Statement) -> list:
    return [part for expression in own_expressions(statement) for part in parts_of(expression)]


def _addresses_taken(statement: Statement) -> set[Variable]:
    places = [part.place for part in _parts(statement) if isinstance(part, Address)]
    return {place.variable for place in places if not place.through_pointer}


def _callee(statement: Statement) -> Function | str | None:
    return next((e.callee for e in own_expressions(statement) if isinstance(e, Call)), None)


def _is_inlined(statement: Statement) -> bool:
    callee = _callee(statement)
    return isinstance(callee, Function) and callee.may_be_inlined


def _escaped(function: Function, loop: Loop, taken: dict[Statement, set]) -> set[Variable]:
    if any(_callee(statement) is function for statement in statements_in(function.body)):
        return set().union(*taken.values())
    inside = set(statements_in(loop.body))
    has_pointers = any(parameter.is_pointer for parameter in function.parameters)
    escaped = set()
    for statement, variables in taken.items():
        if not variables or statement in inside and not isinstance(statement, Assign):
            continue
        callee = _callee(statement)
        if callee is None:
            escaped |= variables
        elif isinstance(callee, Function) and has_pointers:
            escaped |= {variable for variable in variables if variable.is_global}
    return escaped


def _named_by_callees(loop: Loop) -> set[Variable]:
    named: set[Variable] = set()
    callees: set[Function] = set()
    pending = list(statements_in(loop.body))
    while pending:
        callee = _callee(pending.pop())
        if isinstance(callee, Function) and callee not in callees:
            callees.add(callee)
            body = list(statements_in(callee.body))
            named.update(p.variable for s in body for p in _parts(s) if isinstance(p, Place))
            pending += body
    return {variable for variable in named if variable.is_global}


class _LoopReader:
    def __init__(
        self, flow: ControlFlow, loop: Loop, registers: set[Variable], folded: bool
    ) -> None:
        self.loop = loop
        self.folded = folded
        self.registers = registers
        self.marks = flow.loops[loop]
        self.nodes = {node for node in flow.nodes if loop in node.loops}
        self.assigned = {node.assigns for node in self.nodes} & registers
        self.exits = [
            (node, successor)
            for node in self.nodes
            for successor in node.successors
            if successor not in self.nodes
        ]

    def read(self, escaped: set[Variable]) -> LoopText:
        born_inside = {n.assigns for n in self.nodes if isinstance(n.statement, Declare)}
        roles = {variable: self.role_of(variable) for variable in self.assigned - born_inside}
        reductions = {
            (variable.name, self.sole_operator(variable))
            for variable, role in roles.items()
            if role is Role.REDUCTION
        }
        for statement in statements_in(self.loop.body):
            for variable, operator in updates_by_callee(statement):
                if variable in self.registers - born_inside:
                    roles[variable] = Role.REDUCTION
                    reductions.add((variable.name, operator))
        exits_early = any(node is not self.marks.test for node, _ in self.exits)
        counted = all(
            roles.get(place.variable) is Role.INDUCTION and place.is_whole or self.is_fixed(place)
            for place in places_in(self.loop.condition)
        )
        in_memory = {node.assigns for node in self.nodes} - self.registers - born_inside - {None}
        stepped = set(filter(self.is_stepped, in_memory))
        by_callees = _named_by_callees(self.loop)
        return LoopText(roles, reductions, exits_early, counted, escaped, by_callees, stepped)

    def is_stepped(self, variable: Variable) -> bool:
        """Whether a scalar in memory moves by a fixed step, and is used besides."""
        assignments = [node for node in self.nodes if node.assigns is variable]
        steps = [node for node in assignments if self.lasts(node)]
        if not steps or not all(isinstance(node.statement, Update) for node in steps):
            return False
        used = any(n.reads.count(variable) > (n in steps) for n in self.nodes)
        operands = {p.variable for node in steps for p in places_in(node.statement.operand)}
        if not used or operands & self.assigned or not self.is_induction(steps):
            return False
        statements = [node.statement for node in self.nodes if node.statement]
        if len(assignments) > 1 or any(variable in _addresses_taken(s) for s in statements):
            raise Unusable("a step in memory that may or may not count as an induction")
        return True

    def is_fixed(self, place: Place) -> bool:
        """An unassigned register, or memory at an address made only of those."""
        return all(part.variable not in self.assigned for part in places_in(place))

    def within_iteration(self, node: Node) -> bool:
        return node in self.nodes and node is not self.marks.latch

    def lasts(self, node: Node) -> bool:
        """Whether the next iteration can follow it."""
        return self.marks.latch in reachable([node], self.within_iteration)

    def role_of(self, variable: Variable) -> Role:
        lasting = [node for node in self.nodes if node.assigns is variable and self.lasts(node)]
        if not lasting:
            return Role.UNLISTED
        if self.sole_operator(variable):
            if variable.is_pointer:
                raise Unusable("a pointer that is only stepped")
            return Role.REDUCTION
        if self.is_induction(lasting):
            return Role.INDUCTION
        return Role.PRIVATE if self.is_private(variable) else Role.DYNAMIC

    def sole_operator(self, variable: Variable) -> str | None:
        """Statements on the way out hand nothing to a later iteration: they are after the loop."""
        operators = set()
        for node in self.nodes:
            if not self.lasts(node):
                continue
            if node.assigns is variable and isinstance(node.statement, Update):
                operators.add(node.statement.reduction_operator)
            elif node.assigns is variable or variable in node.reads:
                return None
        return operators.pop() if len(operators) == 1 else None

    def is_induction(self, assignments: list[Node]) -> bool:
        steps = {node: node.statement for node in assignments}
        for node, step in steps.items():
            is_sum = isinstance(step, Update) and step.reduction_operator == "+"
            if not is_sum or node.loops[-1] is not self.loop:
                return False
        totals = self.totals_of_paths(steps)
        if len(totals) > 1:
            return False
        places = [place for step in steps.values() for place in places_in(step.operand)]
        variables = {place.variable for place in places}
        if variables & self.assigned & set(self.marks.test.reads):
            return False
        in_registers = not any(place.through_pointer for place in places)
        is_plain = in_registers and variables <= self.registers - self.assigned
        return self.folded or (is_plain and totals != {(0, ())})

    def totals_of_paths(self, steps: dict[Node, Update]) -> set[tuple]:
        """What each path through an iteration adds: a constant and the spelling of the rest."""
        pending = [(self.marks.start, 0, ())]
        seen = set()
        while pending:
            node, constant, terms = state = pending.pop()
            if state in seen:
                continue
            seen.add(state)
            if step := steps.get(node):
                if isinstance(step.operand, Constant):
                    constant += step.operand.value * (1 if step.operator == "+" else -1)
                else:
                    terms = tuple(sorted((*terms, step.operator + spell(step.operand))))
            if self.within_iteration(node):
                pending += [(successor, constant, terms) for successor in node.successors]
        return {(constant, terms) for node, constant, terms in seen if node is self.marks.latch}

    def is_private(self, variable: Variable) -> bool:
        def keeps(node: Node) -> bool:
            return node.assigns is not variable

        unassigned = reachable([self.marks.start], lambda n: keeps(n) and self.within_iteration(n))
        if any(variable in node.reads for node in unassigned & self.nodes):
            return False
        afterwards = reachable((successor for _, successor in self.exits), keeps)
        is_live = any(variable in node.reads for node in afterwards)
        return not is_live or self.marks.latch not in unassigned
