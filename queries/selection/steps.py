"""What may behave differently if something else does. Frameworks and test runners add steps to the graph's."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from enum import Enum, auto
from functools import cached_property

from msgspec import Struct

from ...graph.model import CLAIMED, Key, Kind, Role, SymbolRow, key_of
from ...indexer.expressions import Call, Declared
from ...indexer.folders import folder_of
from ...indexer.languages import is_source, language_of
from ..answers import LostImport
from ..diff.compared import Compared
from ..lost_imports import lost_imports, may_mean
from ..migrations import is_migration
from ..snapshot import Snapshot
from .graph import BothGraphs
from .layout import EVERYTHING, Layout, Package, is_template
from .naming import Naming, Namings
from .outside import OutsideTests

_MEMBERS = (Kind.METHOD, Kind.PROPERTY, Kind.FIELD)
_BODIES = (Kind.FUNCTION, Kind.METHOD, Kind.TEST, Kind.SUITE)
_VALUES = (Kind.VARIABLE, Kind.CONSTANT)
_ROUTE = re.compile(r"(?:[A-Z|]+ )?/")
_AROUND_REQUESTS = re.compile(r"(?i)middleware|interceptor|filter\b|advice|guard|(?:error|exception)_?handler|_request")
_TEMPLATE_CODE = re.compile(r"\{\{.{0,300}?\}\}|\{%.{0,300}?%\}|<%.{0,300}?%>|[$*#]\{.{0,300}?\}")
_WORD = re.compile(r"[^\W\d]\w*")
_MEMBER = re.compile(r"\.\w+")
_FILTER_OR_TAG = re.compile(r"(?:\||\{%-?)\s*(\w+)|(?<![.\w])(\w+)\(")


class Loaded(Struct, frozen=True):
    """What a source file does when it is imported."""

    path: str


class Data(Struct, frozen=True):
    """A file whose content we do not follow. Who reads it is found by its name."""

    path: str


class Widened(Struct, frozen=True):
    package: Package
    reason: str


class Outside(Enum):
    ANY_REQUEST = auto()
    UNKNOWN_ADDRESS = auto()
    PROCESS = auto()


class Guessed(Struct, frozen=True):
    """What only a guess leads to. A walk takes no second guess from there: a chain of them leads everywhere."""

    node: Node


Node = Key | Loaded | Data | Widened | Outside | Guessed


class Steps:
    def __init__(self, snapshot: Snapshot, compared: Compared, graph: BothGraphs) -> None:
        self._snapshot, self._compared, self._graph = snapshot, compared, graph
        self._tree = compared.new_tree
        self.layout = Layout(self._tree)
        self.namings = Namings(self._tree)
        self._after: dict[Node, list[Node]] = {}
        self._is_test_file = snapshot.settings.test_matcher()
        self._outside = OutsideTests(self._tree, graph)

    def after(self, node: Node) -> list[Node]:
        if node not in self._after:
            self._after[node] = self._steps(node)
        return self._after[node]

    def _steps(self, node: Node) -> list[Node]:
        match node:
            case Guessed(guess):
                further: list[Node] = [
                    Guessed(each) for each in self.after(guess) if not isinstance(each, Guessed | Widened)
                ]
                return [guess, *further] if guess in self._graph.tests else further
            case Loaded(path):
                return list(self._after_loading(path))
            case Data(path):
                return list(self._after_data(path))
            case Widened(package):
                return [each for path in filter(package.holds, self._graph.in_file) for each in self.whole_file(path)]
            case Outside.ANY_REQUEST:
                return list(self._outside.requesters())
            case Outside.UNKNOWN_ADDRESS:
                return list(self._outside.with_unknown_address())
            case Outside.PROCESS:
                return list(self._outside.with_process())
            case _:
                return list(self._after_symbol(self._graph.symbols[node]))

    def whole_file(self, path: str) -> list[Node]:
        return [Loaded(path), *(row.key for row in self._graph.in_file.get(path, ()))]

    def at(self, place: Naming) -> list[Node]:
        """What holds a line. A name that a file's own code binds may be used anywhere in that file."""
        row = self._graph.symbol_at(place.path, place.line)
        if row is None:
            nodes: list[Node] = [Data(place.path)]
        else:
            nodes = self.whole_file(row.path) if row.kind == Kind.MODULE else [row.key]
        return nodes if place.is_sure else [Guessed(each) for each in nodes]

    # Symbols

    def _after_symbol(self, row: SymbolRow) -> Iterator[Node]:
        graph = self._graph
        users = graph.users(row.key)
        if (module := key_of(row.path)) in users and self._is_only_exported(row):
            del users[module]
        is_route = row.kind == Kind.ROUTE or _ROUTE.match(row.entry_point)
        if is_route:  # a table of routes holds it, and does not run it
            users = {key: each for key, each in users.items() if not self._is_table(graph.symbols[key])}
        yield from (key if confidence >= CLAIMED else Guessed(key) for key, confidence in users.items())
        if row.roles & Role.TEST:
            return
        if row.kind == Kind.MODULE or self._runs_unasked(row.path):
            yield Loaded(row.path)
        if row.kind != Kind.MODULE:
            yield from self._by_name(row)
        if row.roles & Role.TEST_CODE and row.kind in (Kind.CLASS, Kind.SUITE):
            yield from (each.key for each in graph.children[row.key] if each.roles & (Role.TEST | Role.SUITE))
        if is_route:
            yield Outside.UNKNOWN_ADDRESS
        elif row.entry_point:
            yield Outside.PROCESS
        parent = graph.symbols.get(row.parent)
        if parent is not None and parent.kind in _BODIES:
            yield parent.key  # it is defined where it is handed out
        elif parent is not None and row.kind in _MEMBERS:
            if self._may_be_called_from_outside(row, users):
                yield parent.key
        elif row.kind != Kind.MODULE and not row.entry_point:
            yield from self._by_framework(row, users)

    def _is_table(self, row: SymbolRow) -> bool:
        return row.kind in (Kind.MODULE, *_VALUES) and not row.roles & Role.TEST_CODE

    def _may_be_called_from_outside(self, member: SymbolRow, users: Collection[Key]) -> bool:
        """By the language, or by a library that is given the object, as React calls `render`."""
        if member.kind == Kind.FIELD or member.roles & Role.TEST_CODE:
            return not users
        return member.name.startswith("__") or not (
            self._graph.is_surely_used(member.key) or self._templates_using(member)
        )

    def _by_framework(self, row: SymbolRow, users: Collection[Key]) -> Iterator[Node]:
        graph, language = self._graph, language_of(row.path)
        for holder in graph.named_by_strings(row.key):
            if holder.kind in _VALUES and not holder.roles & Role.TEST_CODE and not graph.users(holder.key):
                reason = f"`{row.name}` is named by the setting `{holder.name}` in {holder.path}"
                yield Widened(self.layout.package_of(holder.path, language), reason)
        if row.roles & Role.TEST_CODE:
            if not users and row.kind not in (Kind.CLASS, Kind.SUITE):
                yield Loaded(row.path)
            return
        if (language and row.name in language.harness.run_on_load) or (row.kind in _VALUES and not users):
            yield Loaded(row.path)
        elif not graph.is_surely_used(row.key) and not self._templates_using(row):
            marks = self._decorators(row)
            if marks:
                yield Loaded(row.path)  # a decorator may register it
            if _AROUND_REQUESTS.search(f"{row.id} {marks}"):
                yield Outside.ANY_REQUEST
            elif marks:
                yield Outside.UNKNOWN_ADDRESS

    def _decorators(self, row: SymbolRow) -> str:
        for version in (self._compared.after, self._compared.before):
            facts = version.view.file(row.path).facts if row.path in version.digests else None
            if facts and (definition := facts.definitions.get(row.qualified_name)):
                nodes = [facts.expressions.get(each) for each in definition.decorators]
                nodes = [facts.expressions.get(each.callee) if type(each) is Call else each for each in nodes]
                return " ".join(getattr(each, "name", "?") for each in nodes)
        return ""

    def _is_only_exported(self, row: SymbolRow) -> bool:
        """`module.exports = { total }` runs nothing, but `app.use(total)` may."""
        after = self._compared.after
        if not (row.roles & Role.EXPORTED and self._graph.is_only_referred_to(row.key, key_of(row.path))):
            return False
        if row.kind in _VALUES or row.path not in after.digests:
            return False
        nodes = after.view.file(row.path).nodes
        given = (each for node in nodes.values() if type(node) is Call for each in node.arguments)
        return Declared(row.qualified_name) not in map(nodes.get, given)

    def _by_name(self, row: SymbolRow) -> Iterator[Node]:
        """Uses without an edge: unresolved calls, lost imports, templates and files that are not read."""
        graph, language = self._graph, language_of(row.path)
        if row.roles & Role.TEST_CODE and row.kind in _MEMBERS:
            return
        for key in graph.namesakes.get(row.name, ()) if row.kind == Kind.METHOD else ():
            if language_of(graph.symbols[key].path) is language:
                yield Guessed(key)
        for lost in self._lost if row.parent == key_of(row.path) else ():
            is_named = row.name in lost.names and language_of(lost.path) is language
            if is_named or (may_mean(lost, row.path) and not {"*", "default"}.isdisjoint(lost.names)):
                yield from self.whole_file(lost.path)
        yield from (Guessed(Data(path)) for path in self._templates_using(row))
        for path in self._unread_with.get(row.name, ()):
            if language_of(path) is language:
                yield from (Data(path), *self.whole_file(path))

    def _templates_using(self, row: SymbolRow) -> list[str]:
        """As a member, or as a filter or a tag that a decorator registers."""
        if row.kind in _MEMBERS:
            return self._templates_with.get(f".{row.name}", [])
        return self._templates_with[row.name] if row.name in self._templates_with and self._decorators(row) else []

    @cached_property
    def _lost(self) -> list[LostImport]:
        after = self._compared.after
        return lost_imports(self._snapshot, after if after.replaced else None)

    @cached_property
    def _templates_with(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in filter(is_template, self._tree.paths):
            code = " ".join(_TEMPLATE_CODE.findall(self._tree.text(path)))
            for word in {*_MEMBER.findall(code), *map("".join, _FILTER_OR_TAG.findall(code))}:
                found[word].append(path)
        return dict(found)

    @cached_property
    def _unread_with(self) -> dict[str, list[str]]:
        after, found = self._compared.after, defaultdict(list)
        for path in after.digests:
            if (file := after.file(path)) and file.problem:
                for word in set(_WORD.findall(self._tree.text(path))):
                    found[word].append(path)
        return dict(found)

    # Files

    def _runs_unasked(self, path: str) -> bool:
        return "__mocks__/" in path or is_migration(path) or self.layout.set_up_by(path) is not None

    def _after_loading(self, path: str) -> Iterator[Node]:
        graph, language = self._graph, language_of(path)
        rows, folder = graph.in_file.get(path, ()), folder_of(path)
        if package := self.layout.set_up_by(path):
            yield Widened(package, f"{path} sets up the tests")
        elif is_migration(path):
            yield Widened(self.layout.package_of(path, language), f"{path} is a migration of the tests' database")
        elif "__mocks__/" in path:
            yield from self._mocked(path)
        importers = graph.importers(path) | {each.path for each in self._lost if may_mean(each, path)}
        yield from map(Loaded, importers)
        yield from (row.key for row in rows if row.roles & Role.TEST or row.entry_point)
        if not importers and not any(row.roles & Role.TEST_CODE for row in rows):
            yield Outside.PROCESS
        if language is None:
            return
        if posixpath.basename(path) in (*language.harness.folder_set_up, language.harness.folder_initializer):
            yield from map(Loaded, filter(Package(folder, language).holds, graph.in_file))
        elif language.rules.package_wide:
            is_test = self._is_test_file(path)
            beside = (each for each in self._in_folder[folder] if language_of(each) is language)
            yield from (Loaded(each) for each in beside if self._is_test_file(each) or not is_test)

    def _mocked(self, path: str) -> Iterator[Node]:
        """A manual mock stands in for the file beside its folder, or else for a package, in every test."""
        stem = posixpath.splitext(path.replace("__mocks__/", ""))[0]
        real = [each for each in self._graph.in_file if posixpath.splitext(each)[0] in (stem, f"{stem}/index")]
        yield from map(Loaded, real)
        if not real:
            yield Widened(self.layout.package_of(path, language_of(path)), f"{path} stands in for a package")

    def _after_data(self, path: str) -> Iterator[Node]:
        if is_source(path) and self._is_test_file(path):
            yield Widened(EVERYTHING, f"the tests in {path} could not be read")
        elif package := self.layout.set_up_by(path):
            yield Widened(package, f"{path} sets up the tests")
        places = self.namings.of(path)
        yield from (node for place in places for node in self.at(place))
        if is_template(path) and not places:
            yield Outside.ANY_REQUEST  # a framework finds it by its own rules

    @cached_property
    def _in_folder(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self._graph.in_file:
            found[folder_of(path)].append(path)
        return found
