"""Uses that a declaration's own words now rule out: it is hidden from them, or has other type parameters."""

import re
from collections.abc import Iterator
from itertools import takewhile

from tree_sitter import Node

from ....graph.evidence import Rule
from ....graph.model import EdgeRow, Kind, Use
from ....indexer.languages.base.calling import Fault
from ....indexer.languages.base.trees import ancestors, children, field
from ....indexer.pipeline.versions.version import Version
from ....indexer.resolver import CLASSES, Declaration, Evaluator, TypeParameter
from ....indexer.sources.kinds import is_source, language_in
from ...answers import Break
from ...comparison.compared import Compared
from ...comparison.interfaces import InterfaceChange
from ...wording import counted
from ..doubts.edges import Edges
from ..findings import break_at

_SURE = (Rule.SCOPE, Rule.IMPORT, Rule.SELF, Rule.CONSTRUCTED, Rule.DECLARED, Rule.INFERRED, Rule.SERVER)
_ANY_NUMBER = 99
_WITH_ARGUMENTS = ("generic_type", "generic_name", "subscript", "extends_clause")
_PATHS = ("nested_type_identifier", "scoped_type_identifier", "qualified_type", "attribute", "member_type", "type")


def hidden_uses(compared: Compared, edges: Edges, change: InterfaceChange) -> Iterator[tuple[EdgeRow, Break | None]]:
    """Each use that can be judged, with its break if it has one."""
    after, symbol = compared.after, change.now
    calling, hierarchy = language_in(symbol.file).calling, after.linker.evaluator.hierarchy
    if calling.grants_access.search(after.text(symbol.file.path)):
        return
    for edge in _sure_edges(edges, symbol):
        if edge.kind in (Use.OVERRIDE, Use.IMPLICIT):
            continue
        is_seen = calling.can_see(hierarchy, symbol, edges.source_of(edge))
        if is_seen:
            yield edge, None
        elif is_seen is not None:
            fault = Fault("visibility", re.sub(r"#\d+`", "`", change.reason))
            yield from ((edge, each) for each in break_at(after, edge[:3], symbol, fault, edge.evidence))


def miscounted_types(compared: Compared, edges: Edges, change: InterfaceChange) -> Iterator[Break]:
    """Uses of a generic type with a number of arguments that it took, and does not take now."""
    after, symbol = compared.after, change.now
    if symbol.kind not in (*CLASSES, Kind.TYPE):
        return
    old, new = _arity(compared.before, change.was), _arity(after, symbol)
    if old == new or old is None or new is None:
        return
    may_be_bare = not language_in(symbol.file).calling.needs_type_arguments
    for edge in (each for each in _sure_edges(edges, symbol) if each.kind in (Use.REFERENCE, Use.INHERIT)):
        count = _count_at(after, edge)
        if count is not None and count in old and count not in new and (count or not may_be_bare):
            taken = counted(new.start if count < new.start else new.stop - 1, "type argument")
            fault = Fault("type-arguments", f"`{symbol.qualified_name}` now takes {taken}, not {count}")
            yield from break_at(after, edge[:3], symbol, fault, edge.evidence)


def _sure_edges(edges: Edges, symbol: Declaration) -> list[EdgeRow]:
    return [edge for edge in edges.to(symbol) if edge.evidence in _SURE and is_source(edge.path)]


def _arity(version: Version, symbol: Declaration) -> range | None:
    place = symbol.file.facts.places[symbol.qualified_name]
    at = place.line - 1, place.byte
    name = version.root(symbol.file.path).named_descendant_for_point_range(at, at)
    if name is None or name.parent is None:
        return None
    if not language_in(symbol.file).calling.is_typed(symbol.file.path):
        # An alias is generic in the type variables that it is made of, which the resolver may not all see.
        evaluator = version.linker.evaluator
        is_plain = symbol.kind == Kind.TYPE and not _mentions_a_variable(evaluator, symbol)
        return range(1) if is_plain else range(_ANY_NUMBER) if symbol.kind == Kind.TYPE else None
    listed = [each for each in children(field(name.parent, "type_parameters")) if "lifetime" not in each.type]
    counts = [max(len(each.children_by_field_name("name")), 1) for each in listed]
    required = sum(
        count
        for count, each in zip(counts, listed, strict=True)
        if not any(it.type in ("=", "default_type") for it in each.children)
    )
    return range(required, sum(counts) + 1)


def _mentions_a_variable(evaluator: Evaluator, alias: Declaration) -> bool:
    file = alias.file
    uses = (each for each in file.facts.references if each.source == alias.qualified_name)
    values = [value for each in uses for value in evaluator.evaluate(file, each.expr)]
    return bool(alias.definition.type_parameters) or any(type(each) is TypeParameter for each in values)


def _count_at(version: Version, edge: EdgeRow) -> int | None:
    """None where the name is no type that is written out, as in an import or before a dot."""
    at = edge.line - 1, edge.byte
    node: Node | None = version.root(edge.path).named_descendant_for_point_range(at, at)
    if node is None:
        return None
    whole = [node, *takewhile(lambda each: each.type in _PATHS and each.end_byte == node.end_byte, ancestors(node))][-1]
    if (parent := whole.parent) is None or parent.type.startswith(("scoped_", "nested_", "struct_")):
        return None
    if parent.type not in _WITH_ARGUMENTS or parent.named_children[0] != whole:
        return 0 if node.type == "type_identifier" else None
    arguments = children(parent)[1:] if parent.type == "subscript" else children(children(parent)[-1])
    return sum(each.type not in ("lifetime", "type_binding") for each in arguments)
