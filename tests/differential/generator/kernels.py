"""Nests shaped like numerical kernels: triangular, imperfect, with any counter in any subscript.

Most are affine. The others have one flaw, which a proof must notice or its guards must catch.
"""

from dataclasses import dataclass, replace

from language.syntax import (
    INT,
    U8,
    U32,
    U64,
    Assign,
    Binary,
    Cast,
    Constant,
    Declare,
    Expression,
    If,
    Jump,
    Loop,
    Place,
    Statement,
    Update,
    Variable,
    places_in,
)

from .expressions import plus, unambiguous_value
from .loops import step_by
from .scope import Array, Scope

MARGIN = 4  # What a row needs beyond the order, for the offsets of subscripts.
FLAWS = ("overlap", "indirect", "product", "narrow", "view", "data", "exit", "bound")


@dataclass
class _Kernel:
    scope: Scope
    order: int  # Counters stay between 0 and this.
    size: Expression  # Its value.
    arrays: list[Array]
    flaw: str | None
    counters: tuple[Place, ...] = ()

    def takes(self, flaw: str) -> bool:
        return self.flaw == flaw and self.scope.dice.chance(0.25)

    def subscript(self) -> Expression:
        dice = self.scope.dice
        index = dice.choice(self.counters)
        if self.takes("indirect"):
            return Binary("%", replace(self, flaw=None).element(), Constant(self.order, U32))
        if self.takes("product"):
            return Binary("%", Binary("*", index, self.counters[-1]), Constant(self.order))
        if self.takes("narrow"):
            return Cast(U8, plus(index, 256))
        if dice.chance(0.08):
            index = Binary("-", self.size, index)
        elif dice.chance(0.06):
            index = Constant(0)
        return plus(index, dice.weighted({1: 6, 0: 1, 2: 1}))

    def element(self) -> Place:
        array = self.scope.dice.choice(self.arrays)
        if len(array.shape) == 2:
            return Place(array.variable, (self.subscript(), self.subscript()))
        index = self.subscript()
        if array.shape[0] > (self.order + MARGIN) ** 2 and self.scope.dice.chance(0.85):
            width = plus(self.size, -1 if self.flaw == "overlap" else MARGIN)
            index = Binary("+", Binary("*", self.subscript(), width), index)
        return Place(array.variable, (index,), view=U32 if self.takes("view") else None)

    def condition(self) -> Expression:
        dice = self.scope.dice
        if self.flaw == "data":
            return Binary("==", Binary("%", self.element(), Constant(2, U32)), Constant(0))
        other = dice.choice((*self.counters[:-1], Constant(dice.randrange(self.order))))
        test = Binary(dice.choice(("==", "!=", "<", ">=")), self.counters[-1], plus(other, 1))
        return Binary("&&", test, self.condition()) if dice.chance(0.2) else test

    def statement(self) -> Statement:
        dice, scalars = self.scope.dice, self.scope.scalars
        if dice.chance(0.12):
            then = Jump("break") if self.flaw == "exit" else self.statement()
            return If(self.condition(), [then], [self.statement()] if dice.chance(0.3) else [])
        if self.takes("bound") and isinstance(self.size, Place):
            return If(self.condition(), [Assign(self.size, Constant(self.order - 1))])
        place = Place(dice.choice(scalars)) if dice.chance(0.1) else self.element()
        operand = Place(dice.choice(scalars)) if dice.chance(0.08) else self.element()
        if dice.chance(0.5):
            operand = Binary(dice.choice("+^"), operand, self.element())
        if dice.chance(0.5) and not place.view and place not in places_in(operand):
            return Update(place, dice.weighted({"+": 5, "-": 2, "^": 1}), operand)
        return Assign(place, unambiguous_value(self.scope, place, operand))

    def loop(self, depth: int) -> Loop:
        dice = self.scope.dice
        counter = Place(Variable(dice.name("i"), dice.weighted({INT: 8, U32: 1, U64: 1})))
        low, end = Constant(dice.weighted({0: 3, 1: 1})), self.size
        if self.counters and dice.chance(0.5):
            outer = plus(dice.choice(self.counters), dice.randrange(2))
            low, end = (outer, end) if dice.chance(0.5) else (low, outer)
        stride = dice.weighted({1: 8, 2: 1, 3: 0.3})
        first, test = low, Binary("<", counter, end)
        if dice.chance(0.2) and all(part.type.signed for part in (counter, low, end)):
            first, test, stride = plus(end, -1), Binary(">=", counter, low), -stride

        inside = replace(self, counters=(*self.counters, counter))
        body = [inside.statement() for _ in range(dice.weighted({0: 2 * (depth > 1), 1: 2, 2: 1}))]
        body += [inside.loop(depth - 1) for _ in range(dice.weighted({1: 3, 2: 1}) * (depth > 1))]
        dice.shuffle(body)
        step = step_by(self.scope, counter, stride)
        return Loop("for", test, body, Declare(counter.variable, first), step)


def kernel(scope: Scope) -> list[Statement]:
    dice = scope.dice
    depth = dice.choice((2, 3, 3))
    order = dice.randint(3, 5 if depth == 3 else 8)
    roomy = [array for array in scope.outputs if min(array.shape) >= order + MARGIN]
    if not roomy:
        return []
    scope.costs.append(scope.repeats * order**depth)
    size = Place(Variable(dice.name("n"), INT))
    arrays = dice.sample(roomy, min(len(roomy), dice.randint(1, 3)))
    nest = _Kernel(scope, order, size, arrays, dice.choice(FLAWS) if dice.chance(0.3) else None)
    return [Declare(size.variable, Constant(order)), nest.loop(depth)]
