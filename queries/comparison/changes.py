"""Which symbols a change adds, removes, renames, moves or edits."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable
from functools import cache
from itertools import pairwise
from pathlib import PurePosixPath
from typing import NamedTuple

from ...graph.model import OF_CONTRACTS, WITH_CODE, Kind, SymbolRow, unnumbered
from ...indexer.facts import MODULE, Definition, Trait
from ...indexer.pipeline.versions.tokens import Tokens
from ...indexer.pipeline.versions.version import Version
from ...indexer.sources.kinds import is_asset, is_source

_HEADED = (Kind.FUNCTION, Kind.METHOD, Kind.PROPERTY, Kind.CLASS, Kind.INTERFACE)
_TRAITS_OF_SIGNATURE = Trait.ASYNC | Trait.STATIC | Trait.ABSTRACT | Trait.OPTIONAL | Trait.REQUIRED
_LAYOUT = re.compile(r"[\s'\",;()]|/\*.*?\*/")


class SymbolEdit(NamedTuple):
    change: str
    before: SymbolRow | None
    after: SymbolRow | None

    @property
    def row(self) -> SymbolRow:
        row = self.after or self.before
        assert row is not None
        return row


class _Side:
    def __init__(self, version: Version, paths: Collection[str]) -> None:
        self.view = version.view
        self.rows = {row.id: row for row in version.symbols(paths) if row.qualified_name or not _is_manifest(row.path)}
        self.tokens = cache(lambda path: Tokens(path, version.syntax_tree(path), self.view.file(path).facts))

    def definition(self, row: SymbolRow) -> Definition:
        return self.view.file(row.path).facts.definitions[row.qualified_name]

    def code(self, row: SymbolRow) -> Hashable:
        """What stays when a symbol is renamed."""
        name = row.name.encode()
        whole = (
            self.tokens(row.path).whole(row.qualified_name)
            if is_source(row.path) and row.kind not in OF_CONTRACTS
            else []
        )
        return (row.kind, tuple(b"" if token == name else token for token in whole)) if whole else row.id


def find_edits(before: Version, after: Version, paths: Collection[str]) -> list[SymbolEdit]:
    old, new = _Side(before, paths), _Side(after, paths)
    kept = _paired(old, new)
    gone = {key: row for key, row in old.rows.items() if key not in kept}
    successors = set(kept.values())
    come = {key: row for key, row in new.rows.items() if key not in successors}
    edits = _carried_over(old, new, gone, come)
    carried = {each.row.name for each in edits} | {each.before.name for each in edits if each.before}
    rebound = cache(lambda path: _rebound(old, new, path, carried))
    for was, now in ((old.rows[key], new.rows[successor]) for key, successor in kept.items()):
        if was.id == now.id and (change := _edited(old, new, was, now, rebound)):
            edits.append(SymbolEdit(change, was, now))
        elif was.id != now.id and old.code(was) != new.code(now):
            edits.append(SymbolEdit("body", was, now))
    edits += [SymbolEdit("removed", row, None) for row in gone.values()] + [
        SymbolEdit("added", None, row) for row in come.values()
    ]
    return sorted(edits, key=lambda each: (each.row.path, each.row.line, each.row.qualified_name))


def _paired(old: _Side, new: _Side) -> dict[str, str]:
    """The new id of each symbol that stays. Overloads are numbered, so when one goes, those after it move up."""
    kept = {key: key for key in old.rows if key in new.rows}
    for first in {unnumbered(key) for key in old.rows.keys() - new.rows.keys() if unnumbered(key) != key}:
        were, now = ([row for row in side.rows.values() if unnumbered(row.id) == first] for side in (old, new))
        by_signature = {row.signature: row.id for row in were if row.kind in WITH_CODE}
        if len(by_signature) == len(were) and all(row.signature in by_signature for row in now):
            for row in were:
                kept.pop(row.id, None)
            kept |= {by_signature[row.signature]: row.id for row in now}
    return kept


def _carried_over(old: _Side, new: _Side, gone: dict[str, SymbolRow], come: dict[str, SymbolRow]) -> list[SymbolEdit]:
    """Takes the renamed and moved symbols out of `gone` and `come`. A pair must be the only one that fits."""
    edits: list[SymbolEdit] = []
    successors: dict[tuple[str, str], tuple[str, str]] = {}

    def pair(likeness: Callable[[_Side, SymbolRow], Hashable]) -> None:
        groups: dict[Hashable, tuple[list[SymbolRow], list[SymbolRow]]] = defaultdict(lambda: ([], []))
        for index, (side, rows) in enumerate(((old, gone), (new, come)) if gone and come else ()):
            for row in rows.values():
                groups[likeness(side, row)][index].append(row)
        for was, now in groups.values():
            if len(was) == len(now) == 1:
                is_renamed = was[0].name != now[0].name and was[0].kind != Kind.MODULE
                edits.append(SymbolEdit("renamed" if is_renamed else "moved", gone.pop(was[0].id), come.pop(now[0].id)))
                successors[was[0].path, was[0].qualified_name] = now[0].path, now[0].qualified_name

    def owner(side: _Side, row: SymbolRow) -> tuple[str, str]:
        place = row.path, row.qualified_name.removesuffix(row.name).rstrip(".> ")
        return successors.get(place, place) if side is old and place[1] else place

    pair(lambda side, row: (row.qualified_name, side.code(row)))
    pair(lambda side, row: side.code(row) if _names_its_file(row) else row.id)  # renamed together with its file
    pair(lambda side, row: (owner(side, row), side.code(row)))
    pair(lambda side, row: (owner(side, row), row.name, row.kind))  # the members of what was renamed
    pair(lambda side, row: (row.qualified_name or row.name, row.kind))  # moved, and edited on the way
    pair(lambda side, row: (row.name, side.code(row)))
    return edits


def _is_manifest(path: str) -> bool:
    return not (is_source(path) or is_asset(path))


def _names_its_file(row: SymbolRow) -> bool:
    return row.qualified_name == PurePosixPath(row.path).stem


def _edited(old: _Side, new: _Side, was: SymbolRow, now: SymbolRow, rebound: Callable[[str], set[str]]) -> str | None:
    if now.kind in OF_CONTRACTS:
        return "signature" if was.signature != now.signature else None
    if not is_source(now.path):
        return "body" if was.signature != now.signature or is_asset(now.path) else None
    if _outline(old.definition(was)) != _outline(new.definition(now)):
        return "signature"
    name, before, after = now.qualified_name, old.tokens(was.path), new.tokens(now.path)
    if before.differ(after, name):
        is_headed_anew = now.kind in _HEADED and _LAYOUT.sub("", was.signature) != _LAYOUT.sub("", now.signature)
        return "signature" if is_headed_anew and "#" not in was.signature + now.signature else "body"
    return "body" if name in rebound(now.path) else None


def _rebound(old: _Side, new: _Side, path: str, carried: Collection[str]) -> set[str]:
    """The symbols that a change to a file's imports bears on.

    The same words mean something else if an import now binds one of them to something else. An import that the file
    does not use by name is there for what it does, or for other files, and so is a part of the module.
    """
    before, after = old.tokens(path), new.tokens(path)
    if before.imports == after.imports:
        return set()
    followed = {name.encode(errors="replace") for name in carried}
    gone, come = (
        {each.name for each in set(one.imports) - set(other.imports) if each.name not in followed}
        for one, other in ((before, after), (after, before))
    )
    names = (
        {symbol: _names_in(after.own(symbol)) for symbol in new.view.file(path).facts.places} if gone or come else {}
    )
    found = {symbol for symbol, own in names.items() if (gone | come) & own}
    is_unused = come.difference(*names.values()) or (gone and gone - _names_in(before.whole(MODULE)))
    nameless = [[each for each in side.imports if not each.name] for side in (before, after)]
    return found | {MODULE} if is_unused or gone & come or nameless[0] != nameless[1] else found


def _names_in(tokens: list[bytes]) -> set[bytes]:
    """Without members, which no import binds."""
    return {token for last, token in pairwise([b"", *tokens]) if last != b"."}


def _outline(definition: Definition) -> tuple[object, ...]:
    parameters = [(each.name, each.kind, each.optional) for each in definition.parameters]
    return definition.kind, definition.traits & _TRAITS_OF_SIGNATURE, parameters
