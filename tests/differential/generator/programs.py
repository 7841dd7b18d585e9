"""Random whole programs: globals, a few functions, and an entry that returns a checksum."""

from dataclasses import replace

from language.syntax import (
    INT,
    RECORD,
    U8,
    U32,
    U64,
    UNSIGNED_TYPES,
    Assign,
    Binary,
    Call,
    Constant,
    Declare,
    Evaluate,
    Expression,
    Function,
    If,
    Jump,
    Loop,
    Place,
    Program,
    Statement,
    Type,
    Update,
    Variable,
)

from .expressions import address, member, plus, scrambled, value
from .loops import loop_around
from .scope import Array, Bounded, Callee, Dice, Scope
from .statements import block, call_of, local_storage, outermost

PAGE_SIZE = 4096


def random_program(seed: int, attempt: int) -> Program:
    """Nearly always well defined; the oracle refuses the rest."""
    dice = Dice(seed, attempt)
    affine = dice.chance(0.4)
    program = Program([], [])
    scope = Scope(dice, dice.choice((120, 250, 600, 900)) if affine else 60, affine)
    setup = _add_globals(program, scope)
    for _ in range(dice.weighted({0: 4, 1: 5, 2: 0 if affine else 2})):
        make = _recursive_function if not affine and dice.chance(0.25) else _called_function
        scope.callees += (make(scope),)
    program.functions = [callee.function for callee in scope.callees] + [_entry(scope, setup)]
    return program


def _add_globals(program: Program, scope: Scope) -> list[Statement]:
    """Returns the statements that the entry must begin with."""
    dice = scope.dice

    def add(stem: str, type_: Type, shape: tuple = (), **details) -> Variable:
        name = dice.name(stem) + dice.suffix
        details |= {"is_global": True, "is_static": dice.chance(0.5)}
        program.globals.append(Variable(name, type_, shape, **details))
        return program.globals[-1]

    def add_array(type_: Type, length: int) -> Array:
        initial = tuple(dice.randrange(256) for _ in range(min(length, 24)))
        # Far into a long array the data are zeros, but a sweep may cross the end of a page.
        focus = dice.randrange(length) if length > 1000 and dice.chance(0.4) else 0
        return Array(add("a", type_, (length,), initial=initial), (length,), focus)

    usual = dice.choice((U32, U32, *UNSIGNED_TYPES))
    long = 3 * PAGE_SIZE // usual.size
    lengths = (long, long, 700) if scope.affine else (long, 300, 80, 80)
    scope.inputs = (add_array(usual, dice.choice(lengths)),)
    scope.outputs = (add_array(usual, dice.choice(lengths)),)
    if dice.chance(0.6):
        scope.outputs += (add_array(dice.choice((usual, U8, U32)), dice.choice(lengths)),)
    if dice.chance(0.5):
        scope.outputs += (add_array(usual, dice.choice((4, 8, 16))),)
    if dice.chance(0.5 if scope.affine else 0.2):
        shape = (dice.choice((12, 44)), dice.choice((12, 44, 104)))
        scope.outputs += (Array(add("m", usual, shape), shape),)
    for _ in range(dice.randint(0, 2)):
        scope.scalars += (add("g", dice.choice((usual, U32, U64)), initial=(dice.randrange(99),)),)
    if dice.chance(0.35):
        scope.records = (add("stats", RECORD),)
    if dice.chance(0.2):
        limit = dice.randint(3, 24 if scope.affine else 8)
        scope.limits = (Bounded(Place(add("limit", INT, initial=(limit,))), 0, limit),)
    if not dice.chance(0.1):
        return []
    pointer, aliased = add("cursor", usual, is_pointer=True), scope.outputs[0]
    setup = Assign(Place(pointer), address(scope, aliased, 60))
    scope.outputs += (Array(pointer, (60,)),)
    return [setup]


def _declare_locals(scope: Scope) -> list[Statement]:
    dice = scope.dice
    statements: list[Statement] = []

    def declare(stem: str, type_: Type, initial: int | None) -> Variable:
        variable = Variable(dice.name(stem), type_)
        statements.append(Declare(variable, None if initial is None else Constant(initial)))
        return variable

    for _ in range(dice.randint(1, 3)):
        type_ = dice.choice((U32, U32, U64, *UNSIGNED_TYPES))
        scope.scalars += (declare("s", type_, dice.randrange(200)),)
    if dice.chance(0.2):
        scope.spare_counters = (declare("j", INT, None), declare("j", INT, None))
    if not scope.sizes and dice.chance(0.25):
        size = dice.randint(20, 24) if scope.affine and dice.chance(0.5) else dice.randint(2, 8)
        scope.sizes = (Bounded(Place(declare("n", INT, size)), size, size),)
    if not scope.affine and dice.chance(0.08):
        scope.limits += (Bounded(Place(declare("limit", INT, 6)), 0, 6),)
    if dice.chance(0.3):
        statements += local_storage(scope)
    return statements


def _add_pointer_parameters(scope: Scope, length: int) -> list[tuple[Variable, Array]]:
    dice = scope.dice
    type_ = scope.inputs[0].variable.type
    to, source = (
        Array(Variable(name, type_, is_pointer=True), (length,)) for name in ("to", "from")
    )
    scope.outputs = (to, to, to, dice.choice(scope.outputs))
    if dice.chance(0.4):
        return [(to.variable, to)]
    scope.inputs = (source,)
    return [(to.variable, to), (source.variable, source)]


