"""Spells programs as C, one statement to a line, and notes each statement's line."""

from .syntax import (
    MEMBERS,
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
    Update,
    Variable,
)


def _dimensions(shape: tuple[int, ...]) -> str:
    return "".join(f"[{length}]" for length in shape)


_RECORD_BODY = " ".join(f"{m.type.name} {m.name}{_dimensions(m.shape)};" for m in MEMBERS)
PRELUDE = [
    "#include <stdio.h>",
    "#include <stdlib.h>",
    "#include <string.h>",
    "typedef unsigned char u8; typedef unsigned short u16;",
    "typedef unsigned u32; typedef unsigned long u64;",
    "#define LOOSE __attribute__((aligned(1)))",
    "typedef u8 any_u8; typedef u16 LOOSE any_u16;",
    "typedef u32 LOOSE any_u32; typedef u64 LOOSE any_u64;",
    f"struct record {{ {_RECORD_BODY} }};",
]


def spell(expression: Expression) -> str:
    match expression:
        case Constant(value, type_):
            return f"{value}{'' if type_.signed else 'u'}"
        case Place():
            return _spell_place(expression)
        case Address(Place(variable, (index,), None), True):
            return variable.name + ("" if index == Constant(0) else f" + {_operand(index)}")
        case Address(place):
            return f"&{_subscripted(place)}"
        case Binary(operator, left, right):
            return f"{_operand(left)} {operator} {_operand(right)}"
        case Cast(type_, operand):
            return f"({type_.name}){_operand(operand)}"
        case Call(callee, arguments):
            name = callee if isinstance(callee, str) else callee.name
            return f"{name}({', '.join(map(spell, arguments))})"
    raise TypeError(expression)


def storage_name(place: Place) -> str:
    """The place without its subscripts and casts."""
    if not place.member:
        return place.variable.name
    return f"{place.variable.name}{'->' if place.variable.is_pointer else '.'}{place.member.name}"


def _operand(expression: Expression) -> str:
    return f"({spell(expression)})" if isinstance(expression, Binary) else spell(expression)


def _subscripted(place: Place) -> str:
    return storage_name(place) + "".join(f"[{spell(index)}]" for index in place.indices)


def _spell_place(place: Place) -> str:
    if place.view:
        return f"*(any_{place.view.name} *)&{_subscripted(place)}"
    if place.through_pointer and not place.member and place.indices == (Constant(0),):
        return f"*{place.variable.name}"
    return _subscripted(place)


def _declarator(variable: Variable) -> str:
    star = "*" if variable.is_pointer else ""
    return f"{variable.type.name} {star}{variable.name}{_dimensions(variable.shape)}"


def _spell_update(update: Update) -> str:
    target, operator, operand = spell(update.target), update.operator, _operand(update.operand)
    beats = f"{operand} {'<' if operator == 'min' else '>'} {target}"
    postfix_target = f"({target})" if target.startswith("*") else target
    return {
        "compound": f"{target} {operator}= {spell(update.operand)}",
        "left": f"{target} = {target} {operator} {operand}",
        "right": f"{target} = {operand} {operator} {target}",
        "step": f"{postfix_target}{operator * 2}",
        "if": f"if ({beats}) {target} = {operand}",
        "select": f"{target} = {beats} ? {operand} : {target}",
    }[update.form]


def _spell_simple(statement: Statement) -> str:
    match statement:
        case Declare(variable, None):
            return _declarator(variable)
        case Declare(variable, value):
            return f"{_declarator(variable)} = {'{0}' if variable.is_aggregate else spell(value)}"
        case Assign(target, value):
            return f"{spell(target)} = {spell(value)}"
        case Update():
            return _spell_update(statement)
        case Evaluate(call):
            return spell(call)
        case Jump(keyword, label, value):
            return f"{keyword} {label or (spell(value) if value else '')}".rstrip()
    raise TypeError(statement)


class _Listing:
    def __init__(self) -> None:
        self.lines: list[str] = []

    @property
    def next_line(self) -> int:
        return len(PRELUDE) + len(self.lines) + 1

    def add(self, depth: int, text: str) -> None:
        self.lines.append("  " * depth + text)

    def add_global(self, variable: Variable) -> None:
        values = ", ".join(map(str, variable.initial))
        initialiser = values and (f" = {{{values}}}" if variable.shape else f" = {values}")
        self.add(0, f"{'static ' * variable.is_static}{_declarator(variable)}{initialiser};")

    def add_function(self, function: Function) -> None:
        attribute = "__attribute__((noinline)) " * function.noinline
        parameters = ", ".join(map(_declarator, function.parameters)) or "void"
        self.add(0, f"{attribute}static u64 {function.name}({parameters}) {{")
        self.add_block(1, function.body)
        self.add(0, "}")

    def add_block(self, depth: int, block: list[Statement]) -> None:
        for statement in block:
            statement.line = self.next_line
            if isinstance(statement, Loop):
                self.add_loop(depth, statement)
            elif isinstance(statement, If):
                self.add(depth, f"if ({spell(statement.condition)}) {{")
                self.add_block(depth + 1, statement.then)
                if statement.otherwise:
                    self.add(depth, "} else {")
                    self.add_block(depth + 1, statement.otherwise)
                self.add(depth, "}")
            else:
                self.add(depth, _spell_simple(statement) + ";")

    def add_loop(self, depth: int, loop: Loop) -> None:
        condition = spell(loop.condition)
        if loop.keyword == "for":
            loop.start.line = loop.step.line = loop.line
            header = f"for ({_spell_simple(loop.start)}; {condition}; {_spell_simple(loop.step)})"
        else:
            header = "do" if loop.keyword == "do" else f"while ({condition})"
        self.add(depth, header + " {")
        self.add_block(depth + 1, loop.body)
        loop.condition_line = self.next_line if loop.keyword == "do" else loop.line
        self.add(depth, f"}} while ({condition});" if loop.keyword == "do" else "}")
        if loop.label:
            self.add(depth, f"{loop.label}:;")


def list_program(program: Program) -> list[str]:
    """The program's lines, which are numbered as if they came right after the prelude."""
    listing = _Listing()
    for variable in program.globals:
        listing.add_global(variable)
    for function in program.functions:
        listing.add_function(function)
    return listing.lines


def source_file(listings: list[list[str]], entries: list[str]) -> str:
    """A translation unit that runs each program and prints its checksum on a line."""
    calls = [f'  printf("%lu\\n", {entry}());' for entry in entries]
    programs = [line for listing in listings for line in listing]
    return "\n".join([*PRELUDE, *programs, "int main(void) {", *calls, "  return 0;", "}", ""])
