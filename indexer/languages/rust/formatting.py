"""Format strings, which name variables and have values formatted."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tree_sitter import Node

_SEPARATORS = (",", ";", "=>")
# The well-known macros that take a format string, by how many arguments come before it.
_FORMATTERS = (
    "format format_args print println eprint eprintln panic unreachable todo unimplemented"
    " anyhow bail trace debug info warn error",
    "write writeln assert debug_assert ensure",
    "assert_eq assert_ne debug_assert_eq debug_assert_ne",
)
_POSITIONS = {name: position for position, names in enumerate(_FORMATTERS) for name in names.split()}
_PLACEHOLDER = re.compile(rb"\\u\{|\{\{|\{(?!\d)(\w*)(?::[^{}]*)?\}")


def format_string(macro: str, tree: Node) -> tuple[int, Node] | None:
    """Its position among a macro's arguments, and its literal."""
    if (position := _POSITIONS.get(macro)) is None:
        return None
    tokens = next(iter(split(tree.children[1:-1])[position:]), [])
    return (position, tokens[0]) if tokens and tokens[0].type.endswith("string_literal") else None


def placeholders(code: bytes, literal: Node) -> list[re.Match[bytes]]:
    """The first group of each is its name, which is empty if it takes the next argument."""
    return [each for each in _PLACEHOLDER.finditer(code, literal.start_byte, literal.end_byte) if each[1] is not None]


def split(tokens: Sequence[Node]) -> list[list[Node]]:
    """The arguments of a macro."""
    pieces: list[list[Node]] = [[]]
    for token in tokens:
        if token.type in _SEPARATORS:
            pieces.append([])
        elif not token.is_extra:
            pieces[-1].append(token)
    return [piece for piece in pieces if piece]
