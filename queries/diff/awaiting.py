"""Calls of a function that has become async, or has ceased to be."""

import re
from collections.abc import Collection

from ...indexer.facts import Trait
from ...indexer.facts.expressions import AWAIT, Attribute, Call, Element, Expr, InstanceOf, Node, Union
from ...indexer.languages.base.calling import Fault
from ...indexer.resolver import Declaration, File
from ...indexer.sources.kinds import language_in
from ...indexer.text import before_byte
from .sites import UseSite, UseSites

_WRAPPINGS = 2  # a union in a list


def check_awaiting(now: UseSites, site: UseSite, declaration: Declaration, was: Declaration) -> Fault | None:
    if (is_async := bool(declaration.traits & Trait.ASYNC)) == bool(was.traits & Trait.ASYNC):
        return None
    calling, reference = language_in(declaration.file).calling, site.reference
    line = now.lines[reference.line - 1]
    leading = before_byte(line, reference.byte)
    is_awaited = bool(re.search(r"\bawait\s+\(?[\w.?!]*$", leading))
    if not is_async:
        return calling.check_await(declaration.name) if is_awaited else None
    # Equal calls are one expression, so what the file does with it counts only if this one is no statement of its own.
    continues = now.lines[max(reference.line - 2, 0)].rstrip().endswith(("(", "[", ","))
    stands_alone = (
        bool(re.fullmatch(r"\s*(?:\w[\w.]*)?", leading)) and not continues and line.rstrip("; ").count(").") == 0
    )
    if is_awaited or (not stands_alone and _is_consumed(now.file, reference.call, calling.awaiters)):
        return None
    caller = now.version.view.declaration(now.file, reference.source)
    return calling.check_unawaited(declaration.name, was, caller, leading)


def _is_consumed(file: File, call: Expr, awaiters: Collection[str]) -> bool:
    """Whether the result is awaited somewhere, or handed to something that awaits it, alone or in a list."""
    holders = {call}
    for _ in range(_WRAPPINGS):
        holders |= {expr for expr, node in file.nodes.items() if not holders.isdisjoint(_parts(node))}
    return any(
        (type(node) is Element and node.protocol == AWAIT and node.of in holders)
        or (type(node) is Attribute and node.of == call and node.name in awaiters)
        or (
            type(node) is Call
            and not holders.isdisjoint(node.arguments)
            and getattr(file.nodes.get(node.callee), "name", "") in awaiters
        )
        for node in file.nodes.values()
    )


def _parts(node: Node) -> tuple[Expr, ...]:
    return node.options if type(node) is Union else node.arguments if type(node) is InstanceOf else ()
