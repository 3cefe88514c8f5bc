"""Splits SQL into statements, and parses one in whichever dialect can read it."""

from __future__ import annotations

import functools
import logging
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...facts.expressions import HOLE

if TYPE_CHECKING:
    from sqlglot import exp

_DIALECTS = ("postgres", "mysql", "sqlite", "tsql", "oracle")
_LONGEST_STATEMENT = 100_000
_PIECE = re.compile(
    r"""(?xs) (?P<comment> --[^\n]* | /\*.*?(?:\*/|\Z) | (?m:^[\\\#][^\n]*) )
    | '(?:[^'\\]|\\[^']|\\'(?![\s,;)])|\\)*+' | "[^"\n]*" | `[^`\n]*` | \$(?P<tag>[A-Za-z_]*)\$.*?\$(?P=tag)\$
    | (?P<end> ; | (?mi:^[ \t]*GO[ \t]*$) )"""
)
# Those of every driver: `?1`, `$1`, `:name`, `@name`, `%s`, `%(name)s`, `{name}`, `#{name}`, and a computed part.
_PARAMETER = re.compile(rf"'[^']*'|\?\d*|\$\d+|(?<![:\w]):\w+|@\w+|%(?:\(\w+\))?[sdvq]|[#$]?\{{[\w.]*\}}|{HOLE}")


def statements(text: str) -> Iterator[tuple[int, str]]:
    """Each with its offset. Comments are blanked, so offsets stay as they are."""
    start, parts, copied = 0, [], 0
    for piece in (*_PIECE.finditer(text), None):
        if piece and piece["comment"]:
            parts += text[copied : piece.start()], re.sub(r"[^\n]", " ", piece[0])
            copied = piece.end()
        elif piece is None or piece["end"]:
            whole = "".join([*parts, text[copied : piece.start() if piece else len(text)]])
            if statement := whole.strip():
                yield start + len(whole) - len(whole.lstrip()), statement
            start = copied = piece.end() if piece else 0
            parts = []


@functools.lru_cache(maxsize=2048)
def parsed(statement: str) -> exp.Expr | None:
    """None if no dialect can read it. Each name in the tree knows its offset."""
    import sqlglot
    from sqlglot import exp
    from sqlglot.errors import SqlglotError

    logging.getLogger("sqlglot").setLevel(logging.CRITICAL)  # it warns of each statement that it passes over
    text = _PARAMETER.sub(lambda each: each[0] if each[0][0] == "'" else "0".ljust(len(each[0])), statement)
    first = "mysql" if "`" in text else "tsql" if re.search(r"(?<![\w\]])\[[A-Za-z]", text) else "postgres"
    for dialect in dict.fromkeys((first, *_DIALECTS)) if len(text) <= _LONGEST_STATEMENT else ():
        try:
            tree = sqlglot.parse_one(text, dialect=dialect)
        except (SqlglotError, RecursionError):
            continue
        if not tree.find(exp.Command):
            return tree
    return None


def offset_of(node: exp.Expr) -> int:
    """Of the last name in a table's or a column's."""
    return node.meta.get("start", offset_of(node.this) if hasattr(node.this, "meta") else 0)
