"""From what a user types to a symbol."""

from __future__ import annotations

import contextlib
import os
import re
import unicodedata
from pathlib import Path

from ..graph.errors import ImpactError
from ..graph.model import CLAIMED, EdgeRow, Kind, Role, SymbolRow, Use
from ..graph.store import Store, StoreError
from ..indexer.checkout.repository import Repository
from ..indexer.checkout.storage import Storage
from ..indexer.text import encodable
from .answers import Symbol
from .snapshot import Snapshot, as_symbol

PATH_AND_LINE = re.compile(r"(.+?):(\d{1,9})(?::\d+)?:?")
_CALLABLE = (Kind.FUNCTION, Kind.METHOD, Kind.TEST)
_SUGGESTIONS = 5


class SymbolNotFound(ImpactError):
    def __init__(self, message: str, suggestions: list[Symbol]) -> None:
        super().__init__(message)
        self.suggestions = suggestions


class AmbiguousSymbol(ImpactError):
    def __init__(self, text: str, candidates: list[Symbol]) -> None:
        super().__init__(f"{len(candidates)} symbols match `{text}`")
        self.candidates = candidates


def resolve(snapshot: Snapshot, text: str) -> SymbolRow:
    """`text` is a name, a dotted suffix, an id, a path, or `PATH:LINE`."""
    text = unicodedata.normalize("NFC", encodable(text)).strip()
    found = _by_id(snapshot, text) or _by_place(snapshot, text) or _by_name(snapshot, text) or _files(snapshot, text)
    found = found or _modules(snapshot, text)
    # Where a constructor has the name of its class, the class is meant.
    classes = {each.key for each in found if each.kind == Kind.CLASS}
    found = [each for each in found if each.parent not in classes or each.kind != Kind.METHOD]
    # A test's helper does not make the name of the real thing ambiguous.
    if len(real := [each for each in found if not each.roles & Role.TEST_CODE]) == 1:
        return real[0]
    if len(found) > 1:
        raise AmbiguousSymbol(text, [as_symbol(each) for each in sorted(found, key=_rank)])
    if not found:
        raise SymbolNotFound(f"no symbol matches `{text}`", _near(snapshot, text))
    return found[0]


def named_at(snapshot: Snapshot, path: str, line: int, column: int) -> Symbol | None:
    query = "SELECT * FROM edges WHERE path = ? AND line = ? AND confidence >= ? AND kind NOT IN (?, ?) ORDER BY ALL"
    edges = snapshot.database.select(EdgeRow, query, path, line, CLAIMED, Use.OVERRIDE, Use.IMPLICIT)
    here = sorted(
        (each for each in edges if snapshot.column(path, line, each.byte) == column), key=lambda e: -e.confidence
    )
    used = list(snapshot.symbols([each.target for each in here]).values())
    query = "SELECT * FROM symbols WHERE path = ? AND line = ? AND kind <> ? ORDER BY ALL"
    declared = snapshot.database.select(SymbolRow, query, path, line, Kind.MODULE)
    word = re.match(r"[#$\w]*", snapshot.whole_line(path, line)[column - 1 :]) if used or declared else None
    spelled = [each for each in (*used, *declared) if word and each.name == word[0]]
    return next(map(as_symbol, spelled or used), None)


def folder(snapshot: Snapshot, text: str) -> str | None:
    """The folder that the text names, with a slash at its end. A bare word is first taken for a symbol's name."""
    text = unicodedata.normalize("NFC", encodable(text)).replace("\\", "/").replace("\0", "")
    places = (Path(os.path.realpath(start / text)) for start in (snapshot.folder, snapshot.root))
    found = next((each for each in places if each.is_relative_to(snapshot.root) and os.path.isdir(each)), None)
    if found is None or (text.isidentifier() and _by_name(snapshot, text)):
        return None
    return "".join(f"{part}/" for part in found.relative_to(snapshot.root).parts)


def find(snapshot: Snapshot, text: str, limit: int) -> list[Symbol]:
    """Symbols whose qualified name holds the text, or matches it if it has `*` or `?`. Closest first."""
    wanted = unicodedata.normalize("NFKC", encodable(text)).lower()
    if re.search(r"[*?]", wanted):
        test = "lower(name) GLOB $1 OR lower(qualified_name) GLOB $1"
    else:
        columns = ["name", "entry_point", *["qualified_name"] * ("." in wanted)]
        test = " OR ".join(f"contains(lower({column}), $1)" for column in columns)
    rows = snapshot.database.select(SymbolRow, f"SELECT * FROM symbols WHERE {test}", wanted)
    rows.sort(key=lambda row: (row.name.lower() != wanted, not row.name.lower().startswith(wanted), *_rank(row)))
    return [as_symbol(row) for row in rows[:limit]]


def _rank(row: SymbolRow) -> tuple[bool, bool, str, int]:
    return bool(row.roles & Role.TEST_CODE), row.kind == Kind.FIELD, row.path, row.line


