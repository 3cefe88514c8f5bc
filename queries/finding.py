"""Symbols by a part of their name, or by the words of a task: for `impact find`, and for the shell's completion."""

import contextlib
import unicodedata
from pathlib import Path

from ..graph.errors import StoreError
from ..graph.model import Kind, SymbolRow
from ..graph.store import Store
from ..indexer.checkout.repository import Repository
from ..indexer.checkout.storage import Storage
from ..indexer.text import encodable
from .answers import Symbol
from .lookup import ordinary_first
from .snapshot import Snapshot, as_symbol

_COMPLETIONS = 200
_LONGEST_NAME = 1000
_FROM_ONE_FILE = 3


def find(snapshot: Snapshot, text: str, limit: int) -> list[Symbol]:
    """Symbols whose qualified name holds the text, or matches it if it has `*` or `?`. Closest first.

    For a phrase, those that a search finds follow.
    """
    wanted = unicodedata.normalize("NFKC", encodable(text)).lower()
    rows = snapshot.graph.symbols.matching(wanted).rows() if len(wanted) <= _LONGEST_NAME else []
    rows.sort(
        key=lambda row: (row.name.lower() != wanted, not row.name.lower().startswith(wanted), *ordinary_first(row))
    )
    if len(wanted.split()) > 1 or not (rows or wanted.isascii()):
        rows += _by_words(snapshot, text)
    return [as_symbol(row) for row in list(dict.fromkeys(rows))[:limit]]


def _by_words(snapshot: Snapshot, task: str) -> list[SymbolRow]:
    """The second symbol of a likely file may come before the first of an unlikely one."""
    from .search.ranking import search

    scored = [
        (hit.confidence * (each.score / hit.passages[0].score if place else 1) / 4**place, each.symbol)
        for hit in search(snapshot, task)
        for place, each in enumerate(hit.passages[:_FROM_ONE_FILE])
        if not place or (each.score and each.symbol.kind != Kind.MODULE)
    ]
    return [row for _, row in sorted(scored, key=lambda each: -each[0])]


def completions(folder: Path, typed: str) -> list[str]:
    """Qualified names that start with what was typed, from the index as it stands. Empty if there is none."""
    store = Store(Storage(Repository(folder)).index_folder)
    with contextlib.suppress(StoreError, OSError), store.reader() as graph:
        if store.path.exists():
            names = graph.symbols.starting(typed).outside_tests().first_qualified_names(_COMPLETIONS)
            return [name for name in names if name.isprintable()]
    return []
