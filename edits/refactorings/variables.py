"""The uses of a parameter or a local variable. The graph has no edges for those, so they are read off the tree."""

from tree_sitter import Node

from ...indexer.facts import Mention
from ...indexer.languages.base.trees import ancestors
from .declarations import declarators_in
from .refactoring import Refactoring
from .source import SourceBuffer, holds, position


def function_around(parameters: Node) -> Node:
    """In C, the list of parameters is some declarators deep."""
    return next(each for each in ancestors(parameters) if not each.type.endswith("declarator"))


def uses_of_local(source: SourceBuffer, function: Node, name: str) -> list[Node]:
    """Its declaration is among them. A block that declares the name anew is not told apart, and stays consistent."""
    return [
        node
        for node in source.names(name, function)
        if source.is_variable(node) and _is_local(source, node) and not _is_hidden(source, node, function)
    ]


def _is_local(source: SourceBuffer, name: Node) -> bool:
    is_named = any(not each.aliased and each.mention not in _BESIDE_A_LOCAL for each in source.references_at(name))
    is_taken_apart = name.type in source.syntax.shorthands and name.type.endswith("pattern")
    return (is_taken_apart or not is_named) and not source.symbol_at(name)


_BESIDE_A_LOCAL = (Mention.KEY, Mention.FIXTURE, Mention.DYNAMIC)


def _is_hidden(source: SourceBuffer, name: Node, function: Node) -> bool:
    """Whether an inner function has a parameter of that name. Its defaults still see the outer one."""
    for inner in ancestors(name):
        if inner == function:
            break
        parameters = inner.child_by_field_name("parameters") or inner.child_by_field_name("parameter")
        if parameters is not None and function_around(parameters) != function:
            declared = [each.name for each in declarators_in(source, parameters)]
            if name in declared or (source.text(name) in map(source.text, declared) and not holds(parameters, name)):
                return True
    return False


def check_free(refactoring: Refactoring, source: SourceBuffer, function: Node, name: str) -> None:
    if taken := [node for node in source.names(name, function) if source.is_variable(node)]:
        lines = [(source.path, position(node)[0]) for node in taken]
        raise refactoring.refusal(f"`{name}` means something else in that function already", lines)


def rename_local(refactoring: Refactoring, source: SourceBuffer, function: Node, old: str, new: str) -> None:
    check_free(refactoring, source, function, new)
    for node in uses_of_local(source, function, old):
        if node.type in source.syntax.shorthands:
            source.spell_out(node, old, new)
        else:
            source.replace(node.byte_range, new)
