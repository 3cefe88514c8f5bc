"""Text matches: the floor for what the graph does not cover."""

import functools
import re
import time
from collections.abc import Sequence
from pathlib import Path

from ...graph.model import EdgeRow, Kind, Role, SymbolRow
from ...indexer.checkout.worktree import TOO_RECENT, FileStatus, WorkTree
from ...indexer.sources.kinds import is_source
from ..grep.files import text_in
from ..grep.search import Found, excerpt, search
from ..lookup import SymbolNotFound
from ..pages.page import ALL, Block, Row, Section
from ..pages.quoting import argument, named, quoted
from ..wording import counted

# Files that may use code by its name and are not parsed. Prose and data would be slow to read, and break nothing.
_USES_CODE = (
    *(".html", ".htm", ".jinja", ".jinja2", ".j2", ".mako", ".tmpl", ".tpl", ".gohtml", ".hbs", ".ejs", ".njk"),
    *(".vue", ".svelte", ".astro", ".mdx", ".pyx", ".pyi", ".sh"),
    *(".yml", ".yaml", ".toml", ".ini", ".cfg", ".conf", ".tf", "Makefile", "Dockerfile", "Procfile", "package.json"),
)
_PROSE = (".md", ".rst", ".txt", ".po")
_MEMBERS = (Kind.METHOD, Kind.PROPERTY, Kind.FIELD)
_MOST_BYTES = 2_000_000  # they are read for every answer
TELLING = re.compile(r"[^\W_]_+[^\W_]|[a-z0-9][A-Z]")
_MOST_ROWS = 500
_last_read: dict[Path, dict[FileStatus, str]] = {}
"""By the root. A server reads a file again only when it has changed."""


class Unparsed:
    """The templates and configuration files of a repository."""

    def __init__(self, worktree: WorkTree, paths: Sequence[str]) -> None:
        self._texts: dict[str, str] = {}
        room, now = _MOST_BYTES, time.time_ns()
        known, settled = _last_read.pop(worktree.root, {}), {}
        for file in worktree.regular_files(_using_code(tuple(paths))):
            if file.size <= room // 4:
                room -= file.size
                text = known[file] if file in known else text_in(worktree, file.path)
                self._texts[file.path] = text or ""
                if text is not None and now - file.changed > TOO_RECENT:
                    settled[file] = text
        _last_read[worktree.root] = settled

    def matches(self, symbol: SymbolRow) -> list[Found]:
        name = symbol.name
        if symbol.kind == Kind.MODULE or symbol.roles & Role.TEST_CODE or not name.isidentifier():
            return []
        pattern = _as_used(symbol)
        return [
            Found(path, number, match.start(), match.end(), line)
            for path, text in self._texts.items()
            if name in text
            for number, line in enumerate(text.split("\n"), 1)
            if name in line and (match := re.search(pattern, line))
        ]

    def mentions(self, symbol: SymbolRow, edges: Sequence[EdgeRow]) -> Section | None:
        """Without the lines that the graph has."""
        known, name = {(symbol.path, symbol.line), *(edge[:2] for edge in edges)}, symbol.name
        found = [each for each in self.matches(symbol) if each[:2] not in known]
        heading, how = "Text matches in templates and configuration, not resolved", f"impact grep {argument(name)}"
        return Section(heading, map(_row, found), len(found), [(1, 5), (3, 7)], "text match", how) if found else None


@functools.lru_cache(maxsize=1)
def _using_code(paths: tuple[str, ...]) -> list[str]:
    return sorted({path for path in paths if path.endswith(_USES_CODE) and not path.endswith("-lock.yaml")})


def _as_used(symbol: SymbolRow) -> str:
    """An ordinary word counts only where it is written as code: a member, a call, a filter, a tag or `module:name`."""
    word = re.escape(symbol.name)
    if TELLING.search(symbol.name):
        return rf"\b{word}\b"
    if symbol.kind in _MEMBERS:
        return rf"(?<=[\w)\]]\.){word}\b"
    module = re.escape(Path(symbol.path.removesuffix("/__init__.py")).stem)
    return rf"(?:\b{module}[.:]|\w\||\{{% ){word}\b|(?<![\w.]){word}\("


def unknown_block(worktree: WorkTree, name: str, error: SymbolNotFound) -> Block | None:
    """For a name that is no symbol. None if it is nowhere in the text either."""
    paths = sorted(set(worktree.paths()), key=lambda path: (path.endswith(_PROSE), path))
    is_file = name in paths
    # `Cart.total` is spelled `total` where it is declared, and a file is mostly known by its last part.
    last = name.rpartition("/")[2] if is_file else re.split(r"::|[.#]", name.removesuffix("()"))[-1]
    for word in dict.fromkeys([last] if is_file else [name, last]):
        if not word.strip() or len(word) > 300 or "\n" in word:
            continue
        pattern = re.compile((r"(?<!\w)" if word[0].isalnum() else "") + re.escape(word) + r"(?!\w)")
        result = search(worktree, paths, lambda text, at, _, find=pattern.search: find(text, at), _MOST_ROWS, word)
        if result.total and (word == name or is_file or _is_declared_elsewhere(name, result.found)):
            what = "is not parsed" if is_file else "is not an indexed symbol"
            title = f"{named(name)} {what}. {counted(result.total, 'text match', result.complete)} for {named(word)}"
            how = f"impact grep -F {argument(word)}"
            rows = Section("", map(_row, result.found), result.total, [(5, 1), (ALL, 6)], "text match", how)
            near = [Row(f" {named(each.id)}") for each in error.suggestions[:3]]
            return Block(f"{title}, not resolved:", [rows, Section("Similar symbols", near, len(near), [(ALL, 5)])])
    return Block(f"{named(name)} is not parsed, and no text names it.") if is_file else None


def _is_declared_elsewhere(name: str, found: Sequence[Found]) -> bool:
    """Whether `Cart.total` may be in a `Cart.java`. Otherwise a mistyped owner would give every `total` there is."""
    owner = re.split(r"::|[.#]", name)[-2:][0].lower()
    return any(Path(each.path).stem.lower() == owner and not is_source(each.path) for each in found)


def _row(found: Found) -> Row:
    return Row(f"{found.line}{quoted(excerpt(found))}", found.path, found.line)
