"""Symbols by a part of their name: for `impact find`, and for the shell's completion."""

import contextlib
import unicodedata
from pathlib import Path

from ..graph.errors import StoreError
from ..graph.store import Store
from ..indexer.checkout.repository import Repository
from ..indexer.checkout.storage import Storage
from ..indexer.text import encodable
from .answers import Symbol
from .lookup import ordinary_first
from .snapshot import Snapshot, as_symbol

_COMPLETIONS = 200


def find(snapshot: Snapshot, text: str, limit: int) -> list[Symbol]:
    """Symbols whose qualified name holds the text, or matches it if it has `*` or `?`. Closest first."""
    wanted = unicodedata.normalize("NFKC", encodable(text)).lower()
    rows = snapshot.graph.symbols.matching(wanted).rows()
    rows.sort(
        key=lambda row: (row.name.lower() != wanted, not row.name.lower().startswith(wanted), *ordinary_first(row))
    )
    return [as_symbol(row) for row in rows[:limit]]


def completions(folder: Path, typed: str) -> list[str]:
    """Qualified names that start with what was typed, from the index as it stands. Empty if there is none."""
    store = Store(Storage(Repository(folder)).index_folder)
    with contextlib.suppress(StoreError, OSError), store.reader() as graph:
        if store.path.exists():
            names = graph.symbols.starting(typed).outside_tests().first_qualified_names(_COMPLETIONS)
            return [name for name in names if name.isprintable()]
    return []
