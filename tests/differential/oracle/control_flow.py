"""A function's control-flow graph, with a node for each statement."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from language.syntax import (
    Assign,
    Declare,
    Function,
    If,
    Jump,
    Loop,
    Statement,
    Update,
    Variable,
    own_expressions,
    places_in,
)


@dataclass(eq=False)
class Node:
    loops: tuple[Loop, ...]  # Those whose text holds it, outermost first.
    successors: list[Node] = field(default_factory=list)
    statement: Statement | None = None  # A loop stands for its condition.
    reads: list[Variable] = field(default_factory=list)  # Once for each mention.
    assigns: Variable | None = None


@dataclass
class LoopNodes:
    start: Node  # Where an iteration begins.
    latch: Node  # Reached only on the way to the next iteration.
    test: Node
    after: Node
    continue_at: Node


def reachable(starts: Iterable[Node], passes: Callable[[Node], bool]) -> set[Node]:
    """The nodes that paths from `starts` arrive at, going on only from those that pass."""
    pending = list(starts)
    seen = set(pending)
    while pending:
        node = pending.pop()
        if passes(node):
            fresh = [successor for successor in node.successors if successor not in seen]
            seen.update(fresh)
            pending += fresh
    return seen


class ControlFlow:
    def __init__(self, function: Function) -> None:
        self.nodes: list[Node] = []
        self.loops: dict[Loop, LoopNodes] = {}
        self._end = Node(())
        self._link_block(function.body, self._end, ())

    def _add(self, statement: Statement | None, loops: tuple, successors: list[Node]) -> Node:
        node = Node(loops, successors, statement)
        self.nodes.append(node)
        for expression in own_expressions(statement) if statement else ():
            node.reads += [place.variable for place in places_in(expression)]
        if isinstance(statement, Declare):
            node.assigns = statement.variable
        elif isinstance(statement, Assign | Update) and statement.target.is_whole:
            node.assigns = statement.target.variable
            if isinstance(statement, Assign):
                node.reads.remove(node.assigns)
        return node

    def _link_block(self, block: list[Statement], after: Node, loops: tuple) -> Node:
        for statement in reversed(block):
            after = self._link(statement, after, loops)
        return after

    def _link(self, statement: Statement, after: Node, loops: tuple) -> Node:
        match statement:
            case Loop():
                return self._link_loop(statement, after, loops)
            case If(_, then, otherwise):
                successors = [self._link_block(arm, after, loops) for arm in (then, otherwise)]
            case Jump("return"):
                successors = [self._end]
            case Jump("break"):
                successors = [self.loops[loops[-1]].after]
            case Jump("continue"):
                successors = [self.loops[loops[-1]].continue_at]
            case Jump("goto", label):
                successors = [self.loops[loop].after for loop in loops if loop.label == label]
            case _:
                successors = [after]
        return self._add(statement, loops, successors)

    def _link_loop(self, loop: Loop, after: Node, outer: tuple) -> Node:
        loops = (*outer, loop)
        start = self._add(None, loops, [])
        latch = self._add(None, loops, [start])
        test = self._add(loop, loops, [after])
        if loop.keyword == "do":
            continue_at = test
        else:
            continue_at = self._link(loop.step, latch, loops) if loop.step else latch
        self.loops[loop] = LoopNodes(start, latch, test, after, continue_at)
        body = self._link_block(loop.body, continue_at, loops)
        start.successors.append(body if loop.keyword == "do" else test)
        test.successors.append(latch if loop.keyword == "do" else body)
        return self._link(loop.start, start, outer) if loop.start else start
