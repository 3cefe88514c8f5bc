"""The parameters and arguments that a change of signature takes out, and what follows from that."""

from collections import defaultdict
from collections.abc import Iterable

from tree_sitter import Node

from ...indexer.languages.base.trees import ancestors, descendants
from ...indexer.sources.kinds import language_in
from .imports import drop_unused_imports
from .refactoring import Refactoring
from .source import SourceBuffer, holds, position
from .variables import uses_of_local


class Dropped:
    def __init__(self, refactoring: Refactoring) -> None:
        self._refactoring = refactoring
        self._nodes: dict[SourceBuffer, list[Node]] = defaultdict(list)
        self._parameters: list[tuple[SourceBuffer, Node, str]] = []  # with the function that had each

    def add(self, source: SourceBuffer, nodes: Iterable[Node]) -> None:
        self._nodes[source] += nodes

    def add_parameter(self, source: SourceBuffer, function: Node, name: str) -> None:
        self._parameters.append((source, function, name))

    def settle(self) -> None:
        refactoring = self._refactoring
        for source, function, name in self._parameters:
            if used := self._uses_left(source, function, name):
                raise refactoring.refusal(
                    f"`{name}` is still used", [(source.path, position(each)[0]) for each in used]
                )
        for source, nodes in self._nodes.items():
            for node in nodes:
                if node.parent is not None and node.parent.type in source.syntax.argument_lists:
                    self._after_argument(source, node)
            if nodes:
                drop_unused_imports(refactoring, source, [each.byte_range for each in nodes])

    def _uses_left(self, source: SourceBuffer, function: Node, name: str) -> list[Node]:
        gone = self._nodes.get(source, ())
        return [use for use in uses_of_local(source, function, name) if not any(holds(each, use) for each in gone)]

    def _after_argument(self, source: SourceBuffer, argument: Node) -> None:
        inside = list(descendants(argument))
        if any(each.type in source.syntax.argument_lists for each in inside):
            self._refactoring.remark(
                "an argument that was removed made a call", source.path, position(argument)[0], "call"
            )
        bodies = [body for each in ancestors(argument) if (body := each.child_by_field_name("body"))]
        if not bodies:
            return
        for name in {source.text(each) for each in inside if each.type == "identifier"}:
            if not language_in(source.file).calling.check_unused(name):
                continue
            left = self._uses_left(source, bodies[-1].parent or argument, name)
            if len(left) == 1 and holds(bodies[-1], left[0]):
                self._refactoring.warn("a variable is no longer used", source.path, position(left[0])[0])
