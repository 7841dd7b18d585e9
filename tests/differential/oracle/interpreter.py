"""Runs a program on byte-wise memory, traces its accesses and refuses undefined behaviour."""

import math
import operator

from language.syntax import (
    U64,
    Address,
    Assign,
    Binary,
    Call,
    Cast,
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
    common_type,
)

from .errors import Unusable
from .trace import Access, Block, Frame, Invocation, Iteration, Moment, Pointer, Trace

MAX_STEPS = 6000

_OPERATIONS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "%": lambda left, right: left % right if left >= 0 else -(-left % right),
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    ">>": operator.rshift,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "min": min,
    "max": max,
}


def _convert(value: int, type_: Type) -> int:
    bits = 8 * type_.size
    value &= (1 << bits) - 1
    return value - (1 << bits) if type_.signed and value >> (bits - 1) else value


def _compute(name: str, left: int, right: int, type_: Type) -> int:
    if not type_.signed:
        mask = (1 << 8 * type_.size) - 1
        return _OPERATIONS[name](left & mask, right & mask) & mask
    result = _OPERATIONS[name](left, right)
    if result.bit_length() >= 8 * type_.size:
        raise Unusable("signed overflow")
    return result


def _size_of(variable: Variable) -> int:
    return 1 if variable.is_pointer else variable.type.size * math.prod(variable.shape)


def _holds_pointer(place: Place) -> bool:
    return place.variable.is_pointer and place.is_whole


def execute(program: Program, untraced: set[Variable]) -> Trace:
    machine = _Machine(program, untraced)
    machine.trace.checksum = machine.call(program.functions[-1], [])
    return machine.trace


