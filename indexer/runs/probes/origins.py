"""Where a variable's value came from: back through assignments, and through the calls that are on the stack.

The stack is a fact. Which branch ran is not, so all assignments that can reach a line are given, but for those whose
literal is not the value that was seen.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from tree_sitter import Node

from ...languages.base.debugger import Adapter
from ...languages.base.syntax import Syntax, last_word
from ...languages.base.trees import nodes_of, text_of
from ...sources.extraction import parsing_of
from ...sources.kinds import language_of

_MOST_STEPS = 12


class CodeLocation(NamedTuple):
    path: str  # empty outside the repository
    line: int
    function: str


class FlowStep(NamedTuple):
    path: str
    line: int
    kind: str  # "assignment", "argument", "default" or "parameter"
    variable: str
    is_certain: bool
    calls: Sequence[str] = ()  # the name of the function whose result it is, if it is one


class Origins:
    def __init__(self, adapter: Adapter, stack: Sequence[CodeLocation], text: Callable[[str], str]) -> None:
        self._adapter, self._stack = adapter, stack
        self._tree = cache(lambda path: parsing_of(path).parse(text(path).encode(errors="replace")))

    def variables_at_stop(self) -> set[str]:
        statement = self._statement(self._stack[0])
        row = self._stack[0].line - 1
        # Of a statement with a body, only the head counts.
        body = statement.child_by_field_name("body") or statement.child_by_field_name("consequence")
        names = nodes_of(statement, "identifier")
        return {text_of(each) for each in names if not body or each.start_point[0] == row}

    def of(self, name: str, value: str) -> list[FlowStep]:
        """From the stop backwards, so the last step is the source."""
        steps: list[FlowStep] = []
        depth, at = 0, self._statement(self._stack[0])
        for inner in nodes_of(at, *self._adapter.functions):  # an exception may come from within a comprehension
            if inner.start_point[0] == at.start_point[0] and not inner.child_by_field_name("parameters"):
                for each, _ in self._assignments(name, inner, inner):
                    steps.append(FlowStep(self._stack[0].path, each.start_point[0] + 1, "assignment", name, False))
        if steps:
            return steps
        while len(steps) < _MOST_STEPS:
            path, function = self._stack[depth].path, self._function_around(at)
            found, is_covered = self._reaching(name, at, function)
            found = [(each, given) for each, given in found if not self._contradicts(given, value)]
            is_parameter = not is_covered and name in self._parameters(depth, function)
            if not found and not is_parameter and function.parent:  # a name of the code around it
                at = function
                continue
            is_certain = len(found) + is_parameter == 1 and not self._is_rebound(depth, name, function)
            steps += [
                FlowStep(path, each.start_point[0] + 1, "assignment", name, is_certain, self._called(given))
                for each, given in found
            ]
            if is_parameter:
                is_running = function == self._function_around(self._statement(self._stack[depth]))
                step, given = self._passed(depth, function, name, is_running)
                steps.append(step._replace(is_certain=is_certain))
                depth += 1
                at = given or at
            else:
                at, given = found[0] if found else (at, None)
            if not is_certain or given is None or given.type != "identifier":
                break
            name = text_of(given)
        return steps

    def results(self, path: str, line: int, value: str) -> list[int]:
        """The lines at which the function that is declared there returns that very literal."""
        function = self._function_around(self._statement(CodeLocation(path, line, "")), may_be_itself=True)
        returns = (
            each for each in nodes_of(function, *self._adapter.returns) if self._function_around(each) == function
        )
        return [
            each.start_point[0] + 1 for each in returns if [text_of(part) for part in each.named_children] == [value]
        ]

    def _syntax(self, depth: int) -> Syntax:
        language = language_of(self._stack[depth].path)
        assert language is not None
        return language.syntax

    def _statement(self, place: CodeLocation) -> Node:
        """The outermost node that starts on the line, or else the innermost that spans it."""
        node, row = self._tree(place.path), place.line - 1
        while inner := next((each for each in node.named_children if each.end_point[0] >= row), None):
            if inner.start_point[0] > row:
                break
            node = inner
            if node.start_point[0] == row and node.type not in self._adapter.blocks:
                break
        return node

    def _function_around(self, node: Node, may_be_itself: bool = False) -> Node:
        """Or else the whole file."""
        node = node if may_be_itself else node.parent or node
        while node.parent and node.type not in self._adapter.functions:
            node = node.parent
        return node

    def _assignments(self, name: str, within: Node, function: Node) -> Iterator[tuple[Node, Node | None]]:
        """Each with its value, if the name gets the whole of that."""
        for node in nodes_of(within, *self._adapter.assignments):
            fields = self._adapter.assignments[node.type]
            target, value = (node.child_by_field_name(each) if each else None for each in fields)
            if target and self._function_around(node) == function and name in map(text_of, self._bound_by(target)):
                yield node, value if value and text_of(target) == name else None

    def _bound_by(self, target: Node) -> Iterator[Node]:
        if not target.named_child_count:
            yield target
        elif target.type not in self._adapter.accesses:
            yield from (name for each in target.named_children for name in self._bound_by(each))

    def _reaching(self, name: str, at: Node, function: Node) -> tuple[list[tuple[Node, Node | None]], bool]:
        """The nearest first, and whether one of them has surely run."""
        found: list[tuple[Node, Node | None]] = []
        node, adapter = at, self._adapter
        while node != function and (parent := node.parent):
            for earlier in reversed([each for each in parent.named_children if each.end_byte <= node.start_byte]):
                is_branch = parent.type not in adapter.blocks and earlier.type in adapter.blocks | adapter.clauses
                if is_branch and parent.type not in adapter.attempts:
                    continue  # the stop is in another one
                inside = [each for each in self._assignments(name, earlier, function) if self._goes_on(each[0], at)]
                found += inside[::-1]
                if not is_branch and any(self._always_runs(each, parent) for each, _ in inside):
                    return found, True
            if parent.type in self._adapter.loops:
                later = [each for each in self._assignments(name, parent, function) if each not in found]
                if own := [each for each in later if each[0] == parent]:
                    return found + own, True
                found += later
            node = parent
        return found, False

    def _always_runs(self, assignment: Node, outer: Node) -> bool:
        node = assignment
        while node != outer and node.parent and node.type not in self._adapter.loops | self._adapter.clauses:
            if node.type in self._adapter.blocks and node.parent.type not in self._adapter.plain_bodies:
                return False
            node = node.parent
        return node == outer

    def _goes_on(self, assignment: Node, at: Node) -> bool:
        """Not if a block around it, which the stop is outside of, ends by leaving the function."""
        node = assignment
        while (node := node.parent) and not node.start_byte <= at.start_byte < node.end_byte:
            if node.type in self._adapter.blocks and node.named_children[-1].type in self._adapter.exits:
                return False
        return True

    def _contradicts(self, given: Node | None, value: str) -> bool:
        literal = self._adapter.literal(given) if given else None
        return literal is not None and literal != value

    def _called(self, given: Node | None) -> list[str]:
        while given and given.named_child_count == 1:  # awaited, or in parentheses
            given = given.named_children[0]
        callee = given.child_by_field_name("function") if given else None
        return [last_word(callee)] if callee else []

    def _parameters(self, depth: int, function: Node) -> dict[str, Node]:
        syntax, listed = self._syntax(depth), function.child_by_field_name("parameters")
        entries = (each for each in (listed.named_children if listed else ()) if not each.is_extra)
        return {text_of(each.name): each.node for entry in entries for each in syntax.declarators(entry) if each.name}

    def _passed(self, depth: int, function: Node, name: str, is_running: bool) -> tuple[FlowStep, Node | None]:
        """The step, and the caller's expression."""
        parameters, own = self._parameters(depth, function), self._stack[depth]
        declared = FlowStep(own.path, parameters[name].start_point[0] + 1, "parameter", name, True)
        caller = self._stack[depth + 1] if is_running and depth + 1 < len(self._stack) else None
        if caller is None or not caller.path or (listed := self._arguments(depth + 1, function)) is None:
            return declared, None
        syntax = self._syntax(depth + 1)
        arguments = [each for each in listed.named_children if not each.is_extra]
        given = {
            text_of(each.named_children[0]): each.named_children[-1] for each in arguments if syntax.is_keyword(each)
        }
        plain = [each for each in arguments if not syntax.is_keyword(each)]
        spread = next((at for at, each in enumerate(plain) if each.type in syntax.spreads), None)
        names = list(itertools.takewhile(lambda each: not text_of(parameters[each]).startswith("*"), parameters))
        receiver = callee.child_by_field_name("object") if (callee := listed.prev_named_sibling) else None
        if names and names[0] in self._adapter.receivers and not self._lists_receiver(function, names[0], receiver):
            first = names.pop(0)
            given.update({first: receiver} if receiver else {})
        given = dict(zip(names, plain[:spread], strict=False)) | given
        if name not in given and spread is None and parameters[name].child_by_field_name("value"):
            return declared._replace(kind="default"), None
        argument = given.get(name)
        line = (argument or listed).start_point[0] + 1
        return FlowStep(caller.path, line, "argument", name, True, self._called(argument)), argument

    def _lists_receiver(self, method: Node, first: str, before_dot: Node | None) -> bool:
        """As `Cart.total(cart)` does."""
        owner = self._function_around(method).child_by_field_name("name")
        return bool(self._adapter.receivers[first] and before_dot and last_word(before_dot) == text_of(owner))

    def _is_rebound(self, depth: int, name: str, function: Node) -> bool:
        """Whether an inner function may have assigned to it."""
        statements = nodes_of(function, *self._syntax(depth).rebinders)
        return any(name in map(text_of, each.named_children) for each in statements)

    def _arguments(self, depth: int, function: Node) -> Node | None:
        """Those of the call that a frame is in. None if code from outside stands between it and the function."""
        place, around = self._stack[depth], self._function_around(function)
        names = {text_of(each) for node in (function, around) if (each := node.child_by_field_name("name"))}
        lists = nodes_of(self._tree(place.path), *self._syntax(depth).argument_lists)
        calls = [
            each
            for each in lists
            if (call := each.parent) and call.start_point[0] < place.line <= call.end_point[0] + 1
            if (callee := each.prev_named_sibling) and last_word(callee) in names
        ]
        return calls[0] if len(calls) == 1 else None
