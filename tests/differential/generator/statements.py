"""Random statements. Each maker returns a few, or none if the scope lacks what it needs.

A maker that declares something adds it to the scope, for the statements that follow.
"""

from dataclasses import replace

from language.syntax import (
    RECORD,
    U8,
    U32,
    U64,
    UNSIGNED_TYPES,
    Address,
    Assign,
    Binary,
    Call,
    Cast,
    Constant,
    Declare,
    Evaluate,
    Expression,
    If,
    Jump,
    Loop,
    Place,
    Statement,
    Type,
    Update,
    Variable,
    places_in,
)

from .expressions import (
    address,
    condition,
    element,
    member,
    scrambled,
    subscript,
    target,
    unambiguous_value,
    value,
)
from .kernels import kernel
from .loops import loop_around, step_by
from .scope import Array, Bounded, Callee, Scope

MAX_DEPTH = 4
Statements = list[Statement]


def block(scope: Scope) -> Statements:
    count = scope.dice.weighted({1: 8, 2: 7, 3: 2} if scope.depth < 3 else {1: 4, 2: 1})
    return [statement for _ in range(count) for statement in _any_statement(scope)]


def _any_statement(scope: Scope) -> Statements:
    weights = dict(_AFFINE_MAKERS if scope.affine else _MAKERS)
    if scope.depth >= MAX_DEPTH or scope.budget < 2:
        weights = {maker: weight for maker, weight in weights.items() if maker not in _NESTING}
    while not (statements := scope.dice.weighted(weights)(scope)):
        pass
    return statements


def _assign_to(scope: Scope, place: Place, expression: Expression | None = None) -> Assign:
    return Assign(place, unambiguous_value(scope, place, expression or value(scope)))


def _using(scope: Scope, place: Place) -> Assign:
    """A store of something computed from `place`."""
    mixed = Binary(scope.dice.choice("+^"), place, value(scope))
    return _assign_to(scope, target(scope, {"array": 1}), mixed)


def _assignment(scope: Scope) -> Statements:
    return [_assign_to(scope, target(scope, {"array": 12, "scalar": 1.5, "member": 1}))]


def _stencil(scope: Scope) -> Statements:
    written = scope.dice.choice(scope.outputs)
    read = written if scope.dice.chance(0.6) else scope.dice.choice(scope.arrays)
    neighbours = element(scope, read)
    if scope.dice.chance(0.4):
        neighbours = Binary("+", neighbours, element(scope, read))
    return [_assign_to(scope, element(scope, written), neighbours)]


def _recurrence(scope: Scope) -> Statements:
    place = target(scope, {"array": 1, "scalar": 3, "member": 1})
    return [Assign(place, scrambled(Binary("^", place, value(scope))))]


def _update(scope: Scope) -> Statements:
    dice = scope.dice
    # Updates of different widths do not commute, so none goes through a view.
    place = target(scope, {"array": 4, "scalar": 5, "member": 1.5}, allow_view=False)
    operator = dice.weighted({"+": 8, "-": 1, "*": 1, "&": 1, "|": 1, "^": 1, "min": 1, "max": 2})
    updates = []
    for _ in range(dice.weighted({1: 8, 2: 1})):
        operand = value(scope)
        if place in places_in(operand):
            continue
        if operator in ("min", "max"):
            form = dice.choice(("if", "select"))
            operand = operand if operand.type is place.type else Cast(place.type, operand)
        elif operator in "+-" and dice.chance(0.15):
            form, operand = "step", Constant(1)
        else:
            form = dice.weighted({"compound": 4, "left": 1, "right": operator != "-"})
        updates.append(Update(place, operator, operand, form))
    return updates


def _temporary(scope: Scope) -> Statements:
    variable = Variable(scope.dice.name("t"), scope.dice.choice((U32, U32, *UNSIGNED_TYPES)))
    declaration = Declare(variable, value(scope))
    scope.values += (variable,)
    return [declaration, _using(scope, Place(variable))]


