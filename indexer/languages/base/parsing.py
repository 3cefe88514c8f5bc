"""From code to its syntax tree, with the ways around what a grammar cannot read."""

import time
from collections.abc import Callable
from typing import NamedTuple

from msgspec import Struct
from tree_sitter import Language as Grammar
from tree_sitter import Node, Parser, Range

from ...text import Unreadable

SLOWEST_PARSE = 10  # seconds
_SURELY_QUICK = 30_000  # bytes
_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))

Rewrite = Callable[[bytes], bytes]
"""Leaves every byte that it keeps in its place, so that positions in the tree are those of the file."""


class SyntaxTree(NamedTuple):
    root: Node
    written: bytes
    respelled: bytes  # what was parsed, with every byte at its written place


def is_extra(node: Node) -> bool:
    return node.is_extra and not node.is_error


class Parsing(Struct, frozen=True):
    grammar: Grammar
    # Matches the start of a line at which parsing can resume after a syntax error.
    declaration_start: bytes | None = None
    strip_data: Rewrite = bytes  # blanks what has no bearing on the code, such as the outputs in a notebook
    mask: Rewrite = bytes  # blanks what matters but would confuse the grammar, such as markup or macros
    respell: Rewrite = bytes  # tried after a syntax error: replaces valid syntax that the grammar does not know
    is_comment: Callable[[Node], bool] = is_extra

    @property
    def has_types(self) -> bool:
        return self.grammar.field_id_for_name("type") is not None

    def carve(self, code: bytes) -> bytes:
        """The part of a file that the grammar is shown."""
        return self.mask(self.strip_data(code))

    def parse(self, code: bytes) -> Node:
        """The tree of a whole file."""
        return self.parse_carved(self.carve(code), new_deadline())

    def syntax_tree(self, code: bytes) -> SyntaxTree:
        """Code that the grammar fails on is parsed again, in the spelling that the grammar knows."""
        root = self.parse(code)
        respelled = self.respell(code) if root.has_error else code
        return SyntaxTree(root if respelled == code else self.parse(respelled), code, respelled)

    def parse_carved(self, code: bytes, deadline: float, only: Range | None = None) -> Node:
        parser = Parser(self.grammar, included_ranges=[only] if only else None)
        if len(code) < _SURELY_QUICK:
            return parser.parse(code).root_node
        view = memoryview(code)
        try:
            # Only a parser that reads through a callback can be stopped.
            tree = parser.parse(
                lambda at, _: view[at : at + 65536], progress_callback=lambda *_: time.monotonic() > deadline
            )
        except ValueError:
            raise Unreadable(f"it takes more than {SLOWEST_PARSE} s to parse") from None
        return tree.root_node


def new_deadline() -> float:
    return time.monotonic() + SLOWEST_PARSE


def blanked(code: bytes) -> bytes:
    """The same lines, of the same lengths, with nothing in them."""
    return code.translate(_BLANKS)
