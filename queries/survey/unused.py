"""Symbols that nothing reaches. Any doubt keeps a symbol alive, since a wrong entry invites a wrong deletion."""

from collections import defaultdict
from collections.abc import Iterable

from ...graph.model import Key, Kind, Role, SymbolRow, Use, unnumbered
from ...graph.walk import walk
from ...indexer.facts import Trait
from ...indexer.facts.expressions import Attribute
from ...indexer.folders import folder_of, is_elsewhere
from ...indexer.pipeline.versions.version import Version
from ...indexer.resolver import CLASSES
from ...indexer.sources.kinds import language_of
from ..answers import Unused, UnusedSymbol
from ..blind_spots import is_exported
from ..snapshot import Snapshot, as_symbol
from ..tree import Tree
from .loading import is_story
from .unseen_uses import UnseenUse, UnseenUses, last_name

_VALUES = (Kind.VARIABLE, Kind.CONSTANT)
# Fields and variables are mostly data for some tool or framework, which reads them by name.
_LISTED = (Kind.FUNCTION, Kind.METHOD, Kind.PROPERTY, *CLASSES, Kind.TYPE, Kind.CONSTANT)
_RUNNING = (Use.CALL, Use.INSTANTIATE)


def unused(snapshot: Snapshot, exports: bool) -> Unused:
    """With `exports`, nothing outside the repository is taken to use it."""
    # A story only shows a component. It is not listed, and keeps nothing alive.
    symbols = {row.key: row for row in snapshot.graph.symbols.everywhere().rows() if not is_story(row.path)}
    graph = _Liveness(snapshot, symbols)
    roots = Role.TEST_CODE | Role.ENTRY_POINT
    graph.spread(key for key, row in symbols.items() if row.roles & roots or row.kind in (Kind.MODULE, Kind.NAMESPACE))
    graph.spread(key for key, row in symbols.items() if is_elsewhere(row.path))
    if not exports:
        graph.spread(row.key for row in graph.unreached() if _is_export(snapshot, row))
    doubts = UnseenUses(snapshot, [row for row in graph.unreached() if row.kind in _LISTED])
    implied = _Implied(snapshot, doubts.version)
    doubtful: dict[Key, str | None] = {}
    for row in graph.unreached():
        if row.key in graph.alive:
            continue
        labels = [None] if row.kind not in _LISTED or row in implied else _labels(doubts.about(row))
        if None in labels:
            graph.tie_to_owner(row)
        elif labels:
            doubtful[row.key] = labels[0]
        elif not exports and _is_public(snapshot, doubts.version, row):
            doubtful[row.key] = "public"
    # What such a symbol uses is as alive as it is, so only the symbol itself is told of.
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
    return Unused(symbols=found, notes=sorted(set(Tree(snapshot).unknown.values())))


def _labels(doubts: Iterable[UnseenUse]) -> list[str | None]:
    """Up to the first doubt that has none, and so settles it."""
    labels = []
    for each in doubts:
        labels.append(each.label)
        if each.label is None:
            break
    return labels


def _is_export(snapshot: Snapshot, row: SymbolRow) -> bool:
    """In some languages a member has no mark of its own, and is only public."""
    is_marked = row.kind not in (Kind.METHOD, Kind.PROPERTY) or row.roles & Role.EXPORTED
    return bool(is_marked) and is_exported(snapshot, row)


def _is_public(snapshot: Snapshot, version: Version, row: SymbolRow) -> bool:
    """A member of an exported type, or a function that a header declares."""
    declaration = version.view.symbol(row.id)
    prototypes = version.linker.evaluator.prototypes.of(declaration) if declaration else []
    return any(each.file.path != row.path for each in prototypes) or is_exported(snapshot, row)


class _Implied:
    """The symbols that ordinary code may reach without an edge of their own. `delete` checks each such use instead."""

    def __init__(self, snapshot: Snapshot, version: Version) -> None:
        self._version, edges = version, snapshot.graph.edges.everywhere()
        self._overrides = set(edges.of_kind(Use.OVERRIDE).sources().keys())
        self._names = snapshot.graph.unresolved.everywhere().names()
        # Such as a macro's argument, or a member of a type from outside that one of ours may stand in for.
        resolved = edges.places()
        for file in version.source_files():
            for each in file.facts.references:
                is_declared = file.rules.overloads and type(file.nodes.get(each.expr)) is Attribute
                if not is_declared and (file.path, each.line, each.byte) not in resolved:
                    self._names.add(last_name(file, each.expr))

    def __contains__(self, row: SymbolRow) -> bool:
        if (declaration := self._version.view.symbol(row.id)) is None:
            return True
        file, owner = declaration.file, self._version.linker.evaluator.hierarchy.owner_of(declaration)
        return bool(
            row.key in self._overrides
            or row.name in self._names
            or file.facts.problem
            or row.name in (*file.rules.constructors, owner and owner.name)
            or declaration.traits & Trait.PROTOTYPE
        )


class _Liveness:
    """Guesses count as uses, and imports do not."""

    def __init__(self, snapshot: Snapshot, symbols: dict[Key, SymbolRow]) -> None:
        self._symbols = symbols
        self.alive: set[Key] = set()
        self.tied: set[Key] = set()  # these live as long as what they are in
        self.users: dict[Key, set[Key]] = defaultdict(set)
        self._keeps: dict[Key, list[Key]] = defaultdict(list)
        for source, target, kind in snapshot.graph.edges.everywhere().relations():
            if kind in (Use.IMPORT, Use.WRAP) or source == target or not {source, target} <= symbols.keys():
                continue
            row = symbols[source]
            # Some code runs when its file is loaded, whether or not anything uses what it defines.
            on_load = kind == Use.DECORATE or (row.kind in CLASSES and kind in _RUNNING)
            if on_load or row.kind in (*_VALUES, Kind.FIELD):
                source = self._loader_of(row)
            self._keeps[source].append(target)
            self.users[target].add(source)
        firsts: dict[tuple[str, str, str], Key] = {}
        for key, row in symbols.items():
            if row.parent in symbols:
                self._keeps[key].append(row.parent)
            # Namesakes side by side are mostly for other platforms, and a use may mean any of them.
            name = row.qualified_name if _has_overloads(row) else unnumbered(row.qualified_name)
            if name and (first := firsts.setdefault((folder_of(row.path), name, row.kind), key)) != key:
                self._keeps[key].append(first)
                self._keeps[first].append(key)

    def _loader_of(self, row: SymbolRow) -> Key:
        while row.parent in self._symbols:
            if (row := self._symbols[row.parent]).kind not in CLASSES:
                break
        return row.key

    def spread(self, keys: Iterable[Key]) -> None:
        self.alive |= set(walk(keys, lambda key: () if key in self.alive else self._keeps.get(key, ())))

    def tie_to_owner(self, row: SymbolRow) -> None:
        self.tied.add(row.key)
        self._keeps[row.parent].append(row.key)
        if row.parent in self.alive or row.parent not in self._symbols:
            self.spread([row.key])

    def unreached(self) -> list[SymbolRow]:
        return [row for key, row in self._symbols.items() if key not in self.alive]


def _has_overloads(row: SymbolRow) -> bool:
    return (language := language_of(row.path)) is not None and language.rules.overloads
