"""Opens the index for a command. A watcher has one ready, which knows the repository and its files."""

import os
from pathlib import Path

from .. import Index
from .terminal import Bars

_ready: dict[tuple[object, ...], Index] = {}


def open_index(folder: Path, lsp: bool | None = None, *, is_quiet: bool = False, keep: bool = False) -> Index:
    key = folder.resolve(), lsp, os.environ.get("IMPACT_LSP"), is_quiet
    index = _ready.get(key) or Index(folder, lsp=lsp, progress=None if is_quiet else Bars())
    return _ready.setdefault(key, index) if keep else index
