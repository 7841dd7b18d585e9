"""Random programs of calls, loops and branches on slices of shared arrays, and an oracle that finds
the dependences between their statements by keeping each byte's history. No address depends on a
value, so the oracle needs none."""

import random
from collections import defaultdict
from dataclasses import dataclass, field

ARRAY_BYTES = 1024
SCALARS = ["s", "t", "u"]
HELPERS = """#include <string.h>
typedef unsigned char byte;
void put(byte *to, int n, int x) { for (int i = 0; i < n; i++) to[i] = x + i * i; }
void add(byte *to, byte *from, int n) { for (int i = 0; i < n; i++) to[i] += from[i] * 3; }
int sum(byte *from, int n) { int x = 0; while (n--) x += *from++ * 3; return x & 255; }
void swap_in(byte *to, byte *x) { byte t[64]; add(memset(t, 0, 64), x, 64); add(to, t, 64); }
"""


@dataclass(eq=False)
class Statement:
    text: str
    # Each is whether it writes, an array or a scalar, and the bytes past the function's `at`.
    accesses: list[tuple[bool, str, range]] = field(default_factory=list)
    body: list["Statement"] = field(default_factory=list)
    repeats: int = 1
    shift: int | None = None  # Set for a call of `body`, by which it moves `at`.
    line: int = 0


class Program:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.name = f"p{seed}"
        self.arrays = [f"{self.name}_{name}" for name in "abc"]
        self.functions: dict[str, list[Statement]] = {}
        for name in f"{self.name}_leaf", f"{self.name}_middle", self.name:
            self.functions[name] = self.block(2)

    def block(self, depth: int) -> list[Statement]:
        return [self.statement(depth) for _ in range(self.random.randint(2, 6))]

    def slice(self, size: int) -> tuple[str, str, range]:
        array, start = self.random.choice(self.arrays), self.random.randrange(0, 512, 64)
        start += self.random.choice([0, 0, 0, 1])
        return f"{array} + at + {start}", array, range(start, start + size)

    def statement(self, depth: int) -> Statement:
        size = self.random.choice([1, 64, 64, 128])
        (to, *written), (source, *read) = self.slice(size), self.slice(size)
        x, y = self.random.sample(SCALARS, 2)
        one = range(1)
        updates = [(False, *read), (False, *written), (True, *written)]
        choices = [
            Statement(f"put({to}, {size}, {x});", [(False, x, one), (True, *written)]),
            Statement(f"put({to}, {size}, 1);", [(True, *written)]),
            Statement(f"{x} = sum({source}, {size});", [(False, *read), (True, x, one)]),
            Statement(f"for (int i = 0; i < {size}; i++) ({to})[i] = i;", [(True, *written)]),
            Statement(f"memmove({to}, {source}, {size});", [(False, *read), (True, *written)]),
            Statement(f"{x} = {y};", [(False, y, one), (True, x, one)]),
            Statement(f"{x} = 5;", [(True, x, one)]),
            Statement(f"add({to}, {source}, {size});", updates),
        ]
        if size == 64:
            choices.append(Statement(f"swap_in({to}, {source});", updates))
        if self.functions:
            name, body = self.random.choice(list(self.functions.items()))
            shift = self.random.choice([0, 64, 128])
            choices.append(Statement(f"{name}(at + {shift});", body=body, shift=shift))
        if depth > 0 and self.random.random() < 0.2:
            repeats = self.random.randint(1, 2)
            head = "if (at >= 0)" if repeats == 1 else "for (int k = 0; k < 2; k++)"
            return Statement(head + " {", body=self.block(depth - 1), repeats=repeats)
        return self.random.choice(choices)

    def print_into(self, lines: list[str]) -> None:
        def add(block: list[Statement]) -> None:
            for statement in block:
                lines.append(statement.text)
                statement.line = len(lines)
                if statement.text.endswith("{"):
                    add(statement.body)
                    lines.append("}")

        lines.append(f"byte {', '.join(f'{name}[{ARRAY_BYTES}]' for name in self.arrays)};")
        for name, body in self.functions.items():
            lines.extend([f"void {name}(int at) {{", f"int {' = 0, '.join(SCALARS)} = 0;"])
            add(body)
            lines.append("}")

    def dependences(self) -> set[tuple[str, int, int, bool]]:
        """Kind, the lines of the two statements of one run of a block, and whether in memory."""
        found: set[tuple[str, int, int, bool]] = set()
        last_write: dict[object, tuple] = {}
        reads: dict[object, set[tuple]] = defaultdict(set)

        def note(kind: str, source: tuple, sink: tuple, in_memory: bool) -> None:
            for (run, line), (same_run, later_line) in zip(source, sink):
                if run is not same_run:
                    return
                if line != later_line:
                    return found.add((kind, line, later_line, in_memory))

        def execute(block: list[Statement], path: tuple, at: int, frame: object) -> None:
            run = object()
            for statement in block:
                here = (*path, (run, statement.line))
                for writes, name, offsets in statement.accesses:
                    in_memory = name in self.arrays
                    for cell in [(name, at + n if in_memory else frame) for n in offsets]:
                        note("WAW" if writes else "RAW", last_write.get(cell, ()), here, in_memory)
                        if not writes:
                            reads[cell].add(here)
                            continue
                        for read in reads.pop(cell, ()):
                            note("WAR", read, here, in_memory)
                        last_write[cell] = here
                for _ in range(statement.repeats):
                    if statement.shift is None:
                        execute(statement.body, here, at, frame)
                    else:
                        execute(statement.body, here, at + statement.shift, object())

        execute(self.functions[self.name], (), 0, object())
        return found
