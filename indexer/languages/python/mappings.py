"""Python's dictionaries. Their keys are kept where they may become the variables of a template."""

import re
from collections.abc import Iterable

from tree_sitter import Node

from ...facts import Point
from ...facts.builder import Literal
from ...facts.expressions import INDEX, NOTHING, SCALAR, Element, Expr, Keyed
from ..base.trees import children
from .lowering import PythonLowering

_MOST_ENTRIES = 80
_MAY_BE_A_CONTEXT = re.compile(r"(?i)ctx|context|data|vars|args|params")


def is_key(low: PythonLowering, node: Node) -> bool:
    """A plain string as a key is data, and spells no symbol."""
    return node.type == "string" and low.code[node.start_byte] in b"\"'"


def key_in(low: PythonLowering, string: Node) -> Literal:
    row, column = string.start_point
    return Literal(low.text(string)[1:-1], Point(row, column + 1), is_key=True)


def dictionary(low: PythonLowering, node: Node) -> Expr:
    keys, values, entries, rest = [], [], [], []
    for entry in children(node):
        parts = children(entry)
        if entry.type != "pair" or len(parts) != 2:
            rest += low.visit_all(parts)[:1]
            values += [low.expr(Element(each, INDEX)) for each in rest[-1:]]
        elif is_key(low, parts[0]):
            low.literals.append(key := key_in(low, parts[0]))
            keys.append(low.builtin("str"))
            values.append(low.visit(parts[1]))
            if values[-1] not in (NOTHING, SCALAR) and key.text.isidentifier():
                entries.append((key.text, values[-1]))
        else:
            computed, value = low.visit(parts[0]), low.visit(parts[1])
            keys.append(computed if low.text_of(computed) is None else low.builtin("str"))
            values.append(value)
    value = low.builtin("dict", low.union(keys), low.union(values))
    is_kept = (entries or rest) and low.scope is not low.top and len(entries) <= _MOST_ENTRIES
    return low.expr(Keyed(value, tuple(entries), tuple(rest))) if is_kept else value


def add_entries(low: PythonLowering, mapping: Node, entries: Iterable[tuple[str, Expr]], rest: Iterable[Expr]) -> None:
    """For `context["page"] = page` and `context.update(...)`."""
    name = low.text(mapping) if mapping.type == "identifier" else ""
    variable = low.scope.find(name)
    if variable is None or variable.is_name:
        return
    known = low.nodes.get(variable.value)
    if type(known) is not Keyed and not _MAY_BE_A_CONTEXT.search(name):
        return
    known = known if type(known) is Keyed else Keyed(variable.value, (), (variable.value,))
    merged = dict(known.entries)
    merged |= {key: low.union([merged.get(key, NOTHING), value]) for key, value in entries}
    if len(merged) + len(known.rest) <= _MOST_ENTRIES:
        variable.value = low.expr(Keyed(known.value, tuple(merged.items()), (*known.rest, *rest)))
