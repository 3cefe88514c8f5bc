"""Splits a change into the parts that each need tests of their own. No part depends on what else changed."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from ...graph.model import OF_CONTRACTS, OF_SCHEMAS, Kind, Role, Use, key_of, symbol_id
from ...indexer.folders import folder_of
from ...indexer.sources.kinds import is_source
from ..answers import Breaks
from ..comparison.changes import SymbolEdit
from ..comparison.compared import Compared
from ..migrations import is_migration
from .bumps import Bumps
from .graph import BothGraphs
from .layout import EVERYTHING, Layout, Package, ecosystem_of, is_harmless
from .naming import Naming
from .nodes import Data, Loaded, Node, Outside, WholeFile, Widened
from .steps import Steps
from .unseen import FileVersion, changed_unseen

_SNAPSHOT = re.compile(r"(.*/|)__snapshots__/([^/]+?)(?:\.\w+|/.*)|(.*/|)([^/]+)-snapshots/.*")
_FOR_ITS_FOLDER = re.compile(r"(.*?/|)testdata/.*")


class Part(NamedTuple):
    path: str
    starts: list[Node]
    # If the starts lead to no test, these are taken in turn until one does.
    fallbacks: tuple[Node, ...] = ()


class Parts:
    def __init__(self, compared: Compared, graph: BothGraphs, layout: Layout, steps: Steps) -> None:
        self._compared, self._graph, self._layout, self._steps = compared, graph, layout, steps
        self._bumps = Bumps(compared, graph, layout)
        self._edited = {each.row.key for each in compared.edits}

    def of(self, found: Breaks) -> Iterator[Part]:
        compared = self._compared
        yield from (
            self._of_edit(each)
            for each in compared.edits
            if is_source(each.row.path) and each.row.kind not in OF_CONTRACTS
        )
        yield from (self._of_contract(each) for each in compared.edits if each.row.kind in OF_CONTRACTS)
        for path in compared.changed:
            versions = [each for each in (compared.before, compared.after) if path in each.digests]
            if not is_source(path):
                yield from self._of_other_file(path)
            elif path in compared.unread or not versions:
                yield self._of_unread_code(path)
            elif len(versions) == 2:
                yield from self._of_code(path)
        for each in (*found.breaks, *found.unverified):
            if each.line is not None:
                yield Part(each.path, [self._steps.files.at(Naming(each.path, each.line, is_sure=True))])
            elif each.path not in compared.changed:
                yield Part(each.path, [Data(each.path), WholeFile(each.path)])

    def _widened(self, path: str, reason: str) -> tuple[Node, ...]:
        """Code is widened within its language, and data in all. A package without tests may serve another's."""
        package = self._layout.package_of(path, ecosystem_of(path))
        return Widened(package, reason), Widened(EVERYTHING, reason)

    def _of_edit(self, edit: SymbolEdit) -> Part:
        row, starts = edit.row, self._starts(edit)
        what = "it" if row.kind == Kind.MODULE else f"`{row.qualified_name}`"
        fallbacks = self._widened(row.path, f"no test is seen to run {what}")
        if row.roles & Role.TEST_CODE:
            # Test code that leads to no test may be a test that we cannot name.
            return Part(row.path, starts, (Loaded(row.path), fallbacks[-1]) if edit.after else ())
        if edit.change in ("added", "removed"):
            fallbacks = (Loaded(row.path), *fallbacks)  # nothing uses it, so it can only keep its file from loading
        return Part(row.path, starts, fallbacks)

    def _of_contract(self, edit: SymbolEdit) -> Part:
        """A field is sent with its whole message. What an operation takes or gives bears on the code that serves it."""
        row, graph = edit.row, self._graph
        starts: list[Node] = [each.key for each in (edit.before, edit.after) if each]
        starts += [row.parent] if row.kind == Kind.SCHEMA_FIELD and row.parent in graph.symbols else []
        starts += graph.handlers(row.key) if row.kind in (Kind.OPERATION, Kind.SCHEMA_FIELD) else []
        is_needed = row.kind in OF_SCHEMAS and edit.change != "added"
        reason = f"no test is seen to use `{row.qualified_name}`"
        return Part(row.path, starts, self._widened(row.path, reason) if is_needed else ())

    def _starts(self, edit: SymbolEdit) -> list[Node]:
        row, graph = edit.row, self._graph
        rows = [each for each in (edit.before, edit.after) if each]
        if row.kind == Kind.MODULE:
            return [WholeFile(each.path) for each in rows]
        starts: list[Node] = [each.key for each in rows]
        if row.kind == Kind.FIELD and not graph.is_assigned(row):
            starts += graph.owners(row)  # constructors, serializers and tables are made from the fields
        elif row.kind == Kind.ROUTE and edit.before:
            # A route without requests may be the prefix of others. Links to a route follow its address.
            is_prefix = not graph.is_requested(row.key)
            names = graph.route_names if is_prefix and not row.entry_point else graph.symbols.members_of(row.key)
            starts += [*[Outside.ANY_REQUEST] * is_prefix, *(each.key for each in names)]
        elif row.entry_point and edit.before and edit.before.entry_point != row.entry_point:
            starts += [each.key for each in graph.sources(row.key, Use.LINK)]
        elif row.kind == Kind.CLASS:
            starts += [each.key for each in graph.symbols.members_of(row.key)]
        return starts

    def _of_code(self, path: str) -> Iterator[Part]:
        old, new = (
            FileVersion(each.view.file(path).facts, each.text(path))
            for each in (self._compared.before, self._compared.after)
        )
        for name in sorted(changed_unseen(old, new)):
            row = self._graph.symbols.get(key_of(symbol_id(path, name)))
            if row is not None and row.key not in self._edited:
                yield self._of_edit(SymbolEdit("body", row, row))

    def _of_unread_code(self, path: str) -> Part:
        unread = self._compared.unread.get(path)
        reason = f"it is not analysed ({unread.reason if unread else 'it is excluded'})"
        package, everything = self._widened(path, reason)
        if self._steps.mentions.has_unknown_tests(path):
            return Part(path, [everything])
        return Part(path, [Data(path), WholeFile(path), package], (everything,))

    def _of_other_file(self, path: str) -> Iterator[Part]:
        files = self._steps.files
        if package := self._layout.set_up_by(path):
            if (bumps := self._bumps.of(path, package)) is not None:
                for name, starts in bumps.items():
                    reason = f"no test is seen to import `{name}`"
                    yield Part(path, starts, (Widened(package, reason), Widened(EVERYTHING, reason)))
                return
            reason = "it sets how a package is built or tested, or what it depends on"
            yield Part(path, [], (Widened(package, reason), Widened(EVERYTHING, reason)))
            return
        places = files.naming(path)
        yield Part(path, list(map(files.at, places)))
        users = list(self._graph.users(key_of(path)))
        yield Part(path, [*users])
        if is_migration(path):
            yield Part(path, [], self._widened(path, "the tests may run this migration"))
        elif ecosystem_of(path) is not None:
            yield self._of_unread_code(path)
        elif not is_harmless(path) and not self._is_told_by_its_symbols(path):
            sure = [files.at(place) for place in places if place.is_sure]
            reason = "no test is seen to read it"
            yield Part(path, [*sure, *users, *self._owning_tests(path)], self._widened(path, reason))

    def _is_told_by_its_symbols(self, path: str) -> bool:
        """Whether it is a schema, and each line that changed is in a declaration that did."""
        rows = [
            row
            for each in self._compared.edits
            for row in each[1:]
            if row and row.path == path and row.kind in OF_SCHEMAS
        ]
        trees = self._compared.old_tree, self._compared.new_tree
        old, new = ([line.strip() for line in each.lines(path)] for each in trees)
        edited = sum(line not in other for lines, other in ((old, set(new)), (new, set(old))) for line in lines if line)
        return bool(rows) and edited <= sum(row.last_line - row.first_line + 1 for row in rows)

    def _owning_tests(self, path: str) -> list[Node]:
        """The test files that a snapshot, or a file in `testdata`, belongs to by its place."""
        files_in = self._graph.files_in
        if match := _SNAPSHOT.fullmatch(path):
            owner = "".join(filter(None, match.groups()))
            owners = [each for each in files_in(Package(owner, None)) if owner in (each, posixpath.splitext(each)[0])]
        elif match := _FOR_ITS_FOLDER.fullmatch(path):
            owners = [each for each in files_in(Package(match[1], None)) if folder_of(each) == match[1]]
        else:
            return []
        return [row.key for each in owners for row in self._graph.symbols.in_file(each) if row.roles & Role.TEST]