class _Machine:
    def __init__(self, program: Program, untraced: set[Variable]) -> None:
        self.trace = Trace()
        self.untraced = untraced
        self.globals = {variable: self.initial_block(variable) for variable in program.globals}
        self.moment = Moment(Frame(program.functions[-1]))
        self.line = 0
        self.steps = 0
        self.returned = 0

    @staticmethod
    def initial_block(variable: Variable) -> Block:
        data = b"".join(value.to_bytes(variable.type.size, "little") for value in variable.initial)
        return Block(list(data.ljust(_size_of(variable), b"\0")), variable)

    # Memory

    def locate(self, place: Place) -> Pointer:
        variable = place.variable
        block = (self.globals if variable.is_global else self.moment.frame.blocks)[variable]
        start = Pointer(block, 0, self.moment)
        if place.is_whole:
            return start
        if place.through_pointer:
            start = self.load(start, Place(variable))
        array = place.member or variable
        element = 0
        for dimension, index in enumerate(place.indices):
            value = self.evaluate(index)
            if array.shape:
                if not 0 <= value < array.shape[dimension]:
                    raise Unusable("subscript out of bounds")
                element *= array.shape[dimension]
            element += value
        offset = (place.member.offset if place.member else 0) + element * array.type.size
        return self.advance(start, offset)

    @staticmethod
    def advance(pointer: Pointer, size: int) -> Pointer:
        if not 0 <= pointer.offset + size <= len(pointer.block.data):
            raise Unusable("pointer out of bounds")
        return Pointer(pointer.block, pointer.offset + size, pointer.named_at)

    def touch(
        self, is_write: bool, at: Pointer, size: int, place: Place, update: Update | None
    ) -> None:
        block, offset, named_at = at
        if block.freed or offset + size > len(block.data):
            raise Unusable("access out of bounds")
        if block.traced and size > 0:
            touched = range(offset, offset + size)
            self.trace.accesses.append(
                Access(is_write, block, touched, named_at, self.moment, self.line, place, update)
            )

    def read(self, at: Pointer, size: int, place: Place, update: Update | None = None) -> list:
        self.touch(False, at, size, place, update)
        data = at.block.data[slice(at.offset, at.offset + size)]
        if None in data:
            raise Unusable("uninitialised read")
        return data

    def write(self, at: Pointer, data: list, place: Place, update: Update | None = None) -> None:
        self.touch(True, at, len(data), place, update)
        at.block.data[slice(at.offset, at.offset + len(data))] = data

    def load(self, at: Pointer, place: Place, update: Update | None = None) -> int | Pointer:
        if _holds_pointer(place):
            return self.read(at, 1, place, update)[0]
        data = self.read(at, place.type.size, place, update)
        return int.from_bytes(data, "little", signed=place.type.signed)

    def store(
        self, at: Pointer, place: Place, value: int | Pointer, update: Update | None = None
    ) -> None:
        if _holds_pointer(place):
            data = [value]
        else:
            data = list((value % (1 << 64)).to_bytes(8, "little")[: place.type.size])
        self.write(at, data, place, update)

    def create(self, variable: Variable, value: int | Pointer | None) -> None:
        frame = self.moment.frame
        block = Block([None] * _size_of(variable), variable, frame, variable not in self.untraced)
        frame.blocks[variable] = block
        if value is None:
            return
        start = Pointer(block, 0, self.moment)
        if variable.is_aggregate:
            self.write(start, [0] * len(block.data), Place(variable))
        else:
            self.store(start, Place(variable), value)

    # Expressions

    def evaluate(self, expression: Expression) -> int | Pointer:
        kind = type(expression)
        if kind is Place:
            return self.load(self.locate(expression), expression)
        if kind is Constant:
            return expression.value
        if kind is Binary:
            left = self.evaluate(expression.left)
            if expression.operator == "&&":
                return int(bool(left and self.evaluate(expression.right)))
            right = self.evaluate(expression.right)
            return _compute(expression.operator, left, right, expression.operand_type)
        if kind is Cast:
            return _convert(self.evaluate(expression.operand), expression.type)
        if kind is Address:
            return self.locate(expression.place)
        arguments = [self.evaluate(argument) for argument in expression.arguments]
        if isinstance(expression.callee, str):
            return self.call_library(expression, arguments)
        return self.call(expression.callee, arguments)

    def call(self, function: Function, arguments: list) -> int:
        caller, line = self.moment, self.line
        inlined_at = (*caller.frame.inlined_at, line) if function.may_be_inlined else ()
        self.moment = Moment(Frame(function, inlined_at), caller.iterations)
        for parameter, argument in zip(function.parameters, arguments, strict=True):
            self.create(parameter, argument)
        self.run_block(function.body)
        self.moment, self.line = caller, line
        return self.returned

    def call_library(self, call: Call, arguments: list) -> int | Pointer:
        places = [argument.place for argument in call.arguments if isinstance(argument, Address)]
        match call.callee, arguments:
            case "malloc", [size]:
                return Pointer(Block([None] * size), 0, self.moment)
            case "calloc", [count, size]:
                return Pointer(Block([0] * (count * size)), 0, self.moment)
            case "free", [start]:
                self.write(start, [None] * len(start.block.data), places[0])
                start.block.freed = True
            case "memset", [start, value, size]:
                self.write(start, [value & 0xFF] * size, places[0])
            case "memcpy" | "memmove", [to, source, size]:
                overlap = to.block is source.block and abs(to.offset - source.offset) < size
                if overlap and call.callee == "memcpy":
                    raise Unusable("memcpy overlaps")
                self.write(to, self.read(source, size, places[1]), places[0])
            case "rand", []:
                for iteration in self.moment.iterations:
                    iteration.invocation.met_hidden_state = True
            case _:
                raise TypeError(call)
        return 0

    # Statements. Each returns the jump that is under way, if any.

    def run_block(self, block: list[Statement]) -> Jump | None:
        for statement in block:
            if jump := self.run(statement):
                return jump
        return None

    def run(self, statement: Statement) -> Jump | None:
        self.line = statement.line
        self.steps += 1
        if self.steps > MAX_STEPS:
            raise Unusable("too long")
        match statement:
            case Update():
                self.run_update(statement)
            case Assign(target, value):
                result = self.evaluate(value)
                self.store(self.locate(target), target, result)
            case If(condition, then, otherwise):
                return self.run_block(then if self.evaluate(condition) else otherwise)
            case Declare(variable, value):
                self.create(variable, self.evaluate(value) if value else None)
            case Loop():
                return self.run_loop(statement)
            case Evaluate(call):
                self.evaluate(call)
            case Jump(value=value):
                if value:
                    self.returned = _convert(self.evaluate(value), U64)
                return statement
        return None

    def run_update(self, update: Update) -> None:
        target = update.target
        operand = self.evaluate(update.operand)
        at = self.locate(target)
        old = self.load(at, target, update)
        if _holds_pointer(target):
            new = self.advance(old, _OPERATIONS[update.operator](0, operand) * target.type.size)
        else:
            type_ = common_type(target.type, update.operand.type)
            new = _compute(update.operator, old, operand, type_)
        if update.form != "if" or new != old:
            self.store(at, target, new, update)

    def test_condition(self, invocation: Invocation) -> bool:
        self.line = invocation.loop.condition_line
        earlier = len(self.trace.accesses)
        holds = self.evaluate(invocation.loop.condition)
        invocation.condition_reads += self.trace.accesses[earlier:]
        return bool(holds)

    def run_loop(self, loop: Loop) -> Jump | None:
        if loop.start:
            self.run(loop.start)
        outside = self.moment
        invocation = Invocation(loop, outside.frame)
        self.trace.invocations.append(invocation)
        jump = None
        while True:
            iteration = Iteration(invocation, invocation.iterations)
            self.moment = Moment(outside.frame, (*outside.iterations, iteration))
            if loop.keyword != "do" and not self.test_condition(invocation):
                break
            invocation.iterations += 1
            jump = self.run_block(loop.body)
            if jump and jump.keyword != "continue":
                break
            jump = None
            if loop.step:
                self.run(loop.step)
            if loop.keyword == "do" and not self.test_condition(invocation):
                break
        self.moment = outside
        ends_here = jump and (jump.keyword == "break" or jump.label and jump.label == loop.label)
        return None if ends_here else jump
