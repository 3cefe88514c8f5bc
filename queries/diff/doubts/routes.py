"""Places that still ask for a route by an address or a name that it no longer has."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ....graph.model import Role, SymbolRow, Use, key_of
from ....indexer.facts import Mention
from ....indexer.languages import is_source
from ....indexer.resolver.focus import Focus
from ....indexer.versions.version import Version
from ...snapshot import Snapshot
from ..compared import Compared
from .doubt import LIKELY, POSSIBLE, Doubt, in_code, in_text
from .unparsed import may_use_code

_NAMED = "routes named "
_PARAMETER = re.compile(r"\(\?P?<\w+>[^)]*\)|<[^>]*>|\{[^}]*\}|:\w+|\[[^\]]*\]|\*+")
_ANY_SEGMENT = r"""(?:[^/\s"'`]+|\$?\{[^}]*\}+|["'`]\s*\+[^"'`]*(?:\+\s*["'`]|$))"""
_ADDRESS_ENDS = r"""/?(?=["'`?#\s]|$)"""


def route_doubts(snapshot: Snapshot, compared: Compared) -> Iterator[Doubt]:
    paths = [path for path in compared.changed if is_source(path) and path not in compared.unread]
    old, new = (_routes(version, paths) for version in (compared.before, compared.after))
    kept = {_PARAMETER.sub("*", each) for each in new}
    gone = {name: row for name, row in old.items() if _PARAMETER.sub("*", name) not in kept}
    if gone:
        yield from _requests(snapshot, compared, gone)
        yield from _addresses(compared, gone, {_PARAMETER.sub("*", each.rpartition(" ")[2]) for each in new})
    yield from _names(compared, paths)
    for name, row in new.items():
        was = next(
            (each for each in old if each != name and _PARAMETER.sub("*", each) == _PARAMETER.sub("*", name)), ""
        )
        if was and name not in old and _captures(name) != _captures(was):
            yield from _captures_anew(compared, row, _captures(name) - _captures(was))


def _routes(version: Version, paths: list[str]) -> dict[str, SymbolRow]:
    rows = version.symbols([path for path in paths if path in version.digests])
    return {
        row.entry_point: row
        for row in rows
        if re.match(r"(?:[A-Z|]+ )?/", row.entry_point) and not row.roles & Role.TEST_CODE
    }


def _captures(route: str) -> set[str]:
    return {
        re.findall(r"\w+", each.partition(">")[0])[-1:][0]
        for each in _PARAMETER.findall(route)
        if re.search(r"\w", each)
    }


def _captures_anew(compared: Compared, route: SymbolRow, names: set[str]) -> Iterator[Doubt]:
    """A handler gets the parts of an address by their names."""
    code = "\n".join(compared.after.lines(route.path)[route.first_line - 1 : route.last_line])
    edited = (each.row for each in compared.edits if each.after and each.row.id != route.id)
    texts = (
        "\n".join(compared.after.lines(row.path)[row.first_line - 1 : row.last_line])
        for row in edited
        if row.qualified_name
    )
    known = set(re.findall(r"\w+", " ".join(texts)))
    for name in sorted(names - known):
        if len(re.findall(rf"\b{name}\b", code)) < 2:
            reason = f"the route `{route.entry_point}` now captures `{name}`, which its handler may not take"
            yield in_code(compared.after, (route.path, route.line, 0), reason, route.id, LIKELY)


def _requests(snapshot: Snapshot, compared: Compared, gone: dict[str, SymbolRow]) -> Iterator[Doubt]:
    """The requests that reached such a route, and reach none now."""
    before, after = compared.before, compared.after
    routes = {row.key: name for name, row in gone.items()}
    askers = {edge.path for key in routes for edge in snapshot.edges_to(key) if edge.kind == Use.REQUEST}
    # The index may have the version after the change, in which these requests have no edge.
    words = {word for name in gone for word in ["", *name.rpartition(" ")[2].split("/")]}
    askers |= after.readers([key_of(f"routes with {word}") for word in words]) | before.replaced
    askers = {path for path in askers if path in after.digests and path in before.digests and is_source(path)}
    focus = Focus((), may_be_aliased=True)
    answered = {
        (each.path, edge.line, edge.byte)
        for each in after.resolve(askers, focus)
        for edge in each.edges
        if edge.kind == Use.REQUEST
    }
    for resolved in before.resolve(askers, focus):
        old, new = (version.view.file(resolved.path).facts.references for version in (before, after))
        lost = {
            (edge.line, edge.byte): routes[edge.target]
            for edge in resolved.edges
            if edge.kind == Use.REQUEST and edge.target in routes
        }
        asked = {
            each.expr: lost[each.line, each.byte]
            for each in old
            if each.mention == Mention.REQUEST and (each.line, each.byte) in lost
        }
        for each in new:
            if each.expr in asked and (at := (resolved.path, each.line, each.byte)) not in answered:
                name = asked[each.expr]
                yield in_code(after, at, f"the route `{name}` is gone, and this asks for it", gone[name].id, LIKELY)


def _addresses(compared: Compared, gone: dict[str, SymbolRow], kept: set[str]) -> Iterator[Doubt]:
    """Strings in any language that end as such a route's address did."""
    patterns = {}
    for name in gone:
        address = name.rpartition(" ")[2]
        fixed = _PARAMETER.split(address.rstrip("/"))
        if len(needle := max(fixed, key=len)) > 3 and _PARAMETER.sub("*", address) not in kept:
            patterns[name] = needle, re.compile(_ANY_SEGMENT.join(map(re.escape, fixed)) + _ADDRESS_ENDS)
    if not patterns:
        return
    tree = compared.new_tree
    anyone = re.compile("|".join(pattern.pattern for _, pattern in patterns.values()), re.MULTILINE)
    for found in tree.search(anyone, [needle for needle, _ in patterns.values()], filter(may_use_code, tree.paths)):
        is_address = re.search(
            r"""["'`=](?:https?://[^/]*|\$?\{[^}]*\}+|%s)?(?:/[^\s"'`]*)?$""", found.text[: found.start]
        )
        name = next((name for name, (_, pattern) in patterns.items() if pattern.match(found.text, found.start)), None)
        if name and is_address and not _is_a_route(compared.after, found.path, found.line):
            yield in_text(found, f"the route `{name}` is gone, and this may be its address", gone[name].id, POSSIBLE)


def _is_a_route(version: Version, path: str, line: int) -> bool:
    rows = version.symbols([path]) if path in version.digests else []
    return any(row.entry_point and row.first_line <= line <= row.line for row in rows)


def _names(compared: Compared, paths: list[str]) -> Iterator[Doubt]:
    before, after, tree = compared.before, compared.after, compared.new_tree
    offered = (offer for path in paths if path in before.digests for offer in before.view.file(path).facts.offers)
    lists = {listing for listing, _ in offered if listing.startswith(_NAMED)}
    if gone := sorted(listing.removeprefix(_NAMED) for listing in lists if not after.view.postings(listing)):
        pattern = re.compile(rf"""(?<=["':])(?:{"|".join(map(re.escape, gone))})(?=["'])""")
        for found in tree.search(pattern, gone, filter(may_use_code, tree.paths)):
            name = found.text[found.start : found.end]
            if not name.isalpha() or re.search(r"(?i)url|reverse|redirect|view", found.text[: found.start]):
                yield in_text(found, f"no route is named `{name}` any more, and this still names it", None, LIKELY)
