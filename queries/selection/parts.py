"""Splits a change into the parts that each need tests of their own. No part depends on what else changed."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ...graph.model import Kind, Role, SymbolRow, key_of
from ...indexer.expressions import Expr, Import
from ...indexer.facts import MODULE, FileFacts, Mention, Trait
from ...indexer.folders import folder_of
from ...indexer.languages import is_source, language_of
from ..answers import Breaks
from ..diff.changes import Edit
from ..diff.compared import Compared
from ..migrations import is_migration
from .graph import BothGraphs
from .layout import EVERYTHING, is_harmless
from .naming import Naming
from .steps import Data, Loaded, Node, Outside, Steps, Widened

# Comments that a compiler or a test runner obeys.
_DIRECTIVE = re.compile(r"(?m)^\s*(?://go:|// \+build|#cgo |#!/|[/* ]*@(?:jest|vitest)-environment|[/* ]*@jsx).*")
_SNAPSHOT = re.compile(r"(.*/|)__snapshots__/([^/]+?)(?:\.\w+|/.*)|(.*/|)([^/]+)-snapshots/.*")
_FOR_ITS_FOLDER = re.compile(r"(.*?/|)testdata/.*")
_IMPORT = re.compile(r"(\s*)(?:import( type)?|from) ")
_LONGEST_IMPORT = 50  # lines
_ORDERED = (Kind.FIELD, Kind.VARIABLE, Kind.CONSTANT, Kind.ROUTE)


class Part(NamedTuple):
    path: str
    starts: list[Node]
    # If the starts lead to no test, these are taken in turn until one does.
    fallbacks: tuple[Node, ...] = ()


class Parts:
    def __init__(self, compared: Compared, graph: BothGraphs, steps: Steps) -> None:
        self._compared, self._graph, self._steps = compared, graph, steps
        self._layout = steps.layout

    def of(self, found: Breaks) -> Iterator[Part]:
        compared = self._compared
        yield from map(self._of_edit, compared.edits)
        for path in compared.changed:
            if not is_source(path):
                yield from self._of_other_file(path)
            elif path in compared.unread or not (path in compared.before.digests or path in compared.after.digests):
                yield self._of_unread_code(path)
            else:
                yield from self._of_code(path)
        for each in (*found.breaks, *found.unverified):
            if each.line is not None:
                yield Part(each.path, self._steps.at(Naming(each.path, each.line, is_sure=True)))
            elif each.path not in compared.changed:
                yield Part(each.path, [Data(each.path), *self._steps.whole_file(each.path)])

    def _widened(self, path: str, reason: str) -> tuple[Node, ...]:
        """Code is widened within its language, and data in all. A package without tests may serve another's."""
        package = self._layout.package_of(path, language_of(path))
        return Widened(package, reason), Widened(EVERYTHING, reason)

    def _of_edit(self, edit: Edit) -> Part:
        row, graph = edit.row, self._graph
        rows = [each for each in (edit.before, edit.after) if each]
        starts: list[Node] = [each.key for each in rows]
        if row.kind == Kind.MODULE:
            starts += [node for each in rows for node in self._steps.whole_file(each.path)]
        elif row.kind == Kind.FIELD and row.parent in graph.symbols and not self._is_assigned(row):
            starts.append(row.parent)  # constructors, serializers and tables are made from the fields
        elif row.kind == Kind.ROUTE and not graph.is_requested(row.key) and edit.change != "added":
            starts.append(Outside.ANY_REQUEST)  # it may be the prefix of other routes
        elif edit.change != "added":
            starts += [each.key for each in graph.children[row.key] if row.kind == Kind.CLASS]
        if edit.after is None and row.roles & Role.TEST_CODE:
            return Part(row.path, starts)
        what = row.path if row.kind == Kind.MODULE else f"`{row.qualified_name}`"
        fallbacks = self._widened(row.path, f"no test is seen to run {what}")
        if edit.change in ("added", "removed") or row.roles & Role.TEST_CODE:
            fallbacks = (Loaded(row.path), *fallbacks)  # nothing uses it, so it can only keep its file from loading
        return Part(row.path, starts, fallbacks)

    def _is_assigned(self, row: SymbolRow) -> bool:
        version = self._compared.after if row.key in self._graph.current else self._compared.before
        return bool(version.view.file(row.path).facts.definitions[row.qualified_name].traits & Trait.ASSIGNED)

    def _of_code(self, path: str) -> Iterator[Part]:
        """What changes in a file though no symbol's own code does."""
        before, after = self._compared.before, self._compared.after
        if path not in before.digests or path not in after.digests:
            return
        old, new = before.view.file(path).facts, after.view.file(path).facts
        old_text, new_text = before.text(path), after.text(path)
        if (
            _DIRECTIVE.findall(old_text) != _DIRECTIVE.findall(new_text)
            or _imports_for_effect(old) != _imports_for_effect(new)
            or _differ(_guarded_imports(old, old_text), _guarded_imports(new, new_text))
        ):
            reason = f"no test is seen to import {path}"
            yield Part(path, self._steps.whole_file(path), self._widened(path, reason))
        was, now = _mentions(old), _mentions(new)
        rebound = {name for name in old.places.keys() & new.places.keys() if was[name] != now[name]}
        for name in sorted((rebound | _reordered(old, new)) - {MODULE}):
            if row := self._graph.symbols.get(key_of(f"{path}::{name}")):
                yield self._of_edit(Edit("body", row, row))

    def _of_unread_code(self, path: str) -> Part:
        reason = f"it is not analysed: {self._compared.unread.get(path, 'it is excluded')}"
        return Part(path, [Data(path), self._widened(path, reason)[0]], (Widened(EVERYTHING, reason),))

    def _of_other_file(self, path: str) -> Iterator[Part]:
        steps = self._steps
        if package := self._layout.set_up_by(path):
            reason = "it says how its package is built or tested, or what it depends on"
            yield Part(path, [Widened(package, reason)], (Widened(EVERYTHING, reason),))
            return
        if is_migration(path):
            yield Part(path, [], self._widened(path, "it is a migration of the tests' database"))
            return
        places = steps.namings.of(path)
        yield Part(path, [node for place in places for node in steps.at(place)])
        if not is_harmless(path):
            sure = [node for place in places if place.is_sure for node in steps.at(place)]
            reason = "no test is seen to run the code that names it" if sure else "no code is seen to name it"
            yield Part(path, [*sure, *self._owning_tests(path)], self._widened(path, reason))

    def _owning_tests(self, path: str) -> list[Node]:
        """The test files that a snapshot, or a file in `testdata`, belongs to by its place."""
        if match := _SNAPSHOT.fullmatch(path):
            owner = "".join(filter(None, match.groups()))
            owners = [each for each in self._graph.in_file if owner in (each, posixpath.splitext(each)[0])]
        elif match := _FOR_ITS_FOLDER.fullmatch(path):
            owners = [each for each in self._graph.in_file if folder_of(each) == match[1]]
        else:
            return []
        return [row.key for each in owners for row in self._graph.in_file[each] if row.roles & Role.TEST]


