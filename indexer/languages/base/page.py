"""A template while it is read: its text, where things stand in it, and the variables that it binds."""

import re
from bisect import bisect_right

from ...facts import Mention, Point
from ...facts.builder import FactsBuilder
from ...facts.expressions import UNKNOWN, Expr


class Page:
    def __init__(self, builder: FactsBuilder, text: str, start: Point | None = None) -> None:
        """`start` is where the text stands, if it is a string in a file of code."""
        self.builder, self.text = builder, text
        self.variables: dict[str, Expr] = {}
        self._start = start or Point(0, 0)
        self._lines = [0, *(match.end() for match in re.finditer("\n", text))]
        self._is_ascii = text.isascii()
        if start is None:
            builder.module.last_row = text.count("\n", 0, -1)

    def point(self, offset: int) -> Point:
        """For an offset in characters."""
        row = bisect_right(self._lines, offset) - 1
        first = self._lines[row]
        column = offset - first if self._is_ascii else len(self.text[first:offset].encode(errors="replace"))
        return Point(self._start.row + row, column + (0 if row else self._start.column))

    def use(self, member: Expr, offset: int, receiver: str, call: Expr = UNKNOWN) -> None:
        """Without a call, it may still be a method: most engines call one by themselves."""
        self.builder.refer(Mention.CALL if call else Mention.STRING, member, self.point(offset), call, receiver)

    def fail(self, offset: int, reason: str) -> None:
        """The first fault is the one that is told."""
        self.builder.facts.problem = self.builder.facts.problem or f"{reason}, at line {self.point(offset).row + 1}"
