"""Symbols that nothing reaches. Any doubt keeps a symbol alive, since a wrong entry invites a wrong deletion."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from fnmatch import fnmatchcase

from ...graph.model import BlindSpotRow, Key, Kind, Role, SymbolRow, Use, key_of
from ...indexer.expressions import Attribute
from ...indexer.facts import Trait
from ...indexer.languages import is_source, language_of
from ...indexer.resolver.view import CLASSES, Declaration
from ..answers import Unused, UnusedSymbol
from ..blind_spots import is_exported
from ..context.mentions import Unparsed
from ..snapshot import Snapshot, as_symbol

_MEMBERS = (Kind.METHOD, Kind.PROPERTY)
_VALUES = (Kind.VARIABLE, Kind.CONSTANT)
# Fields and variables are mostly data for some tool or framework, which reads them by name.
_LISTED = (Kind.FUNCTION, *_MEMBERS, *CLASSES, Kind.TYPE, Kind.CONSTANT)
_RUNNING = (Use.CALL, Use.INSTANTIATE)


def unused(snapshot: Snapshot, exports: bool) -> Unused:
    """With `exports`, nothing outside the repository is taken to use it."""
    symbols = snapshot.all_symbols()
    graph, doubts = _Reach(snapshot, symbols), _Doubts(snapshot, symbols)
    roots = Role.TEST_CODE | Role.ENTRY_POINT
    graph.spread(key for key, row in symbols.items() if row.roles & roots or row.kind in (Kind.MODULE, Kind.NAMESPACE))
    if not exports:
        graph.spread(row.key for row in graph.unreached() if doubts.is_export(row))
    doubtful: dict[Key, str] = {}
    for row in graph.unreached():
        if row.key in graph.alive:
            continue
        if row.kind not in _LISTED or doubts.may_be_used(row):
            graph.tie_to_owner(row)
        elif row.kind in _MEMBERS and row.parent in doubts.reflected:
            doubtful[row.key] = "computed"
        elif row.kind in _MEMBERS and not exports and is_exported(snapshot, row):
            doubtful[row.key] = "public"
    # What such a member uses is as alive as it is, so only the member itself is told of.
    members = [symbols[key] for key in doubtful.keys() - graph.alive if symbols[key].parent in graph.alive]
    graph.spread(row.key for row in members)
    members = [row for row in members if not graph.users[row.key] & graph.alive]
    dead = [row for row in graph.unreached() if row.key not in graph.tied]
    found = [
        UnusedSymbol(
            symbol=as_symbol(row),
            lines=row.last_line - row.first_line + 1,
            used_by=sorted(symbols[key].id for key in graph.users[row.key]),
            doubt=doubtful.get(row.key) if row.parent in graph.alive else None,
            is_nested=row.parent not in graph.alive,
        )
        for row in sorted([*dead, *members], key=lambda row: (row.path, row.line, row.qualified_name))
    ]
    return Unused(symbols=found, notes=_notes(snapshot))


class _Reach:
    """Guesses count as uses, and imports do not."""

    def __init__(self, snapshot: Snapshot, symbols: dict[Key, SymbolRow]) -> None:
        self._symbols = symbols
        self.alive: set[Key] = set()
        self.tied: set[Key] = set()  # these live as long as what they are in
        self.users: dict[Key, set[Key]] = defaultdict(set)
        self._keeps: dict[Key, list[Key]] = defaultdict(list)
        query = "SELECT DISTINCT source, target, kind FROM edges WHERE kind <> ? AND source <> target"
        for source, target, kind in snapshot.database.rows(query, Use.IMPORT):
            row = symbols[source]
            # Some code runs when its file is loaded, whether or not anything uses what it defines.
            on_load = kind == Use.DECORATE or (row.kind in CLASSES and kind in _RUNNING)
            if on_load or row.kind in (*_VALUES, Kind.FIELD):
                source = self._loader_of(row)
            self._keeps[source].append(target)
            self.users[target].add(source)
        for key, row in symbols.items():
            if row.parent in symbols:
                self._keeps[key].append(row.parent)
            # Namesakes in one place are for other platforms, and a use may mean any of them.
            if (first := key_of(row.id.rpartition("#")[0])) in symbols and not _has_overloads(row):
                self._keeps[key].append(first)
                self._keeps[first].append(key)

    def _loader_of(self, row: SymbolRow) -> Key:
        while row.parent in self._symbols:
            if (row := self._symbols[row.parent]).kind not in CLASSES:
                break
        return row.key

    def spread(self, keys: Iterable[Key]) -> None:
        todo = list(keys)
        while todo:
            if (key := todo.pop()) not in self.alive:
                self.alive.add(key)
                todo += self._keeps.get(key, ())

    def tie_to_owner(self, row: SymbolRow) -> None:
        self.tied.add(row.key)
        self._keeps[row.parent].append(row.key)
        if row.parent in self.alive or row.parent not in self._symbols:
            self.spread([row.key])

    def unreached(self) -> list[SymbolRow]:
        return [row for key, row in self._symbols.items() if key not in self.alive]


class _Doubts:
    """The ways to use a symbol that leave no edge to it."""

    def __init__(self, snapshot: Snapshot, symbols: dict[Key, SymbolRow]) -> None:
        self._snapshot, database = snapshot, snapshot.database
        self._version = snapshot.version()
        self._unparsed = Unparsed(snapshot.root, snapshot.paths())
        self._overrides = {key for (key,) in database.rows("SELECT source FROM edges WHERE kind = ?", Use.OVERRIDE)}
        spots = database.select(BlindSpotRow, "SELECT * FROM blind_spots")
        self._patterns = {(each.pattern, each.owner) for each in spots if "*" in each.pattern and each.pattern != "*"}
        self.reflected = {each.owner for each in spots if each.pattern == "*"}
        self._names = {each.pattern for each in spots}
        self._names.update(name for (name,) in database.rows("SELECT DISTINCT name FROM open_sites"))
        self._elsewhere = self._members_of_others()

    def _members_of_others(self) -> set[str]:
        """Where a receiver is declared as a type from outside, one of ours may still stand in for it."""
        resolved = set(self._snapshot.database.rows("SELECT DISTINCT path, line, byte FROM edges"))
        files = (self._version.view.file(path) for path in self._version.digests if is_source(path) and path[0] != "/")
        return {
            node.name
            for file in files
            if not file.rules.declared_members
            for each in file.facts.references
            if type(node := file.nodes.get(each.expr)) is Attribute
            and (file.path, each.line, each.byte) not in resolved
        }

    def is_export(self, row: SymbolRow) -> bool:
        """In most languages a member has no mark of its own, and is only public."""
        return bool(row.kind not in _MEMBERS or row.roles & Role.EXPORTED) and is_exported(self._snapshot, row)

    def may_be_used(self, row: SymbolRow) -> bool:
        declaration = self._version.view.symbol(row.id)
        return (
            declaration is None
            or row.key in self._overrides
            or row.name in self._names
            or (row.kind not in _MEMBERS and row.parent in self.reflected)
            or (row.kind in _MEMBERS and row.name in self._elsewhere)
            or any(owner in (0, row.parent) and fnmatchcase(row.name, each) for each, owner in self._patterns)
            or self._is_found_from_outside(declaration)
            or bool(self._unparsed.matches(row))
        )

    def _is_found_from_outside(self, declaration: Declaration) -> bool:
        file, hierarchy = declaration.file, self._version.linker.evaluator.hierarchy
        syntax, owner = file.language.syntax(), hierarchy.owner_of(declaration)
        decorators = (self._last_name(declaration, each) for each in declaration.definition.decorators)
        is_constructor = declaration.name in file.rules.constructors or (owner and owner.name == declaration.name)
        return bool(
            file.facts.problem
            or is_constructor
            or declaration.traits & Trait.PROTOTYPE
            or syntax.conventional.fullmatch(declaration.name)
            or (owner and not owner.is_symbol and owner.definition.bases)  # it implements an interface
            or not all(each in syntax.markers or syntax.plain_decorators.fullmatch(each) for each in decorators)
            or (owner and (hierarchy.lineage(owner).has_foreign_base or hierarchy.overridden(declaration)))
            or (declaration.kind in CLASSES and hierarchy.lineage(declaration).has_foreign_base)
        )

    def _last_name(self, declaration: Declaration, expr: int) -> str:
        node = declaration.file.nodes.get(expr)
        node = declaration.file.nodes.get(getattr(node, "callee", expr))
        return re.sub(r".*\.", "", getattr(node, "name", "") or getattr(node, "qualified_name", ""))


def _has_overloads(row: SymbolRow) -> bool:
    return (language := language_of(row.path)) is not None and language.rules.overloads


def _notes(snapshot: Snapshot) -> list[str]:
    query = "SELECT path FROM files WHERE problem <> '' ORDER BY path"
    paths = [path for (path,) in snapshot.database.rows(query) if language_of(path)]
    others = f" and {len(paths) - 1} more" * (len(paths) > 1)
    return [f"uses may hide in {paths[0]}{others}: not read in full (impact status)"] if paths else []
