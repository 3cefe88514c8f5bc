"""Which places name a file: by its path, by a pattern that fits it, or by its folder."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from typing import NamedTuple

from ...indexer.folders import folder_of, folders_above, folders_of
from ...indexer.sources.kinds import is_source
from ..tree import Tree
from .layout import is_harmless, is_manifest, is_template

_COMPUTED = r"\$?\{[^{}\n\"']{0,60}\}|%[sdv]|\*"
_WORD = rf"(?:[\w@~./-]|{_COMPUTED})"
_QUOTED = re.compile(rf"(?<=[\"'`:=(\\])({_WORD}{{1,200}})(?=[\"'`?#\\])")
_BARE = re.compile(r"(?<![\w@~./-])[\w@~./-]{1,200}")
_EMBED = re.compile(r"^//go:embed (.+)", re.MULTILINE)
_HOLE = re.compile(f"(?:{_COMPUTED})+")
# What stands before the part of a path that is the same from anywhere: `../`, an alias, or a computed folder.
_RELATIVE = re.compile(r"^(?:.*/)?(?:\.\.?|[@~*]|)/")
_TEXT_WITH_PATHS = re.compile(
    r"(?i).*\.(?:ya?ml|toml|ini|cfg|conf|xml|properties|sh|s?css|less|sql|proto|g(?:raph)?ql)"
)
_MOST_SEARCHES = 20  # after these it is quicker to read every file than to look for those with a name


class Named(Enum):
    FILE = auto()
    LOOSELY = auto()  # by its folder, or without its suffix
    ENGINES_FOLDER = auto()  # the one in which all templates are looked for


class Naming(NamedTuple):
    path: str
    line: int
    is_sure: bool  # otherwise it names the folder, or the file's name without its suffix
    how: Named = Named.FILE


class _Literal(NamedTuple):
    path: str
    offset: int
    text: str  # with `*` for each computed part
    is_embedding: bool = False


class Namings:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._searched: dict[str, list[_Literal]] = {}

    def of(self, path: str) -> list[Naming]:
        name, folder = posixpath.basename(path), folder_of(path)
        stem, suffix = posixpath.splitext(name)
        # A bare word may mean anything, but a template may be named without its suffix: `render("owners/list")`.
        found = [
            (each, "/" in each.text or (bool(suffix) and spelled == name))
            for spelled in dict.fromkeys((name, stem))
            for each in self._literals(spelled)
            if _ends_with(folder + spelled, each.text)
        ]
        found = [
            (each, is_sure) for each, is_sure in found if is_sure or is_template(path) or _is_near(each.path, folder)
        ]
        found += [
            (each, any(char.isalnum() for char in each.text.removesuffix(suffix)))
            for each in (self._literals(f"*{suffix}") if suffix else ())
            if _ends_with(path, each.text)
        ]
        if not (is_template(path) and any(is_sure for _, is_sure in found)):
            found += [(each, False) for each in self._naming_folders(folder)]
        found += [(each, True) for each in self._embedded if _is_embedded(path, each)]
        return [
            Naming(each.path, self._tree.text(each.path).count("\n", 0, each.offset) + 1, is_sure, _how(each, suffix))
            for each, is_sure in found
            if each.path != path
        ]

    def _naming_folders(self, folder: str) -> Iterator[_Literal]:
        """Code may list a folder, and those above it that hold nothing but data."""
        for above in folders_above(folder)[:-1]:
            if above == folder or above not in self._folders_with_code:
                for each in self._literals(posixpath.basename(above[:-1])):
                    if _ends_with(above[:-1], each.text) and ("/" in each.text or _is_near(each.path, above)):
                        yield each

    @cached_property
    def _folders_with_code(self) -> set[str]:
        return folders_of(filter(is_source, self._tree.paths))

    def _literals(self, name: str) -> list[_Literal]:
        """Those whose last part is `name`. For `*.html`, the patterns with that suffix."""
        if name not in self._searched and len(self._searched) < _MOST_SEARCHES:
            self._searched[name] = self._read(name.lstrip("*"))[name]
        return self._searched[name] if name in self._searched else self._all[name]

    @cached_property
    def _all(self) -> dict[str, list[_Literal]]:
        return self._read("")

    def _read(self, needle: str) -> dict[str, list[_Literal]]:
        """The literals in the lines that have `needle`, by their last part."""
        found = defaultdict(list)
        for path, text in self._texts.items():
            pattern = _QUOTED if is_source(path) or is_template(path) else _BARE
            for start, end in _lines_with(text, needle) if needle else [(0, len(text))]:
                for match in pattern.finditer(text, start, end):
                    name, written = _normalized(match[0])
                    found[name].append(_Literal(path, match.start(), written))
        return found

    @cached_property
    def _texts(self) -> dict[str, str]:
        return {path: self._tree.text(path) for path in self._tree.paths if _may_name_files(path)}

    @cached_property
    def _embedded(self) -> list[_Literal]:
        return [each for path in filter(is_source, self._tree.paths) for each in self._embeds(path)]

    def _embeds(self, path: str) -> Iterator[_Literal]:
        text = self._tree.text(path)
        for match in _EMBED.finditer(text) if "//go:embed" in text else ():
            for pattern in match[1].split():
                # The variable that holds the files is declared on the next line.
                yield _Literal(path, match.end() + 1, folder_of(path) + pattern.strip('"`').removeprefix("all:"), True)


@lru_cache(maxsize=20_000)
def _normalized(literal: str) -> tuple[str, str]:
    """Its last part, by which it is looked up, and the whole."""
    written = _RELATIVE.sub("", _HOLE.sub("*", literal).removesuffix("/*").rstrip("/"))
    name = posixpath.basename(written)
    return f"*{posixpath.splitext(name)[1]}" if "*" in name else name, written


def _how(literal: _Literal, suffix: str) -> Named:
    if literal.text.endswith(suffix) or literal.is_embedding:
        return Named.FILE
    return Named.ENGINES_FOLDER if posixpath.basename(literal.text) in ("templates", "jinja2") else Named.LOOSELY


def _lines_with(text: str, needle: str) -> Iterator[tuple[int, int]]:
    """The start and the end of each."""
    end = -1
    while (at := text.find(needle, end + 1)) >= 0:
        start, end = text.rfind("\n", 0, at) + 1, text.find("\n", at)
        end = len(text) if end < 0 else end
        yield start, end


def _may_name_files(path: str) -> bool:
    """A manifest only lists files to ship."""
    if is_source(path) or is_template(path):
        return True
    return bool(_TEXT_WITH_PATHS.fullmatch(path)) and not (is_harmless(path) or is_manifest(path) or "lock" in path)


def _ends_with(path: str, written: str) -> bool:
    return fnmatchcase(f"/{path}", f"*/{written}")


def _is_near(reader: str, folder: str) -> bool:
    """A word such as "data" is taken for a file or a folder only in the code around it."""
    return reader.startswith(folder_of(folder[:-1])) or folder.startswith(folder_of(reader))


def _is_embedded(path: str, pattern: _Literal) -> bool:
    return any(fnmatchcase(each.rstrip("/"), pattern.text) for each in (path, *folders_above(folder_of(path))))