def _reused_scalar(scope: Scope) -> Statements:
    """Set and then used: private, unless the setting is conditional."""
    place = target(scope, {"scalar": 5, "member": 1, "array": 0.2})
    setting = _assign_to(scope, place)
    match scope.dice.weighted({"always": 6, "sometimes": 2, "either way": 1, "guarded": 1}):
        case "sometimes":
            setting = If(condition(scope), [setting])
        case "either way":
            setting = If(condition(scope), [setting], [_assign_to(scope, place)])
        case "guarded":
            return [If(condition(scope), [setting, _using(scope, place)])]
    return [setting, _using(scope, place)]


def _induction(scope: Scope) -> Statements:
    dice = scope.dice
    if not scope.scalars:
        return []
    place = Place(dice.choice(scope.scalars))
    step = step_by(scope, place, dice.choice((1, 1, 2, 5, -1)))
    if scope.sizes and dice.chance(0.3):
        step = Update(place, "+", dice.choice(scope.sizes).expression)
    array = dice.choice(scope.outputs)
    indices = tuple(Binary("%", place, Constant(length, U32)) for length in array.shape)
    statements = [_assign_to(scope, Place(array.variable, indices)), step]
    dice.shuffle(statements)
    return statements


def _conditional(scope: Scope) -> Statements:
    otherwise = block(scope.nested()) if scope.dice.chance(0.25) else []
    return [If(condition(scope), block(scope.nested()), otherwise)]


def _jump(scope: Scope) -> Statements:
    dice = scope.dice
    if not scope.loops:
        return []
    jump = Jump(dice.weighted({"break": 3, "return": 1, "goto": 2, "continue": 4}))
    if jump.keyword == "continue" and not scope.may_continue:
        return []
    if jump.keyword == "return":
        jump.value = scrambled(value(scope))
    elif jump.keyword == "goto":
        left = dice.choice(scope.loops)
        jump.label = left.label = left.label or dice.name("done")
    on_the_way = [_assign_to(scope, target(scope, {"scalar": 3, "array": 1}))]
    return [If(condition(scope), [*on_the_way, jump] if dice.chance(0.4) else [jump])]


def _lowered_limit(scope: Scope) -> Statements:
    if not scope.limits:
        return []
    limit = scope.dice.choice(scope.limits)
    lowered = Assign(limit.expression, Constant(scope.dice.randint(limit.low, limit.high)))
    return [If(condition(scope), [lowered])]


def _hidden_state(scope: Scope) -> Statements:
    return [If(condition(scope), [Evaluate(Call("rand"))])]


