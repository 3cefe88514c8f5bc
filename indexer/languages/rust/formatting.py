"""Format strings, which name variables and have values formatted."""

import re
from collections.abc import Sequence

from tree_sitter import Node

_SEPARATORS = (",", ";", "=>")
# The well-known macros that take a format string, by how many arguments come before it.
_FORMATTERS = (
    "format format_args print println eprint eprintln panic unreachable todo unimplemented"
    " anyhow bail eyre format_err miette formatdoc printdoc eprintdoc",
    "write writeln assert debug_assert ensure writedoc",
    "assert_eq assert_ne debug_assert_eq debug_assert_ne",
)
_POSITIONS = {name: position for position, names in enumerate(_FORMATTERS) for name in names.split()}
_LOGGERS = ("trace", "debug", "info", "warn", "error", "log", "event")  # a target, a level or fields may come first
_PLACEHOLDER = re.compile(rb"\\u\{|\{\{|\{([\w\x80-\xff]*)\s*(?::([^{}]*))?\}")
_COUNT = re.compile(rb"([A-Za-z_\x80-\xff][\w\x80-\xff]*)\$")


def format_string(macro: str, tree: Node) -> tuple[int, Node] | None:
    """Its position among a macro's arguments, and its literal."""
    if macro in _LOGGERS:
        alone = ((at, piece[0]) for at, piece in enumerate(split(tree.children[1:-1])) if len(piece) == 1)
        return next(((at, token) for at, token in alone if token.type.endswith("string_literal")), None)
    if (position := _POSITIONS.get(macro)) is None:
        return None
    tokens = next(iter(split(tree.children[1:-1])[position:]), [])
    return (position, tokens[0]) if tokens and tokens[0].type.endswith("string_literal") else None


def placeholders(code: bytes, literal: Node) -> list[re.Match[bytes]]:
    """The first group of each is its name or its argument's number, and empty if it takes the next argument."""
    return [each for each in _PLACEHOLDER.finditer(code, literal.start_byte, literal.end_byte) if each[1] is not None]


def counts(placeholder: re.Match[bytes]) -> list[re.Match[bytes]]:
    """The names of its width and its precision, each as the first group: `{:>WIDTH$.DIGITS$}`."""
    return list(_COUNT.finditer(placeholder.string, *placeholder.span(2))) if placeholder[2] else []


def split(tokens: Sequence[Node]) -> list[list[Node]]:
    """The arguments of a macro."""
    pieces: list[list[Node]] = [[]]
    for token in tokens:
        if token.type in _SEPARATORS:
            pieces.append([])
        elif not token.is_extra:
            pieces[-1].append(token)
    return [piece for piece in pieces if piece]
