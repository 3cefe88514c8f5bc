"""A file as text, in such a way that a change to the text keeps every other byte."""

from __future__ import annotations

import bisect
import codecs
import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from ..indexer.sources.text import Unreadable, encoding_of
from .errors import EditRefused

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",  # before that of UTF-16, which it starts with
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_LONGEST_LINE = 200
_UNDECODED = re.compile("[\udc80-\udcff]")
_BEYOND_ASCII = re.compile("[^\0-\x7f\udc80-\udcff]")
_LINE_END = re.compile(r"\r\n?|\n")


class Splice(NamedTuple):
    """Puts `text` in the place of `Document.text[start:end]`."""

    start: int
    end: int
    text: str


def as_quoted(line: str) -> str:
    """A line as an answer quotes it."""
    return line.strip()[:_LONGEST_LINE].encode(errors="replace").decode()


class Document:
    """`text` has plain line ends and no byte order mark. A byte that its encoding lacks is a lone surrogate there.

    `raw` is the same with the line ends of the file.
    """

    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self.data = data
        self._mark = next((mark for mark in _MARKS if data.startswith(mark)), b"")
        try:
            self._encoding = _MARKS.get(self._mark) or encoding_of(path, data)
            self.raw = data[len(self._mark) :].decode(self._encoding, "surrogateescape")
        except (Unreadable, ValueError) as error:
            raise EditRefused(f"{path} cannot be edited as text: {error}") from None
        self.text = _LINE_END.sub("\n", self.raw) if "\r" in self.raw else self.raw

    @cached_property
    def starts(self) -> list[int]:
        """The offset of each line."""
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def line_at(self, offset: int) -> int:
        return bisect.bisect_right(self.starts, offset)

    def line(self, number: int) -> str:
        start = self.starts[number - 1]
        return self.text[start : self.starts[number] - 1] if number < len(self.starts) else self.text[start:]

    def shown(self, number: int) -> str:
        return as_quoted(self.line(number))

    def spliced(self, splices: Iterable[Splice]) -> bytes:
        """The file's new bytes. Splices must not overlap; insertions at one place keep their order."""
        if self._encoded(self.raw) != self.data:
            raise EditRefused(f"{self.path} cannot be written back as {self._encoding} without changing other bytes")
        pieces, done = [], 0
        for start, end, text in sorted(splices, key=lambda each: each[:2]):
            start, end = self._in_raw(start), self._in_raw(end)
            if start < done:
                raise EditRefused(f"two parts of the edit change the same text of {self.path}")
            pieces += [self.raw[done:start], _LINE_END.sub(self._line_end_at(start), text)]
            done = end
        result = "".join([*pieces, self.raw[done:]])
        self._check_one_encoding(result)
        return self._encoded(result)

    def _check_one_encoding(self, result: str) -> None:
        """UTF-8 is what a file is taken for when it says nothing, so with other bytes its encoding is not known."""
        if self._encoding != "utf-8" or result.isascii() or self.data.isascii():
            return
        if not _UNDECODED.search(self.raw):
            if _UNDECODED.search(result):
                raise EditRefused(f"{self.path} is UTF-8, and the new text is not")
        elif not self._mark and (new := {*_BEYOND_ASCII.findall(result)} - {*self.raw}):
            raise EditRefused(
                f"{self.path} is not UTF-8 and does not name its encoding, so it cannot be known to hold "
                f"{min(new)!a}; write that as an escape, or convert the file"
            )

    def _encoded(self, raw: str) -> bytes:
        try:
            return self._mark + raw.encode(self._encoding, "surrogateescape")
        except UnicodeEncodeError as error:
            raise EditRefused(f"{self.path} is {self._encoding}, which has no {raw[error.start]!a}") from None

    @cached_property
    def _doubled(self) -> list[int]:
        """The offsets in `text` of the line ends that are two characters in the file."""
        return [match.start() - count for count, match in enumerate(re.finditer("\r\n", self.raw))]

    def _in_raw(self, offset: int) -> int:
        return offset + bisect.bisect_left(self._doubled, offset)

    def _line_end_at(self, offset: int) -> str:
        """New lines end like the line that they are put in, since a file may mix its line ends."""
        match = _LINE_END.search(self.raw, offset)
        return match[0] if match else self._usual_line_end

    @cached_property
    def _usual_line_end(self) -> str:
        return next((end for end, _ in Counter(_LINE_END.findall(self.raw)).most_common(1)), "\n")
