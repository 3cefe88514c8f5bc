"""A view takes the parts of its address by their names, so its parameter and its route's capture change together."""

import re
from collections.abc import Mapping

from ...graph.model import EdgeRow, Kind, SymbolRow
from .refactoring import Refactoring


def rename_captures(refactoring: Refactoring, edge: EdgeRow, names: Mapping[str, str]) -> None:
    """`edge` leads from a route to its view. A prefix serves other views too, so its captures stay."""
    route = refactoring.snapshot.symbols([edge.source])[edge.source]
    if route.kind != Kind.ROUTE:
        return
    source = refactoring.source(route.path)
    start, end = source.offset(route.first_line, 0), source.line_end(source.offset(route.last_line, 0))
    for old, new in names.items():
        pattern = re.compile(rb"""(?<=[<:])%s(?=>)|(?<=["'])%s(?=["']:)""" % (2 * (re.escape(old.encode()),)))
        spans = [each.span() for each in pattern.finditer(source.code, start, end)]
        for span in spans:
            source.replace(span, new)
        if spans:
            _note_links(refactoring, route, old)
        elif re.search(rf"[<:]{re.escape(old)}>", route.entry_point):
            refactoring.warn(f"the prefix of this route captures `{old}`", route.path, route.line, "call")


def _note_links(refactoring: Refactoring, route: SymbolRow, capture: str) -> None:
    """Code that asks for the route's address may give the capture by its name."""
    graph = refactoring.snapshot.graph
    names = graph.symbols.members_of(graph.symbols.with_keys([route.key]))
    for link in graph.edges.to(names).rows():
        written = " ".join(refactoring.before.lines(link.path)[link.line - 1 : link.line + 2])
        if re.search(rf"""\b{re.escape(capture)}["']?\s*[=:]""", written):
            refactoring.warn(f"this may give the route its `{capture}` by name", link.path, link.line, "call")
