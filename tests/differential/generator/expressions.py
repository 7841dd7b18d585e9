"""Random subscripts, places, values and conditions."""

from dataclasses import replace

from language.syntax import (
    MEMBERS,
    U8,
    U32,
    UNSIGNED_TYPES,
    Address,
    Binary,
    Cast,
    Constant,
    Expression,
    Place,
    places_in,
)

from .scope import Array, Bounded, Scope


def fixed(value: int) -> Bounded:
    return Bounded(Constant(value), value, value)


def plus(expression: Expression, amount: int) -> Expression:
    if isinstance(expression, Constant):
        return Constant(expression.value + amount)
    if amount == 0:
        return expression
    return Binary("+" if amount > 0 else "-", expression, Constant(abs(amount)))


def _sum(left: Bounded, right: Bounded) -> Bounded:
    expression = Binary("+", left.expression, right.expression)
    return Bounded(expression, left.low + right.low, left.high + right.high)


def _product(left: Bounded, right: Bounded) -> Bounded:
    if right == fixed(1):
        return left
    corners = [a * b for a in (left.low, left.high) for b in (right.low, right.high)]
    return Bounded(Binary("*", left.expression, right.expression), min(corners), max(corners))


def _flattened(scope: Scope, slip: int = 0) -> Bounded:
    """A different element for each iteration of the nest, unless `slip` makes rows overlap."""
    index = scope.counters[0]
    for counter in scope.counters[1:]:
        widths = [size for size in scope.sizes if size.high == counter.span]
        width = widths[0] if widths and not slip else fixed(counter.span + slip)
        index = _sum(_product(index, width), counter)
    return index


