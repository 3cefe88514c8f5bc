"""The code of each symbol, in a form that formatting and comments do not change."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from tree_sitter import Node

from ..extraction import lowering_for, parse
from ..facts import MODULE, FileFacts, Place, Trait

_PUNCTUATION = frozenset({",", ";", "(", ")", '"', "'", "`", "\n"})
_ESCAPED_QUOTE = re.compile(rb"""\\(['"])""")
_STRINGS = ("string", "string_content", "interpreted_string_literal")

Span = tuple[int, int]


class Tokens:
    """A symbol's own code is its span, less the spans of the symbols within it."""

    def __init__(self, path: str, text: str, facts: FileFacts) -> None:
        self._lowering = lowering_for(path)
        self._code = text.encode(errors="replace")
        self._root = parse(self._lowering, self._code)
        if self._root.has_error:
            self._root = parse(self._lowering, self._lowering.respell(self._code))
        self._unparsed = self._lowering.set_aside(self._code)
        self._starts = [0, *(match.end() for match in re.finditer(b"\n", self._code)), len(self._code)]
        named = (
            name for name in facts.places if name != MODULE and not facts.definitions[name].traits & Trait.ASSIGNED
        )
        self._spans = {MODULE: (0, len(self._code)), **{name: self._span(facts.places[name]) for name in named}}
        self._inner: dict[str, list[Span]] = defaultdict(list)
        around = [MODULE]
        for name in sorted(
            self._spans.keys() - {MODULE}, key=lambda each: (self._spans[each][0], -self._spans[each][1], each)
        ):
            span = self._spans[name]
            while len(around) > 1 and (self._spans[around[-1]][1] < span[1] or self._spans[around[-1]] == span):
                around.pop()
            self._inner[around[-1]].append(span)
            around.append(name)

    def _span(self, place: Place) -> Span:
        first, last, at = place.first_line - 1, place.last_line - 1, (place.line - 1, place.byte)
        name = self._root.named_descendant_for_point_range(at, at)
        node = name and name.parent
        while node is not None and (node.start_point[0] > first or node.end_point[0] < last):
            node = node.parent
        if node is not None and node.parent is not None and (node.start_point[0], node.end_point[0]) == (first, last):
            return node.start_byte, node.end_byte
        # Overloads, and a getter with its setter, are several nodes.
        return self._starts[min(first, len(self._starts) - 1)], self._starts[min(last + 1, len(self._starts) - 1)]

    def raw(self, name: str) -> bytes:
        """Quick to compare: where it is the same, so are the tokens."""
        start, end = self._spans.get(name, (0, 0))
        pieces = []
        for inner_start, inner_end in self._inner.get(name, ()):
            pieces.append(self._code[start:inner_start])
            start = max(start, inner_end)
        return b"".join([*pieces, self._code[start:end]])

    def own(self, name: str) -> list[bytes]:
        """Without imports, which matter only where they are used."""
        return list(self._walk(self._spans.get(name, (0, 0)), self._inner.get(name, [])))

    def whole(self, name: str) -> list[bytes]:
        return list(self._walk(self._spans.get(name, (0, 0)), []))

    def _walk(self, span: Span, left_out: list[Span]) -> Iterator[bytes]:
        lowering, (start, end) = self._lowering, span
        for at, stretch in self._unparsed:
            if start <= at < end and not any(first <= at < last for first, last in left_out):
                yield b"".join(stretch.split())
        # Each entry is a node, or the mark that closes one. A node that turns out empty leaves no mark.
        todo: list[Node | None] = [self._root]
        opened: list[bytes] = []
        while todo:
            node = todo.pop()
            if node is None:
                if opened:
                    opened.pop()
                else:
                    yield b")"
                continue
            first, last = node.byte_range
            if last <= start or first >= end or any(a <= first and last <= b for a, b in left_out):
                continue
            kind = node.type
            if lowering.is_comment(node) or kind in lowering.imports or kind in _PUNCTUATION:
                continue
            label = lowering.spellings.get(kind, kind)
            is_text = kind in _STRINGS and not any(child.type == "interpolation" for child in node.children)
            if node.child_count and not is_text:
                if label and start <= first and last <= end and (first, last) != span:
                    opened.append(label.encode())
                    todo.append(None)
                todo += [child for child in reversed(node.children) if label or child.is_named]
            elif label and last > first:
                yield from opened
                opened.clear()
                written = self._code[first:last]
                yield _ESCAPED_QUOTE.sub(rb"\1", written).replace(b"'", b'"') if is_text else b" ".join(written.split())