def _called_function(outer: Scope) -> Callee:
    dice = outer.dice
    has_loops = outer.affine or dice.chance(0.55)
    scope = replace(outer, budget=outer.budget // 2 if outer.affine else 10, costs=[1])
    needs: list[tuple[Variable, Array | Bounded | None]] = []
    if dice.chance(0.8):
        lengths = (640,) if outer.affine else (4, 12, 40) if has_loops else (1, 1, 4, 12)
        needs += _add_pointer_parameters(scope, dice.choice(lengths))
    if scope.records and dice.chance(0.6):
        scope.records = (Variable("record", RECORD, is_pointer=True),)
        needs.append((scope.records[0], None))
    most = dice.choice((6, 22, 24, 60)) if outer.affine else dice.randint(3, 8)
    size = Bounded(Place(Variable("n", INT)), 0, most)
    needs.append((size.expression.variable, size))
    if has_loops:
        scope.sizes = (size,)
    else:
        scope.counters = (size,)
    if dice.chance(0.35 if outer.affine else 0.1):
        scope.strides = (Bounded(Place(Variable("stride", INT)), -2, 2),)
        needs.append((scope.strides[0].expression.variable, scope.strides[0]))
    if dice.chance(0.4):
        scope.values = (Variable("v", U32),)
        needs.append((scope.values[0], None))
    parameters, requirements = zip(*needs)
    function = Function(dice.name("f") + dice.suffix, list(parameters), noinline=dice.chance(0.4))
    function.body = _declare_locals(scope) + (outermost(scope) if has_loops else block(scope))
    function.body.append(Jump("return", value=scrambled(value(scope))))
    return Callee(function, requirements, max(scope.costs))


def _recursive_function(outer: Scope) -> Callee:
    dice = outer.dice
    scope = replace(outer, budget=3, costs=[1], callees=(), limits=())
    needs = _add_pointer_parameters(scope, dice.choice((4, 12)))
    depth = Bounded(Place(Variable("depth", INT)), 0, 2)
    scope.counters = (depth,)
    parameters, requirements = zip(*needs, (depth.expression.variable, depth))
    function = Function(dice.name("descend") + dice.suffix, list(parameters))

    def descending(inside: Scope) -> list[Statement]:
        pointers = []
        for parameter, need in needs:
            fitting = [
                array
                for array in (need, *inside.arrays)
                if array.variable.type is parameter.type and array.shape[-1] >= need.shape[0]
            ]
            pointers.append(address(inside, dice.choice(fitting), need.shape[0]))
        call = Evaluate(Call(function, (*pointers, plus(depth.expression, -1))))
        descent = If(Binary(">", depth.expression, Constant(0)), [call])
        return [descent, *block(inside)] if dice.chance(0.5) else [*block(inside), descent]

    function.body = _declare_locals(scope)
    function.body += loop_around(scope, descending) if dice.chance(0.7) else descending(scope)
    function.body.append(Jump("return", value=scrambled(value(scope))))
    return Callee(function, requirements, 12 * max(scope.costs))


def _calls(scope: Scope, callee: Callee) -> list[Statement]:
    """Several, with other arguments each time: pointers may overlap only in a later one."""
    if callee.cost <= scope.budget // 2 and scope.dice.chance(0.6):
        around = replace(scope, budget=scope.budget // callee.cost)
        return loop_around(around, lambda inside: call_of(inside, callee) or block(inside))
    count = scope.dice.randint(1, 3)
    return [statement for _ in range(count) for statement in call_of(scope, callee)]


def _fold_results(scope: Scope, checksum: Place) -> list[Statement]:
    """Reads only some of the results, because a read after a loop can change its verdict."""
    dice = scope.dice

    def fold(expression: Expression) -> Assign:
        return Assign(checksum, Binary("+", Binary("*", checksum, Constant(31, U32)), expression))

    statements: list[Statement] = [fold(Place(s)) for s in scope.scalars if dice.chance(0.6)]
    if scope.records and dice.chance(0.6):
        statements.append(fold(member(scope)))
    for array in dice.sample(scope.outputs, min(2, len(scope.outputs))):
        *rows, length = array.shape
        count = min(length, dice.choice((8, 16, 40)))
        first = min(array.focus, length - count)
        row = tuple(Constant(dice.randrange(4)) for _ in rows)
        if dice.chance(0.75):
            index = Constant(first + dice.randrange(min(count, 8)))
            statements.append(fold(Place(array.variable, (*row, index))))
            continue
        counter = Place(Variable(dice.name("k"), INT))
        read = Place(array.variable, (*row, plus(counter, first)))
        body = fold(read) if dice.chance(0.3) else Update(checksum, "+", read)
        start, step = Declare(counter.variable, Constant(0)), Update(counter, "+", Constant(1))
        statements.append(Loop("for", Binary("<", counter, Constant(count)), [body], start, step))
    return statements


def _entry(outer: Scope, setup: list[Statement]) -> Function:
    dice = outer.dice
    scope = replace(outer, costs=[1])
    body = setup + _declare_locals(scope)
    pieces = [None] * dice.randint(1, 2 if scope.callees else 3) + list(scope.callees[-1:])
    dice.shuffle(pieces)
    for callee in pieces:
        body += _calls(scope, callee) if callee else outermost(scope)
    checksum = Variable("checksum", U64)
    body += [Declare(checksum, Constant(0)), *_fold_results(scope, Place(checksum))]
    body.append(Jump("return", value=Place(checksum)))
    return Function("entry" + dice.suffix, [], body, noinline=True)
