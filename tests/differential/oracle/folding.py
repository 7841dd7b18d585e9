"""What a compiler may see in a program, once it inlines and folds, that the text does not show.

The contract leaves open how much it sees. So the oracle judges each program by its text, and again
with all of this in sight, and refuses the program only if the findings differ.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from language.syntax import (
    Address,
    Assign,
    Binary,
    Call,
    Expression,
    Function,
    Place,
    Statement,
    Update,
    Variable,
    own_expressions,
    statements_in,
)

from .trace import Access


def _terms(expression: Expression, operators: str) -> Iterator[Expression]:
    if not isinstance(expression, Binary) or expression.operator not in operators:
        yield expression
        return
    yield from _terms(expression.left, operators)
    if expression.operator != "-":
        yield from _terms(expression.right, operators)


def possible_updates(statement: Statement) -> list[tuple[str, Place]]:
    """The operators and places that would make it an update, if the place were its target."""
    if isinstance(statement, Update):
        return [(statement.reduction_operator, statement.target)]
    if not isinstance(statement, Assign) or not isinstance(statement.value, Binary):
        return []
    return [
        (operators[0], term)
        for operators in ("+-", "*", "&", "|", "^")
        for term in _terms(statement.value, operators)
        if isinstance(term, Place)
    ]


def with_folded_updates(accesses: list[Access], statements: list[Statement]) -> list[Access]:
    """Makes `p[i] = a[i] + x` an update wherever the two were the same in every execution."""
    by_line = {s.line: s for s in statements if isinstance(s, Assign) and possible_updates(s)}
    pairs: dict[tuple, list[tuple[Access, Access]]] = {}
    for (line, moment), run in groupby(accesses, lambda access: (access.line, access.moment)):
        reads: dict[Place, Access] = {}
        for access in run if line in by_line else ():
            if not access.is_write:
                reads[access.place] = access
                continue
            for operator, place in possible_updates(by_line[line]):
                if place in reads:
                    copy = (moment.frame.inlined_at, line, operator, place)
                    pairs.setdefault(copy, []).append((reads[place], access))
    updates = {}
    for (_, _, operator, place), seen in pairs.items():
        if all(read.block is write.block and read.bytes == write.bytes for read, write in seen):
            update = Update(place, operator, place)
            updates |= {access: replace(access, update=update) for pair in seen for access in pair}
    return [updates.get(access, access) for access in accesses] if updates else accesses


def updates_by_callee(statement: Statement) -> Iterator[tuple[Variable, str]]:
    """The variables that the statement lends to a callee which may update them, and how."""
    for call in own_expressions(statement):
        if not (isinstance(call, Call) and isinstance(call.callee, Function)):
            continue
        lent = {
            parameter: argument.place.variable
            for parameter, argument in zip(call.callee.parameters, call.arguments)
            if isinstance(argument, Address) and argument.place.is_whole
        }
        for inner in statements_in(call.callee.body) if lent else ():
            for operator, place in possible_updates(inner):
                variable = lent.get(place.variable)
                if variable and variable is lent.get(inner.target.variable):
                    yield variable, operator
