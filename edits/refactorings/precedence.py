"""Adds the parentheses that keep a capture or a replacement in one piece: `$X * 2` with `1 + 2` is `(1 + 2) * 2`.

No table of operators is needed. The result is parsed, and a piece that is not one node there has been torn apart.
"""

import functools
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from tree_sitter import Language as Grammar
from tree_sitter import Node, Parser

from ..document import Splice
from .patterns import AS_CODE

# Marks around the pieces in a splice's text. No document holds them.
CAPTURE, REPLACEMENT, END = "\ud801", "\ud802", "\ud803"
_MARK = re.compile(f"([{CAPTURE}{REPLACEMENT}{END}])")
_UNDECODED = re.compile("[\udc80-\udcff]")
_STATEMENTS = ("statement", "block", "declaration", "definition", "item", "body", "clause")
_PARENTHESIZED = ("parenthesized_expression", "parenthesized_type", "tuple", "token_tree")
_LISTS = ("tuple", "sequence_expression", "comma_expression")
_LOOSE = ("type_cast_expression", "as_expression", "cast_expression", "await_expression")
# Grammars rank these otherwise than their languages do, or accept a mix that the language forbids: `a || b ?? c`.
_MISREAD = frozenset({"&", "^", "??", "**"})


class _MarkedSpan(NamedTuple):
    first: int  # the number of the mark that opens it
    last: int
    is_capture: bool


def marked(mark: str, text: str, kind: str) -> str:
    """`kind` is that of the node which was captured or replaced. A statement needs no parentheses."""
    return text if kind.endswith(_STATEMENTS) or not text else f"{mark}{text}{END}"


def parenthesized(grammar: Grammar, text: str, splices: Sequence[Splice]) -> list[Splice]:
    """The splices of `text`, which are in order, without their marks."""
    draft = _MarkedText(grammar, text, splices)
    wrapped: set[_MarkedSpan] = set()
    unsettled = set(draft.pieces)
    while torn := _innermost(draft.torn(unsettled, wrapped)):
        unsettled.difference_update(torn)
        wrapped.update(draft.taking_parentheses(torn, wrapped))
    return draft.splices(wrapped)


def _innermost(pieces: list[_MarkedSpan]) -> list[_MarkedSpan]:
    """Their parentheses may be all that the pieces around them need."""
    pieces = sorted(pieces)
    return [
        each for each, after in zip(pieces, [*pieces[1:], None], strict=False) if not after or after.first > each.last
    ]


class _MarkedText:
    def __init__(self, grammar: Grammar, text: str, splices: Sequence[Splice]) -> None:
        self._grammar, self._splices = grammar, splices
        parts, done = [], 0
        for each in splices:
            parts += [text[done : each.start], each.text]
            done = each.end
        split = _MARK.split("".join([*parts, text[done:]]))
        self._between = [_UNDECODED.sub("\ufffd", each).encode() for each in split[::2]]
        self.pieces: list[_MarkedSpan] = []
        opened = []
        for number, mark in enumerate(split[1::2]):
            if mark == END:
                first, is_capture = opened.pop()
                self.pieces.append(_MarkedSpan(first, number, is_capture))
            else:
                opened.append((number, mark == CAPTURE))

    def torn(self, pieces: Collection[_MarkedSpan], wrapped: Collection[_MarkedSpan]) -> list[_MarkedSpan]:
        code, offsets = self._code(wrapped)
        root = Parser(self._grammar).parse(code).root_node
        return [each for each in pieces if self._is_torn(root, code, offsets[each.first], offsets[each.last], each)]

    def taking_parentheses(
        self, pieces: Collection[_MarkedSpan], wrapped: Collection[_MarkedSpan]
    ) -> list[_MarkedSpan]:
        """Elsewhere they would be no grouping, as in a string or in the name `get_$X`."""
        code, offsets = self._code({*wrapped, *pieces})
        root = Parser(self._grammar).parse(code).root_node
        nodes = {each: _node_at(root, offsets[each.first], offsets[each.last] + 1) for each in pieces}
        return [each for each, node in nodes.items() if node and node.type in _PARENTHESIZED]

    def splices(self, wrapped: Collection[_MarkedSpan]) -> list[Splice]:
        signs = iter(self._signs(wrapped))
        return [each._replace(text=_MARK.sub(lambda _: next(signs), each.text)) for each in self._splices]

    def _signs(self, wrapped: Collection[_MarkedSpan]) -> list[str]:
        """What each mark is written as."""
        signs = [""] * (len(self._between) - 1)
        for each in wrapped:
            signs[each.first], signs[each.last] = "(", ")"
        return signs

    def _code(self, wrapped: Collection[_MarkedSpan]) -> tuple[bytes, list[int]]:
        """With the offset of each mark."""
        code, offsets = bytearray(self._between[0]), []
        for sign, following in zip(self._signs(wrapped), self._between[1:], strict=True):
            offsets.append(len(code))
            code += sign.encode() + following
        return bytes(code), offsets

    def _is_torn(self, root: Node, code: bytes, start: int, end: int, piece: _MarkedSpan) -> bool:
        node = _node_at(root, start, end)
        if node and not node.is_error:
            return _is_misread(node) and bool(_kind_alone(self._grammar, code[start:end]))
        if not (kind := _kind_alone(self._grammar, code[start:end])):
            return False
        before, after = code[max(start - 200, 0) : start].rstrip(), code[end : end + 200].lstrip()
        if before.endswith((b"(", b"[", b",")) and after.startswith((b")", b"]", b",")):
            return piece.is_capture and kind in _LISTS  # a replacement such as `$A, $B` is meant as two items
        return True


def _node_at(root: Node, start: int, end: int) -> Node | None:
    node = root.named_descendant_for_byte_range(start, end)
    return node if node and node.byte_range == (start, end) else None


def _is_misread(node: Node) -> bool:
    """A grammar reads more than its language allows, so some pieces only seem whole."""
    parent, before, after = node.parent, node.prev_sibling, node.next_sibling
    if parent is None:
        return False
    if node.type in ("object", "statement_block"):  # `() => {a: 1}` has a block
        return parent.type == "expression_statement" or (before is not None and before.type == "=>")
    if node.type in _LOOSE:  # `a as i8.abs()`, `a as i8 < b`
        return after is not None and after.type in (".", "?", "[", "<", "<<", "**")
    operators = {sign.type for each in (node, parent) if (sign := each.child_by_field_name("operator"))}
    is_mix = node.type.startswith(("binary_", "unary_")) and parent.type.startswith("binary_") and len(operators) == 2
    return is_mix and bool(operators & _MISREAD)


@functools.lru_cache(maxsize=1000)
def _kind_alone(grammar: Grammar, code: bytes) -> str:
    """The kind of expression or type that it is in parentheses. Empty if it is neither."""
    for before, after in (*AS_CODE, ("type x = ", ";")):
        root = Parser(grammar).parse(b"%s(%s)%s\n" % (before.encode(), code, after.encode())).root_node
        node = _node_at(root, len(before), len(before) + len(code) + 2)
        if node and node.type in _PARENTHESIZED and not root.has_error:
            return node.type if node.type in _LISTS else node.named_children[0].type
    return ""
