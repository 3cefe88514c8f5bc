"""Answers an editor's questions from the index, with the unsaved files of one moment."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types
from pygls.uris import from_fs_path
from pygls.workspace import PositionCodec

from ... import Break, Index, Symbol, Unverified, Use
from ...graph.model import WITH_CODE, Kind, unnumbered
from ...graph.model import Use as UseKind
from ...queries.verdicts import spread
from ...queries.wording import counted, name_of
from .buffers import Buffer
from .hover import summary

_KINDS = {
    Kind.MODULE: types.SymbolKind.File,
    Kind.CLASS: types.SymbolKind.Class,
    Kind.INTERFACE: types.SymbolKind.Interface,
    Kind.METHOD: types.SymbolKind.Method,
    Kind.PROPERTY: types.SymbolKind.Property,
    Kind.FIELD: types.SymbolKind.Field,
    Kind.VARIABLE: types.SymbolKind.Variable,
    Kind.CONSTANT: types.SymbolKind.Constant,
}
_WITHOUT_LENS = (Kind.FIELD, Kind.VARIABLE, Kind.NAMESPACE, Kind.TEST, Kind.SUITE)
_MOST_WARNINGS = 100
_NO_CALLS = (UseKind.IMPORT, UseKind.INHERIT, UseKind.OVERRIDE)


class OpenFile(NamedTuple):
    uri: str  # as the editor spells it
    text: str
    as_opened: bytes | None  # edits are judged against this, so that saving does not hide a break


class Findings(NamedTuple):
    diagnostics: dict[str, list[types.Diagnostic]]  # by the file's URI
    is_whole: bool = True  # otherwise a file is half typed, and what its edit broke cannot be told


class Workbench:
    def __init__(self, index: Index, opened: Mapping[Path, OpenFile], codec: PositionCodec) -> None:
        self._index, self._codec = index, codec
        self._opened = {self._path(file): each for file, each in opened.items() if file.is_relative_to(index.root)}
        self._buffers: dict[str, Buffer] = {}

    def lenses(self, file: Path) -> list[types.CodeLens]:
        buffer = self._buffer(self._path(file))
        return [
            types.CodeLens(
                buffer.range_of(line, each.name.rpartition(".")[2]),
                types.Command(f"{counted(each.users, 'user')}, {_tests(each.tests, each.exact)}", ""),
            )
            for each in self._index.outline(str(file)).declarations
            if each.kind not in _WITHOUT_LENS and not each.is_test and (line := buffer.line_now(each.line))
        ]

    def hover(self, file: Path, position: types.Position) -> types.Hover | None:
        if (symbol := self._symbol_at(file, position)) is None:
            return None
        return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, summary(self._index.show(symbol.id))))

    def hierarchy_item(self, file: Path, position: types.Position) -> list[types.CallHierarchyItem] | None:
        symbol = self._symbol_at(file, position)
        return [self._item(symbol)] if symbol else None

    def incoming(self, item: types.CallHierarchyItem) -> list[types.CallHierarchyIncomingCall]:
        calls = self._calls(self._index.callers(str(item.data)).uses, "source")
        return [types.CallHierarchyIncomingCall(*each) for each in calls]

    def outgoing(self, item: types.CallHierarchyItem) -> list[types.CallHierarchyOutgoingCall]:
        calls = self._calls(self._index.callees(str(item.data)).uses, "target")
        return [types.CallHierarchyOutgoingCall(*each) for each in calls]

    def diagnostics(self) -> Findings:
        now = {path: self._buffer(path).as_bytes() for path in self._opened}
        before = {path: each.as_opened for path, each in self._opened.items()}
        found: dict[str, list[types.Diagnostic]] = defaultdict(list)
        if now == before:
            return Findings(found)
        answer = self._index.breaks(before, now)
        for each in answer.breaks:
            found[self._uri(each.path)].append(self._diagnostic(each, each.rule, each.reason))
        places = spread(answer.unverified)[:_MOST_WARNINGS]
        left_out = len(answer.unverified) - len(places)
        for place in places:
            rest = f" (`impact diff` has {counted(left_out, 'more place')} to check)" if left_out else ""
            found[self._uri(place.path)].append(self._diagnostic(place, "unverified", place.reason + rest))
        return Findings(found, is_whole=not answer.not_analysed)

    def _diagnostic(self, place: Break | Unverified, code: str, message: str) -> types.Diagnostic:
        name = unnumbered(name_of(place.symbol or "")).rpartition(".")[2]
        where = self._buffer(place.path).range_of(place.line or 1, name, place.column)
        severity = types.DiagnosticSeverity.Error if isinstance(place, Break) else types.DiagnosticSeverity.Warning
        return types.Diagnostic(range=where, message=message, severity=severity, code=code, source="impact")

    def _calls(self, uses: Sequence[Use], end: str) -> Iterator[tuple[types.CallHierarchyItem, list[types.Range]]]:
        """A function that is handed on will be called, so that counts too."""
        ranges: dict[Symbol, list[types.Range]] = defaultdict(list)
        for use in uses:
            buffer = self._buffer(use.site.path)
            is_call = use.kind not in _NO_CALLS and (use.kind != UseKind.REFERENCE or use.target.kind in WITH_CODE)
            if is_call and (line := buffer.line_now(use.site.line)):
                ranges[getattr(use, end)] += [buffer.range_of(line, use.target.name, each) for each in use.columns]
        return ((self._item(symbol), found) for symbol, found in ranges.items())

    def _item(self, symbol: Symbol) -> types.CallHierarchyItem:
        buffer = self._buffer(symbol.path)
        name = buffer.range_of(buffer.line_now(symbol.line) or 1, symbol.name)
        return types.CallHierarchyItem(
            name=symbol.qualified_name,
            kind=_KINDS.get(symbol.kind, types.SymbolKind.Function),
            uri=self._uri(symbol.path),
            range=name,
            selection_range=name,
            detail=symbol.path,
            data=symbol.id,
        )

    def _symbol_at(self, file: Path, position: types.Position) -> Symbol | None:
        place = self._buffer(self._path(file)).saved_place(position)
        return self._index.symbol_at(self._path(file), *place) if place else None

    def _path(self, file: Path) -> str:
        return file.relative_to(self._index.root).as_posix()

    def _uri(self, path: str) -> str:
        return self._opened[path].uri if path in self._opened else from_fs_path(str(self._index.root / path)) or ""

    def _buffer(self, path: str) -> Buffer:
        if path not in self._buffers:
            text = self._opened[path].text if path in self._opened else None
            self._buffers[path] = Buffer(self._index.root / path, text, self._codec)
        return self._buffers[path]


def _tests(count: int, exact: bool) -> str:
    return counted(count, "test", exact) if count else "no test nearby"