def _mentions(facts: FileFacts) -> dict[str, set[tuple[int, Expr]]]:
    """What each symbol names. An import can change that while the symbol's words stay."""
    found = defaultdict(set)
    for each in facts.references:
        found[each.source].add((each.mention, each.expr))
    return found


def _guarded_imports(facts: FileFacts, text: str) -> dict[Expr, bool]:
    """For each import of the file's own code, whether it is under a condition or for types alone."""
    lines = text.split("\n")
    found = {}
    for each in facts.references:
        if each.mention == Mention.IMPORT and each.source == MODULE:
            above = (_IMPORT.match(line) for line in reversed(lines[max(each.line - _LONGEST_IMPORT, 0) : each.line]))
            start = next(filter(None, above), None)
            found[each.expr] = start is not None and any(start.groups())
    return found


def _differ(old: dict[Expr, bool], new: dict[Expr, bool]) -> bool:
    return any(old[key] != new[key] for key in old.keys() & new.keys())


def _imports_for_effect(facts: FileFacts) -> tuple[object, ...]:
    """The imports that the file does not use itself: they run a module, or pass its names on."""
    imported = {each.expr: None for each in facts.references if each.mention == Mention.IMPORT}
    used = {facts.expressions.get(each.expr) for each in facts.references if each.mention != Mention.IMPORT}
    used |= {facts.expressions.get(getattr(each, "of", 0)) for each in facts.expressions.values()}
    modules = {each.module for each in used if type(each) is Import}
    nodes = (facts.expressions.get(each) for each in imported)
    idle = {
        each
        for each in nodes
        if type(each) is Import and each not in used and (each.name or each.module not in modules)
    }
    return idle, facts.stars


def _reordered(old: FileFacts, new: FileFacts) -> set[str]:
    """The order of fields, variables and routes has a meaning."""

    def order(facts: FileFacts) -> list[str]:
        kept = (name for name in facts.places if name in old.places and name in new.places)
        names = (
            name
            for name in kept
            if (facts.definitions[name].kind in _ORDERED or facts.places[name].entry_point)
            and not facts.definitions[name].traits & Trait.ASSIGNED
        )
        return sorted(names, key=lambda name: (facts.places[name].line, facts.places[name].byte))

    was = order(old)
    place = {name: at for at, name in enumerate(was)}
    now = [name for name in order(new) if name in place]
    return {name for pair in pairwise(now) if place[pair[0]] > place[pair[1]] for name in pair}
