"""Puts the answer of `impact grep` together."""

import contextlib
import functools
import re
from collections.abc import Iterator, Sequence

from ...graph.model import Kind, symbol_id
from ...indexer.checkout.worktree import WorkTree
from ...indexer.sources.kinds import is_source
from ...indexer.text import Unreadable, encodable
from ..answers import Hit, Matches
from ..pages.page import ALL, Block, Row, Section, fit, remarks
from ..pages.quoting import name_in, named, quoted
from ..snapshot import Snapshot
from ..wording import counted
from .files import text_in
from .patterns import Pattern
from .search import Found, SearchResult, excerpt, search
from .syntax import ParsedFile

_TITLED = (Kind.MODULE, Kind.TEST, Kind.SUITE, Kind.ROUTE, Kind.COMMAND)  # no identifier declares these
_WORTH = {"definition": 0, "use": 1}


class Outlines:
    """What a search needs of the index. It is read first, so that a slow search keeps nobody else waiting."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._files = snapshot.graph.symbols.in_files(snapshot.graph.files.read()).by_file()
        self._names = functools.cache(self._names_by_line)

    def is_parsed(self, path: str) -> bool:
        return path in self._files and is_source(path)

    def rank(self, path: str) -> tuple[int, str]:
        """Code, then tests, then other text."""
        return self._files[path][0] if self.is_parsed(path) else 2, path

    def _names_by_line(self, path: str) -> dict[int, dict[str, str]]:
        names: dict[int, dict[str, str]] = {}
        for line, _, _, qualified_name, name, kind in sorted(self._files[path][1]) if self.is_parsed(path) else ():
            if kind not in _TITLED:
                names.setdefault(line, {}).setdefault(name, qualified_name)
        return names

    def defined(self, found: Found) -> str | None:
        """The qualified name of the symbol whose declaring name the match touches."""
        for name, qualified_name in self._names(found.path).get(found.line, {}).items():
            at = re.search(rf"(?<![\w$]){re.escape(name)}(?![\w$])", found.text)
            if at and at.start() < found.end and found.start < at.end():
                return qualified_name
        return None

    def around(self, found: Found) -> str:
        """A field that a method sets is no home for the lines of that method."""
        inside = [
            (last - first, -len(qualified_name), qualified_name)
            for _, first, last, qualified_name, _, kind in self._files[found.path][1]
            if first <= found.line <= last and kind not in (Kind.FIELD, Kind.MODULE)
        ]
        return min(inside)[2] if inside else ""


def matches(
    worktree: WorkTree, outlines: Outlines, paths: Sequence[str], pattern: Pattern, limit: int, budget: int | None
) -> Matches:
    ordered = sorted(set(paths), key=outlines.rank)
    result = search(worktree, ordered, pattern.find, limit, pattern.needle, lambda hit: bool(outlines.defined(hit)))
    hits = list(_hits(worktree, outlines, result.found))
    return Matches(
        pattern=encodable(pattern.text),
        hits=hits,
        total=result.total,
        files=result.files,
        complete=result.complete,
        skipped=result.skipped,
        text=fit([_block(result, hits)], budget).text,
    )


def _hits(worktree: WorkTree, outlines: Outlines, found: Sequence[Found]) -> Iterator[Hit]:
    by_path: dict[str, list[Found]] = {}
    for each in found:
        by_path.setdefault(each.path, []).append(each)
    for path, group in by_path.items():
        syntax = None
        with contextlib.suppress(Unreadable):
            syntax = ParsedFile(path, text_in(worktree, path) or "") if outlines.is_parsed(path) else None
        for each in sorted(group):
            kind, symbol = "text", None
            if syntax:
                defined = outlines.defined(each)
                kind = "definition" if defined else syntax.kind_at(each)
                symbol = symbol_id(path, defined or outlines.around(each))
            yield Hit(path=path, line=each.line, column=each.start + 1, kind=kind, symbol=symbol, text=excerpt(each))


def _block(result: SearchResult, hits: Sequence[Hit]) -> Block:
    title = f"{counted(result.total, 'matching line', result.complete)} in {counted(result.files, 'file')}"
    rows = map(_row, sorted(hits, key=lambda hit: _WORTH.get(hit.kind, 2)))
    how = "narrow the pattern or the paths, or raise the limit and the budget"
    notes = ["The search ran out of time: simplify the pattern, or give paths."] if not result.complete else []
    if skipped := result.skipped:
        others = f" and {len(skipped) - 1} more" if len(skipped) > 1 else ""
        notes.append(f"Not searched: {named(skipped[0].path)} ({skipped[0].reason}){others}")
    return Block(
        title if result.total else "No match." if result.complete else "No match so far.",
        [Section("", rows, result.total, [(ALL, 2)], "line", how, result.complete), remarks(notes, 1)],
    )


def _row(hit: Hit) -> Row:
    under = name_in(hit.symbol) if hit.symbol and hit.symbol != hit.path else ""
    return Row(f"{hit.line} {hit.kind}{quoted(hit.text)}", hit.path, hit.line, under)
