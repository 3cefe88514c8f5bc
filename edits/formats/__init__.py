"""The edit formats that agents write: a small parser for each, and one matcher behind them."""

import re

from ...indexer.text import BOM
from ..errors import EditRefused
from ..workspace import LARGEST_EDIT, Workspace
from . import abbreviated, codex, hashline, replace, search_replace, unified
from .steps import carry_out

_PARSERS = {
    "unified": unified.parse,
    "codex": codex.parse,
    "replace": replace.parse,
    "search-replace": search_replace.parse,
    "hashline": hashline.parse,
    "abbreviated": abbreviated.parse,
}
FORMATS = tuple(_PARSERS)
MOST_LINES = 1_000_000

_JSON = re.compile(r'\s*+(?:```\w*+\s++)?(?:\[\s*+)?\{\s*+"')
_ENVELOPES = {
    "unified": r"diff --git |--- .*+\n\+\+\+ |@@ ",
    "codex": r"[ \t]*+\*\*\* (?:Add|Delete|Update) File: ",
    "search-replace": rf"[ \t]*+{search_replace.OPENING}[ \t\r]*+$",
    "hashline": rf"{hashline.HEADER}[ \t\r]*+$",
}


def read_edit(workspace: Workspace, text: str, edit_format: str | None = None, path: str | None = None) -> None:
    """Makes the edit in `workspace`. `path` names the file where the edit does not."""
    if edit_format is not None and edit_format not in _PARSERS:
        raise ValueError(f"the format of an edit is one of {', '.join(FORMATS)}")
    if len(text) > LARGEST_EDIT or max(text.count("\n"), text.count("\r")) > MOST_LINES:
        raise EditRefused(f"the edit is larger than {LARGEST_EDIT // 1_000_000} MB or {MOST_LINES:,} lines")
    text = text.removeprefix(BOM)
    if not text.strip():
        raise EditRefused("the edit is empty")
    edit_format = edit_format or _recognised(text)
    edit = _PARSERS[edit_format](text, path)
    if not edit.steps and not edit.warnings:
        raise EditRefused(f"there is no edit in the format {edit_format} in the text")
    carry_out(workspace, edit)


def _recognised(text: str) -> str:
    """By the envelope that opens first, since an edit may be to a file that quotes another."""
    if _JSON.match(text):
        return "replace"
    found = {match.start(): name for name, mark in _ENVELOPES.items() if (match := re.search(f"(?m)^(?:{mark})", text))}
    if found:
        return found[min(found)]
    if any(map(abbreviated.is_marker, text.split("\n"))):
        return "abbreviated"
    raise EditRefused(f"the format of the edit is not recognised; --edit-format takes {', '.join(FORMATS)}")