def _affine(scope: Scope, length: int) -> Bounded:
    dice = scope.dice
    if not scope.counters:
        return fixed(dice.randrange(min(length, 12)))
    counter = dice.choice(scope.counters)
    shapes = {"flat": 10, "inner": 4, "any": 3, "slip": 1, "scaled": 2, "pair": 1, "fixed": 1}
    match dice.weighted(shapes | {"stride": 4 * bool(scope.strides), "spread": length > 1000}):
        case "flat":
            return _flattened(scope)
        case "inner":
            return scope.counters[-1]
        case "slip":
            return _flattened(scope, dice.choice((-1, 1)))
        case "scaled":
            return _product(counter, fixed(dice.choice((-2, -1, -1, 2, 2, 3))))
        case "spread":
            return _product(counter, fixed(max(1, (length - 8) // counter.span)))
        case "pair":
            return _sum(scope.counters[0], _product(counter, fixed(dice.choice((1, -1, 2)))))
        case "stride":
            return _product(counter, dice.choice(scope.strides))
        case "fixed":
            return fixed(dice.randrange(3))
    return counter


def _fit(scope: Scope, index: Bounded, length: int, focus: int = 0) -> Expression:
    slack = length - index.span
    if slack < 0:
        return Binary("%", Cast(U32, index.expression), Constant(length, U32))
    shift = scope.dice.weighted({0: 10, 1: 5, 2: 2, 3: 1, scope.dice.randint(4, 40): 1})
    start = min(max(0, min(focus, slack - 3)) + shift, slack)
    return plus(index.expression, start - index.low)


def subscript(scope: Scope, length: int, focus: int = 0) -> Expression:
    dice = scope.dice
    if length == 1:
        return Constant(0)
    if dice.chance(0.02 if scope.affine else 0.1):
        modulus = Constant(min(length, dice.choice((3, 8, 50))), U32)
        return Binary("%", element(scope, dice.choice(scope.inputs)), modulus)
    index = _affine(scope, length)
    if index.span > length and scope.counters:
        index = _affine(scope, length) if dice.chance(0.5) else scope.counters[-1]
    if length >= 256 and scope.counters and dice.chance(0.04):
        return Cast(U8, plus(index.expression, dice.randint(200, 255)))
    return _fit(scope, index, length, focus)


def element(scope: Scope, array: Array) -> Place:
    dice = scope.dice
    if len(array.shape) == 2:
        if len(scope.counters) >= 2 and dice.chance(0.75):
            counters = scope.counters[-2:] if dice.chance(0.85) else scope.counters[:-3:-1]
            indices = (_fit(scope, *pair) for pair in zip(counters, array.shape))
        else:
            indices = (subscript(scope, length) for length in array.shape)
        return Place(array.variable, tuple(indices))
    return Place(array.variable, (subscript(scope, array.shape[0], array.focus),))


def _element_or_view(scope: Scope, array: Array) -> Place:
    size = array.variable.type.size
    if len(array.shape) == 1 and scope.dice.chance(0.35 if size == 1 else 0.05):
        view = scope.dice.choice(UNSIGNED_TYPES)
        starts = array.shape[0] - (view.size - 1) // size
        if starts > 0:
            return Place(array.variable, (subscript(scope, starts, array.focus),), view=view)
    return element(scope, array)


def address(scope: Scope, array: Array, room: int) -> Address:
    """Of an element that has `room` elements from it to the end of its row."""
    *rows, length = array.shape
    indices = [subscript(scope, count) for count in rows]
    starts = length - room + 1
    if scope.dice.chance(0.5):
        indices.append(subscript(scope, starts, array.focus))
    else:
        indices.append(_fit(scope, fixed(0), starts, array.focus))
    return Address(Place(array.variable, tuple(indices)), scope.dice.chance(0.7))


def member(scope: Scope) -> Place:
    chosen = scope.dice.choice(MEMBERS)
    indices = tuple(subscript(scope, length) for length in chosen.shape)
    return Place(scope.dice.choice(scope.records), indices, chosen)


def target(scope: Scope, weights: dict[str, float], allow_view: bool = True) -> Place:
    dice = scope.dice
    available = {"array": True, "scalar": scope.scalars, "member": scope.records}
    match dice.weighted({kind: weight for kind, weight in weights.items() if available[kind]}):
        case "scalar":
            return Place(dice.choice(scope.scalars))
        case "member":
            return member(scope)
    array = dice.choice(scope.outputs if dice.chance(0.95) else scope.arrays)
    return _element_or_view(scope, array) if allow_view else element(scope, array)


def _leaf(scope: Scope) -> Expression:
    dice = scope.dice
    kinds = {
        "input": 8,
        "output": 2.5,
        "counter": 3 * bool(scope.counters),
        "value": 4 * bool(scope.values),
        "scalar": 1.2 * bool(scope.scalars),
        "member": 0.7 * bool(scope.records),
    }
    match dice.weighted(kinds):
        case "input":
            return _element_or_view(scope, dice.choice(scope.inputs))
        case "output":
            return _element_or_view(scope, dice.choice(scope.outputs))
        case "counter":
            return Cast(U32, dice.choice(scope.counters).expression)
        case "value":
            return Place(dice.choice(scope.values[-2:]))
        case "scalar":
            return Place(dice.choice(scope.scalars))
    return member(scope)


def value(scope: Scope) -> Expression:
    dice = scope.dice
    result = _leaf(scope)
    for _ in range(dice.weighted({0: 4, 1: 5, 2: 1})):
        other = _leaf(scope)
        if other == result or dice.chance(0.3):
            result = Binary(dice.choice("+*^"), result, Constant(dice.randrange(3, 100, 2), U32))
        else:
            result = Binary(dice.choice("+++-^|"), result, other)
    return result


def scrambled(expression: Expression) -> Expression:
    """No reading of the result makes it an update, a copy or a step of what it mentions."""
    return Binary("+", Binary("*", expression, Constant(3, U32)), Constant(1, U32))


def unambiguous_value(scope: Scope, place: Place, expression: Expression) -> Expression:
    """`expression`, changed if assigning it to `place` might be taken for an update."""
    risky = {*scope.scalars, *scope.values}
    mentioned = [replace(part, view=None) for part in places_in(expression)]
    if replace(place, view=None) in mentioned or any(part.variable in risky for part in mentioned):
        return scrambled(expression)
    return expression


def condition(scope: Scope) -> Expression:
    """Never orders two pieces of data, which could spell a minimum or maximum by accident."""
    dice = scope.dice
    if scope.counters and dice.chance(0.5):
        counter = dice.choice(scope.counters)
        other = dice.choice(scope.counters)
        if other is counter:
            other = fixed(dice.choice((counter.high, dice.randint(counter.low, counter.high + 1))))
        operator = dice.choice(("==", "==", "<", ">", "!="))
        return Binary(operator, counter.expression, other.expression)
    modulus = dice.choice((2, 2, 3, 5, 17))
    remainder = Binary("%", value(scope), Constant(modulus, U32))
    return Binary(dice.choice(("==", "==", "!=")), remainder, Constant(dice.randrange(modulus)))
