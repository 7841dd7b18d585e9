"""The syntax tree. Expressions compare by spelling; variables and statements by identity."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property


@dataclass(frozen=True, eq=False)
class Type:
    name: str
    size: int
    signed: bool = False


U8, U16, U32, U64 = (Type(f"u{8 * size}", size) for size in (1, 2, 4, 8))
INT, LONG = Type("int", 4, True), Type("long", 8, True)
UNSIGNED_TYPES = (U8, U16, U32, U64)
RECORD = Type("struct record", 32)
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")


def common_type(left: Type, right: Type) -> Type:
    """C's usual arithmetic conversions."""
    return max(INT, left, right, key=lambda type_: (type_.size, not type_.signed))


@dataclass(frozen=True)
class Member:
    name: str
    type: Type
    offset: int
    shape: tuple[int, ...] = ()


MEMBERS = (
    Member("total", U64, 0),
    Member("count", U32, 8),
    Member("low", U16, 12),
    Member("flag", U8, 14),
    Member("mark", U8, 15),
    Member("slot", U32, 16, (4,)),
)


@dataclass(eq=False)
class Variable:
    name: str
    type: Type  # Of an element, or of what a pointer points to.
    shape: tuple[int, ...] = ()
    is_pointer: bool = False
    is_global: bool = False
    is_static: bool = False
    initial: tuple[int, ...] = ()  # A global's first elements; the rest are zero.

    @property
    def is_aggregate(self) -> bool:
        return not self.is_pointer and (bool(self.shape) or self.type is RECORD)


@dataclass(frozen=True)
class Constant:
    value: int
    type: Type = INT


@dataclass(frozen=True)
class Place:
    """An lvalue; as an expression, a read of it."""

    variable: Variable
    indices: tuple[Expression, ...] = ()
    member: Member | None = None
    view: Type | None = None  # Accessed as this type, at any alignment.

    @cached_property
    def type(self) -> Type:
        return self.view or (self.member or self.variable).type

    @cached_property
    def is_whole(self) -> bool:
        return not self.indices and not self.member

    @cached_property
    def through_pointer(self) -> bool:
        return self.variable.is_pointer and not self.is_whole


@dataclass(frozen=True)
class Address:
    place: Place
    as_sum: bool = True  # `a + i` rather than `&a[i]`.


@dataclass(frozen=True)
class Binary:
    operator: str
    left: Expression
    right: Expression

    @cached_property
    def operand_type(self) -> Type:
        return common_type(self.left.type, INT if self.operator == ">>" else self.right.type)

    @cached_property
    def type(self) -> Type:
        return INT if self.operator in (*COMPARISONS, "&&") else self.operand_type


@dataclass(frozen=True)
class Cast:
    type: Type
    operand: Expression


@dataclass(frozen=True)
class Call:
    """Only ever a whole right-hand side, so that no order of evaluation is left open."""

    callee: Function | str  # A string names a function of the C library.
    arguments: tuple[Expression, ...] = ()


Expression = Constant | Place | Address | Binary | Cast | Call


class Statement:
    line = 0  # Set by the printer.


@dataclass(eq=False)
class Declare(Statement):
    variable: Variable
    value: Expression | None = None  # For an aggregate, any value stands for `{0}`.


@dataclass(eq=False)
class Assign(Statement):
    target: Place
    value: Expression


@dataclass(eq=False)
class Update(Statement):
    """`target = target operator operand`, in one of the forms that a reduction may take."""

    target: Place
    operator: str  # + - * & | ^ min max
    operand: Expression
    form: str = "compound"  # Or left, right, step; for min and max, if or select.

    @property
    def reduction_operator(self) -> str:
        return "+" if self.operator == "-" else self.operator


@dataclass(eq=False)
class Evaluate(Statement):
    call: Call


@dataclass(eq=False)
class If(Statement):
    condition: Expression
    then: list[Statement]
    otherwise: list[Statement] = field(default_factory=list)


@dataclass(eq=False)
class Loop(Statement):
    keyword: str  # for, while or do
    condition: Expression
    body: list[Statement]
    start: Statement | None = None
    step: Statement | None = None
    label: str | None = None  # Stands right after the loop, for a goto inside it.
    condition_line = 0


@dataclass(eq=False)
class Jump(Statement):
    keyword: str  # break, continue, goto or return
    label: str | None = None
    value: Expression | None = None


@dataclass(eq=False)
class Function:
    """Returns a u64."""

    name: str
    parameters: list[Variable]
    body: list[Statement] = field(default_factory=list)
    noinline: bool = False

    @cached_property
    def may_be_inlined(self) -> bool:
        """Source loops stay in their own functions."""
        return not self.noinline and not any(isinstance(s, Loop) for s in statements_in(self.body))


@dataclass(eq=False)
class Program:
    globals: list[Variable]
    functions: list[Function]  # Callees first; the last is the entry and returns the checksum.

    def statements(self) -> list[Statement]:
        return [s for function in self.functions for s in statements_in(function.body)]


def statements_in(block: list[Statement]) -> Iterator[Statement]:
    for statement in block:
        yield statement
        if isinstance(statement, If):
            yield from statements_in(statement.then + statement.otherwise)
        elif isinstance(statement, Loop):
            header = [clause for clause in (statement.start, statement.step) if clause]
            yield from statements_in(header + statement.body)


def own_expressions(statement: Statement) -> list[Expression]:
    """A statement's target and operands, without those of the statements nested in it."""
    parts = ("target", "value", "operand", "call", "condition")
    return [found for part in parts if (found := getattr(statement, part, None))]


def parts_of(expression: Expression) -> Iterator[Expression]:
    yield expression
    match expression:
        case Place(indices=operands) | Call(arguments=operands):
            pass
        case Address(place=operand) | Cast(operand=operand):
            operands = (operand,)
        case Binary(left=left, right=right):
            operands = (left, right)
        case _:
            return
    for operand in operands:
        yield from parts_of(operand)


def places_in(expression: Expression) -> list[Place]:
    return [part for part in parts_of(expression) if isinstance(part, Place)]