def _memory_function(scope: Scope) -> Statements:
    dice = scope.dice
    to, source = dice.choice(scope.outputs), dice.choice(scope.arrays)
    room = min(array.shape[-1] * array.variable.type.size for array in (to, source))
    size = dice.randint(1, min(room, dice.choice((4, 8, 8, 40))))
    if room > 4200 and scope.repeats < 5 and dice.chance(0.3):
        size = dice.randint(4000, 4200)
    start, source_start = (
        address(scope, array, -(-size // array.variable.type.size)) for array in (to, source)
    )
    length = Constant(size)
    if dice.chance(0.2):
        length = Binary("%", value(scope), Constant(size + 1, U32))
    if dice.chance(0.35):
        return [Evaluate(Call("memset", (start, Cast(U8, value(scope)), length)))]
    name = "memmove" if to is source or dice.chance(0.3) else "memcpy"
    return [Evaluate(Call(name, (start, source_start, length)))]


def _fill(scope: Scope, array: Array) -> Statements:
    """Writes the start of an array, or all of a short one, and reads some of that back."""
    dice = scope.dice
    count = min(array.shape[0], dice.choice((4, 8)))
    counter = Place(Variable(dice.name("k"), U32))
    inside = scope.repeated(count, counters=(*scope.counters, Bounded(counter, 0, count - 1)))
    filling = Loop(
        "for",
        Binary("<", counter, Constant(count)),
        [_assign_to(inside, Place(array.variable, (counter,)))],
        Declare(counter.variable, Constant(0)),
        step_by(scope, counter, 1),
    )
    if dice.chance(0.25):
        size = Constant(count * array.variable.type.size)
        filling = Evaluate(Call("memset", (_start_of(array), Constant(dice.randrange(9)), size)))
    return [filling, _using(scope, Place(array.variable, (subscript(scope, count),)))]


def _scratch(scope: Scope) -> Statements:
    short = [array for array in scope.arrays if len(array.shape) == 1 and array.shape[0] <= 16]
    return _fill(scope, scope.dice.choice(short)) if short else []


def local_storage(scope: Scope) -> Statements:
    dice = scope.dice
    if dice.chance(0.2):
        record = Variable(dice.name("r"), RECORD)
        scope.records += (record,)
        return [Declare(record, Constant(0)), _assign_to(scope, member(scope))]
    variable = Variable(dice.name("local"), _element_type(scope), (dice.choice((2, 4, 4, 12)),))
    array = Array(variable, variable.shape)
    if variable.shape[0] <= 4 and dice.chance(0.5):
        statements = [Declare(variable), *_fill(scope, array)]
    else:
        statements = [Declare(variable, Constant(0))]
    scope.outputs += (array,)
    return statements


def _element_type(scope: Scope) -> Type:
    return scope.dice.choice(scope.arrays).variable.type


def _start_of(array: Array) -> Address:
    return Address(Place(array.variable, (Constant(0),)))


def _new_pointer(scope: Scope, array: Array, length: int) -> tuple[Array, Declare]:
    variable = Variable(scope.dice.name("p"), array.variable.type, is_pointer=True)
    return Array(variable, (length,)), Declare(variable, address(scope, array, length))


def _alias(scope: Scope) -> Statements:
    array = scope.dice.choice(scope.outputs)
    length = max(1, array.shape[-1] - array.focus - scope.dice.randint(0, 4))
    pointer, declaration = _new_pointer(scope, array, length)
    scope.outputs += (pointer,)
    return [declaration, _assign_to(scope, element(scope, pointer))]


def _heap_block(scope: Scope) -> Statements:
    dice = scope.dice
    variable = Variable(dice.name("h"), _element_type(scope), is_pointer=True)
    array = Array(variable, (dice.choice((1, 4, 4, 24 if scope.repeats > 4 else 1200)),))
    length, size = array.shape[0], variable.type.size
    zeroed = Call("calloc", (Constant(length), Constant(size)))
    if length <= 4 and dice.chance(0.6):
        allocation = Call("malloc", (Constant(length * size),))
        statements = [Declare(variable, allocation), *_fill(scope, array)]
    else:
        statements = [Declare(variable, zeroed)]

    def release() -> Evaluate:
        return Evaluate(Call("free", (_start_of(array),)))

    def renewing(inside: Scope) -> Statements:
        renewal = [release(), Assign(Place(variable), zeroed)]
        return block(inside) + ([If(condition(inside), renewal)] if dice.chance(0.6) else renewal)

    # The statements share the enclosing block, where a later one must not see the pointer.
    user = scope.nested(outputs=(array, array, dice.choice(scope.outputs)))
    if scope.loops and dice.chance(0.6):
        return [*statements, *block(user), release()]
    return [*statements, *loop_around(user, renewing if dice.chance(0.3) else block), release()]


def _walking_pointer(scope: Scope) -> Statements:
    dice = scope.dice
    array = dice.choice(scope.outputs)
    pointer = Place(Variable(dice.name("p"), array.variable.type, is_pointer=True))
    stride = dice.choice((1, 1, 2, -1))
    reach = []

    def walking(inside: Scope) -> Statements:
        reach.append(inside.repeats // scope.repeats * abs(stride) + 2)
        store = _assign_to(inside, Place(pointer.variable, (Constant(0),)))
        step = step_by(inside, pointer, stride)
        return [store, If(condition(inside), [step]) if dice.chance(0.15) else step]

    loop = loop_around(scope, walking)
    if len(array.shape) > 1 or reach[0] > array.shape[0]:
        return []
    start = address(scope, array, reach[0])
    if stride < 0:
        start = Address(Place(array.variable, (Constant(reach[0] - 1),)))
    return [Declare(pointer.variable, start), *loop]


def _time_steps(scope: Scope) -> Statements:
    """Sweeps from one array to another and back, by a second sweep or by swapping pointers."""
    dice = scope.dice
    first = dice.choice(scope.outputs)
    second = dice.choice([a for a in scope.arrays if a.variable.type is first.variable.type])
    declarations, swap = [], []
    if dice.chance(0.3):
        length = min(first.shape[-1], second.shape[-1])
        (first, second), declarations = zip(
            *(_new_pointer(scope, array, length) for array in (first, second))
        )
        held = Variable(dice.name("p"), first.variable.type, is_pointer=True)
        swap = [
            Declare(held, Place(first.variable)),
            Assign(Place(first.variable), Place(second.variable)),
            Assign(Place(second.variable), Place(held)),
        ]

    def sweep(inside: Scope, source: Array, to: Array) -> Statements:
        return nest(replace(inside, counters=(), inputs=(source,), outputs=(to,)))

    def one_step(inside: Scope) -> Statements:
        inside.budget = scope.budget * scope.repeats // inside.repeats
        return sweep(inside, first, second) + (swap or sweep(inside, second, first))

    few_steps = replace(scope, budget=min(scope.budget, dice.choice((4, 4, 24))))
    return [*declarations, *loop_around(few_steps, one_step)]


def _argument(scope: Scope, parameter: Variable, need: Array | Bounded | None) -> Expression | None:
    dice = scope.dice
    if isinstance(need, Bounded):
        fitting = [c for c in scope.counters if need.low <= c.low and c.high <= need.high]
        if fitting and dice.chance(0.4):
            return dice.choice(fitting).expression
        return Constant(need.high if dice.chance(0.5) else dice.randint(need.low, need.high))
    if parameter.type is RECORD:
        record = dice.choice(scope.records) if scope.records else None
        return record and (Place(record) if record.is_pointer else Address(Place(record)))
    if need is None:
        return value(scope)
    scalars = [scalar for scalar in scope.scalars if scalar.type is parameter.type]
    if need.shape == (1,) and scalars and dice.chance(0.6):
        return Address(Place(dice.choice(scalars)))
    arrays = [
        array
        for array in scope.arrays
        if array.variable.type is parameter.type and array.shape[-1] >= need.shape[0]
    ]
    return address(scope, dice.choice(arrays), need.shape[0]) if arrays else None


def call_of(scope: Scope, callee: Callee) -> Statements:
    parameters = callee.function.parameters
    arguments = tuple(_argument(scope, *pair) for pair in zip(parameters, callee.needs))
    if None in arguments:
        return []
    scope.costs.append(scope.repeats * callee.cost)
    call = Call(callee.function, arguments)
    if scope.dice.chance(0.6):
        return [Evaluate(call)]
    result = Variable(scope.dice.name("t"), U64)
    scope.values += (result,)
    return [Declare(result, call), _using(scope, Place(result))]


def any_call(scope: Scope) -> Statements:
    affordable = [callee for callee in scope.callees if callee.cost <= 4 * max(scope.budget, 1)]
    return call_of(scope, scope.dice.choice(affordable)) if affordable else []


def _inner_loop(scope: Scope) -> Statements:
    return loop_around(scope, block)


def nest(scope: Scope) -> Statements:
    if scope.budget >= 12 and scope.depth < 2 and scope.dice.chance(0.35 if scope.affine else 0.1):
        return loop_around(scope, nest)
    return loop_around(scope, block)


def outermost(scope: Scope) -> Statements:
    """One of a function's top-level pieces, each with at least one loop."""
    makers = {nest: 12, _time_steps: 3 if scope.affine else 0.5, _walking_pointer: 0.7}
    makers |= {_heap_block: 0.7, kernel: 7} if scope.affine else {_heap_block: 1.5}
    return scope.dice.weighted(makers)(scope) or nest(scope)


_NESTING = {_inner_loop, _conditional, _scratch, _heap_block, _walking_pointer, local_storage}
_AFFINE_MAKERS = {
    _assignment: 8,
    _stencil: 5,
    _update: 7,
    _inner_loop: 4,
    _temporary: 1,
    _reused_scalar: 1.5,
    _conditional: 1,
    _induction: 0.5,
    _recurrence: 0.5,
    _scratch: 0.7,
}
_MAKERS = _AFFINE_MAKERS | {
    _stencil: 3,
    _reused_scalar: 2.5,
    _conditional: 2.5,
    _induction: 1,
    _recurrence: 1,
    _scratch: 1.5,
    _jump: 6,
    any_call: 9,
    _memory_function: 4.5,
    local_storage: 0.7,
    _alias: 0.8,
    _heap_block: 0.7,
    _walking_pointer: 0.3,
    _lowered_limit: 1.5,
    _hidden_state: 0.2,
}