def _files(snapshot: Snapshot, text: str) -> list[SymbolRow]:
    """A path is taken from the root, then from where the user stands, then as the end of a path."""
    typed = text.replace("\\", "/")
    absolute = Path(os.path.realpath(snapshot.folder / typed.replace("\0", "")))
    from_here = absolute.relative_to(snapshot.root).as_posix() if absolute.is_relative_to(snapshot.root) else ""
    query = "SELECT * FROM symbols WHERE kind = ? AND nfc_normalize(name) = ?"
    rows = snapshot.database.select(SymbolRow, query, Kind.MODULE, typed.rpartition("/")[2])
    paths = {unicodedata.normalize("NFC", row.path): row for row in rows}
    exact = paths.get(typed) or paths.get(unicodedata.normalize("NFC", from_here))
    return [exact] if exact else [row for path, row in paths.items() if path.endswith("/" + typed)]


def _by_id(snapshot: Snapshot, text: str) -> list[SymbolRow]:
    path, separator, name = text.partition("::")
    if not separator:
        return []
    query = "SELECT * FROM symbols WHERE path = ? AND qualified_name IN (?, ?)"
    as_pytest_writes = unicodedata.normalize("NFKC", name.replace("::", "."))
    return [
        row
        for file in _files(snapshot, path)
        for row in snapshot.database.select(SymbolRow, query, file.path, name, as_pytest_writes)
    ]


def _by_place(snapshot: Snapshot, text: str) -> list[SymbolRow]:
    if (match := PATH_AND_LINE.fullmatch(text)) is None:
        return []
    found, line = [], int(match[2])
    for file in _files(snapshot, match[1]):
        query = "SELECT * FROM symbols WHERE path = ? AND ? BETWEEN first_line AND last_line"
        around = snapshot.database.select(SymbolRow, query, file.path, line)
        if not around:
            raise SymbolNotFound(f"{file.path} has no line {line}", [as_symbol(file)])
        found.append(
            min(
                around,
                key=lambda row: (
                    not (row.line == line and row.kind in _CALLABLE),
                    row.last_line - row.first_line,
                    -len(row.qualified_name),
                ),
            )
        )
    return found


def _by_name(snapshot: Snapshot, text: str) -> list[SymbolRow]:
    # Python reads `ﬁnd` as `find`.
    spellings = (text, unicodedata.normalize("NFKC", text))
    query = """SELECT * FROM symbols WHERE kind <> $1 AND
               (name IN ($2, $3, $4) OR entry_point = $5 OR qualified_name = $2)"""
    rows = snapshot.database.select(
        SymbolRow, query, Kind.MODULE, text, *(_parts(each)[-1] for each in spellings), text or None
    )
    exact = [
        row
        for row in rows
        if text in (row.name, row.entry_point) or any(_ends_with(row, _parts(each)) for each in spellings)
    ]
    # `django.db.models.Model.save` leaves out the module that `Model` is re-exported from.
    return exact or [row for row in rows if row.qualified_name == text or _is_within(row, _parts(text))]


def _parts(text: str) -> list[str]:
    return text.removesuffix("()").split(".")


def _module_parts(path: str) -> list[str]:
    parts = path.rpartition(".")[0].split("/")
    return parts[:-1] if parts[-1] in ("__init__", "index") else parts


def _ends_with(row: SymbolRow, parts: list[str]) -> bool:
    own = re.sub(r"#\d+$", "", row.qualified_name).split(".")
    return [*_module_parts(row.path), *own][-len(parts) :] == parts


def _is_within(row: SymbolRow, parts: list[str]) -> bool:
    own = row.qualified_name.split(".")
    package = "/".join(parts[: -len(own)])
    return bool(package) and parts[-len(own) :] == own and f"/{package}/" in f"/{row.path}"


def _modules(snapshot: Snapshot, text: str) -> list[SymbolRow]:
    parts = text.split(".")
    rows = snapshot.database.select(
        SymbolRow, "SELECT * FROM symbols WHERE kind = ? AND contains(path, ?)", Kind.MODULE, "/".join(parts)
    )
    return [row for row in rows if _module_parts(row.path)[-len(parts) :] == parts]


def _near(snapshot: Snapshot, text: str) -> list[Symbol]:
    wanted = ".".join(_parts(text.rpartition("::")[2])[-2:]).lower()
    query = """SELECT * EXCLUDE (likeness) FROM (
                 SELECT *, greatest(jaro_winkler_similarity(lower(name), $1),
                                    jaro_winkler_similarity(lower(qualified_name), $1),
                                    0.9 * jaro_winkler_similarity(lower(name), $2)) AS likeness FROM symbols)
               WHERE likeness > 0.8 ORDER BY likeness DESC, roles & $4, path, line LIMIT $3"""
    last = wanted.rpartition("/" if "/" in wanted else ".")[2]
    return [
        as_symbol(row) for row in snapshot.database.select(SymbolRow, query, wanted, last, _SUGGESTIONS, Role.TEST_CODE)
    ]


def completions(folder: Path, typed: str) -> list[str]:
    """Qualified names that start with what was typed, from the index as it stands. Empty if there is none."""
    store = Store(Storage(Repository(folder)).index_folder)
    query = """SELECT DISTINCT qualified_name FROM symbols
               WHERE starts_with(qualified_name, ?) AND roles & ? = 0 ORDER BY 1 LIMIT 200"""
    with contextlib.suppress(StoreError, OSError), store.reader() as database:
        return (
            [name for (name,) in database.rows(query, typed, Role.TEST_CODE) if name.isprintable()]
            if store.path.exists()
            else []
        )
    return []
