"""Where the block that starts on a line ends: a node of the syntax tree, or a section of Markdown."""

import re
from functools import cached_property

from tree_sitter import Node

from ...indexer.sources.extraction import parsing_of
from ...indexer.sources.kinds import is_source
from ...indexer.text import Unreadable
from .indentation import indent_of
from .matcher import Matcher

_SEQUENCES = ("block", "statement_list")  # without a brace, these start where their first statement does
_MARKDOWN = (".md", ".mdx", ".markdown")


class Blocks:
    def __init__(self, file: Matcher) -> None:
        self._file = file

    def end(self, start: int) -> int | None:
        """The index of the line after it."""
        if self._file.path.endswith(_MARKDOWN):
            return self._sections.get(start)
        if self._root is None or not (line := self._file.lines[start]).strip():
            return None
        point = (start, len(indent_of(line)))
        node, found = self._root.descendant_for_point_range(point, (start, point[1] + 1)), None
        self._file.effort.spend(lines=50 + self._root.child_count // 20)
        while node and node.start_point == point and (parent := node.parent):
            self._file.effort.spend(lines=50)
            if node.type in _SEQUENCES and found:
                break
            node, found = parent, node if node.is_named else found
        if found is None or found.has_error:
            return None
        row, column = found.end_point
        return min(row + bool(column), len(self._file.lines))

    @cached_property
    def _root(self) -> Node | None:
        if not is_source(self._file.path):
            return None
        code = self._file.document.text.encode(errors="replace")
        self._file.effort.spend(lines=len(code) // 4)
        try:
            return parsing_of(self._file.path).parse(code)
        except Unreadable:
            return None

    @cached_property
    def _sections(self) -> dict[int, int]:
        ends: dict[int, int] = {}
        unclosed: list[tuple[int, int]] = []
        is_code = False
        for at, line in enumerate(self._file.lines):
            is_code ^= line.lstrip().startswith(("```", "~~~"))
            if not is_code and (heading := re.match("#{1,6} ", line)):
                while unclosed and unclosed[-1][0] >= heading.end():
                    ends[unclosed.pop()[1]] = at
                unclosed.append((heading.end(), at))
        return ends | {at: len(self._file.lines) for _, at in unclosed}
