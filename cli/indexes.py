"""Opens the index for a command. A watcher has one ready, which knows the repository and its files."""

import os
from pathlib import Path

from .. import Index
from .terminal import Bars

_ready: dict[tuple[object, ...], Index] = {}


def open_index(
    folder: Path, lsp: bool | None = None, others: tuple[Path, ...] = (), *, is_quiet: bool = False, keep: bool = False
) -> Index:
    key = folder.resolve(), lsp, os.environ.get("IMPACT_LSP"), is_quiet, others
    index = _ready.get(key) or Index(folder, lsp=lsp, progress=None if is_quiet else Bars(), others=others)
    return _ready.setdefault(key, index) if keep else index
