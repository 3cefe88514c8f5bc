"""A file as the editor has it, beside the saved one that the index describes."""

import re
from functools import cached_property
from pathlib import Path

from lsprotocol import types
from pygls.workspace import PositionCodec

from ...indexer.alignment import gaps, kept_lines
from ...indexer.text import BOM, Unreadable, encoding_of, line_of, plain, source_text

_WORD = re.compile(r"[#$\w]+")


class Buffer:
    """Lines and columns start at 1 and count characters, as in answers. Positions are the protocol's."""

    def __init__(self, file: Path, unsaved: str | None, codec: PositionCodec) -> None:
        self.file = file
        self._codec = codec
        try:
            self.saved_bytes: bytes | None = file.read_bytes() if file.is_file() else None
            saved = source_text(file.name, self.saved_bytes or b"")
        except (OSError, Unreadable):
            self.saved_bytes, saved = None, ""
        self._mark = BOM if unsaved and unsaved.startswith(BOM) else ""  # most editors leave it out
        self._saved = saved.split("\n")
        self._lines = self._saved if unsaved is None else plain(unsaved.removeprefix(BOM)).split("\n")

    def as_bytes(self) -> bytes:
        """As it would be saved."""
        if self._lines == self._saved and self.saved_bytes is not None:
            return self.saved_bytes
        text = "\n".join(self._lines)
        try:
            return text.encode(encoding_of(text.encode(errors="replace"), self.file.name), "replace")
        except Unreadable:
            return text.encode(errors="replace")

    @cached_property
    def _moved(self) -> dict[int, int]:
        """The number now of each saved line that is still there, even if it was edited."""
        pairs = kept_lines(self._saved, self._lines)
        for each in list(gaps(pairs, (0, 0), (len(self._saved), len(self._lines)))):
            pairs += zip(range(each.start, each.end), range(each.new_start, each.new_end), strict=False)
        return {saved + 1: now + 1 for saved, now in pairs}

    def line_now(self, saved: int) -> int | None:
        return self._moved.get(saved)

    def saved_place(self, position: types.Position) -> tuple[int, int] | None:
        """Where the word at a position starts in the saved file, unless it is new."""
        text, column = line_of(self._lines, position.line + 1), self._column(position)
        word = next((each for each in _WORD.finditer(text) if each.start() < column <= each.end() + 1), None)
        line = next((saved for saved, now in self._moved.items() if now == position.line + 1), None)
        if word is None or line is None:
            return None
        starts = _starts(self._saved[line - 1], word[0])
        return (line, min(starts, key=lambda start: abs(start - word.start())) + 1) if starts else None

    def range_of(self, line: int, name: str, column: int = 1) -> types.Range:
        """Of the name, as near to the column as it stands. Where it is spelled otherwise, of the line's code."""
        text = line_of(self._lines, line)
        if starts := _starts(text, name):
            start = min(starts, key=lambda each: abs(each + 1 - column))
            return types.Range(self._position(line, start), self._position(line, start + len(name)))
        indent = len(text) - len(text.lstrip())
        return types.Range(self._position(line, indent), self._position(line, max(indent, len(text.rstrip()))))

    def _position(self, line: int, offset: int) -> types.Position:
        mark = self._mark if line == 1 else ""
        return types.Position(line - 1, self._codec.client_num_units(mark + line_of(self._lines, line)[:offset]))

    def _column(self, position: types.Position) -> int:
        mark = self._mark if position.line == 0 else ""
        text = mark + line_of(self._lines, position.line + 1)
        found = self._codec.position_from_client_units([text], types.Position(0, position.character))
        return found.character - len(mark) + 1


def _starts(text: str, name: str) -> list[int]:
    return [each.start() for each in re.finditer(rf"(?<![\w$]){re.escape(name)}(?![\w$])", text)] if name else []
