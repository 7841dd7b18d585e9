"""Random loop headers, wrapped around a body that the caller supplies."""

from collections.abc import Callable
from dataclasses import dataclass

from language.syntax import (
    INT,
    LONG,
    U8,
    U16,
    U32,
    U64,
    Assign,
    Binary,
    Constant,
    Declare,
    Expression,
    Loop,
    Place,
    Statement,
    Update,
    Variable,
)

from .expressions import fixed, plus
from .scope import Bounded, Scope

Body = Callable[[Scope], list[Statement]]


@dataclass
class _Header:
    first: Expression
    condition: Expression
    step: Update
    counter: Bounded  # As the body sees it.
    trips: int  # At most.


def step_by(scope: Scope, place: Place, amount: int) -> Update:
    is_unit = abs(amount) == 1 and scope.dice.chance(0.8)
    form = "step" if is_unit else scope.dice.choice(("compound", "compound", "left"))
    return Update(place, "+" if amount > 0 else "-", Constant(abs(amount)), form)


def _trip_count(scope: Scope) -> int:
    dice = scope.dice
    if dice.chance(0.06):
        return dice.choice((0, 1, 1))
    if scope.budget >= 20 and dice.chance(0.6 if scope.affine else 0.1):
        return dice.randint(20, min(scope.budget, dice.choice((24, 40, 100))))
    return dice.randint(2, max(2, min(scope.budget, 8)))


def _ends(scope: Scope, trips: int, stride: int) -> tuple[Bounded, Bounded]:
    """The lowest value of a counter, and one more than its highest."""
    dice = scope.dice
    low = fixed(dice.weighted({0: 6, 1: 3, 3: 1}))
    affordable = [
        [bound for bound in bounds if bound.low >= 0 and bound.high <= 2 * scope.budget]
        for bounds in (scope.sizes, scope.counters, scope.limits)
    ]
    sizes, counters, limits = affordable
    if sizes and dice.chance(0.55):
        return low, dice.choice(sizes)
    if counters and dice.chance(0.25):
        outer = dice.choice(counters)
        return (low, outer) if dice.chance(0.6) else (outer, fixed(outer.high + 1))
    if limits and dice.chance(0.25):
        return low, dice.choice(limits)
    return low, fixed(low.low + trips * stride)


def _counted_header(scope: Scope, place: Place, trips: int) -> _Header:
    dice = scope.dice
    stride = dice.weighted({1: 12, 2: 2, 3: 1})
    low, end = _ends(scope, trips, stride)
    trips = -((low.low - end.high) // stride)
    last = max(low.low, end.high - 1)
    if dice.chance(0.2) and place.type.signed and end.expression.type.signed:
        test = Binary(">=", place, low.expression)
        step = step_by(scope, place, -stride)
        return _Header(plus(end.expression, -1), test, step, Bounded(place, low.low, last), trips)
    if dice.chance(0.1) and stride == 1:
        test = Binary(">", place, low.expression)
        counter = Bounded(place, low.low + 1, last + 1)
        return _Header(end.expression, test, step_by(scope, place, -1), counter, trips)
    operator = "<"
    if dice.chance(0.12):
        operator, last, trips = "<=", last + 1, trips + 1
    elif stride == 1 and low.high <= end.low and dice.chance(0.1):
        operator = "!="
    test = Binary(operator, place, end.expression)
    step = step_by(scope, place, stride)
    return _Header(low.expression, test, step, Bounded(place, low.low, last), trips)


def _header(scope: Scope, place: Place) -> _Header:
    dice = scope.dice
    trips = _trip_count(scope)
    if place.type is U8 and dice.chance(0.3):
        first = 255 - dice.randint(0, trips)
        wraps = Binary("!=", place, Constant((first + trips) % 256))
        step = step_by(scope, place, 1)
        return _Header(Constant(first), wraps, step, Bounded(place, 0, 255), trips)
    if not scope.affine and dice.chance(0.02):
        doubles = Update(place, "*", Constant(2))
        test = Binary("<", place, Constant(20))
        return _Header(Constant(1), test, doubles, Bounded(place, 1, 16), 5)
    header = _counted_header(scope, place, trips)
    if not scope.affine and dice.chance(0.04):
        array = dice.choice(scope.arrays)
        indices = (Binary("%", place, Constant(length)) for length in array.shape)
        probe = Place(array.variable, tuple(indices))
        continues = Binary("!=", Binary("%", probe, Constant(7, U32)), Constant(3))
        header.condition = Binary("&&", header.condition, continues)
    return header


def loop_around(scope: Scope, make_body: Body) -> list[Statement]:
    dice = scope.dice
    spare = scope.spare_counters
    if spare and dice.chance(0.7):
        variable, spare = spare[0], spare[1:]
    else:
        type_ = dice.weighted({INT: 14, U32: 2, LONG: 1, U64: 2, U8: 1, U16: 0.5})
        variable = Variable(dice.name("i"), type_)
    place = Place(variable)
    header = _header(scope, place)
    is_spare = variable in scope.spare_counters
    start = Assign(place, header.first) if is_spare else Declare(variable, header.first)

    loop = Loop(dice.weighted({"for": 8, "while": 1, "do": 1}), header.condition, [])
    if loop.keyword == "do" and header.condition.operator == "!=" and header.trips == 0:
        loop.keyword = "while"
    inside = scope.repeated(
        header.trips,
        counters=(*scope.counters, header.counter),
        spare_counters=spare,
        loops=(*scope.loops, loop),
        may_continue=loop.keyword == "for",
    )
    loop.body = make_body(inside)
    if loop.keyword == "for":
        loop.start, loop.step = start, header.step
        return [loop]
    loop.body.append(header.step)
    return [start, loop]
