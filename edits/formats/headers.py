"""Knows the line that opens a declaration by its look, since a snippet cannot be parsed."""

import re
from collections.abc import Sequence

from .indentation import indent_of

_DECLARATION = re.compile(
    r"\s*+(?:(?:export|default|declare|abstract|async|static|public|private|protected|override|get|set) )*+"
    r"(?:(?:def|class|function\*?|interface|enum|type) ++(\w+)|func (?:\((?:\w+ )?\*?(\w+)[^)]*+\) )?(\w+)"
    r"|(?!(?:if|for|while|switch|catch|with|function|func)\b)(#?\w++)(?:<[^(]*>)?\([^'\"`]*\)(?::[^=]*)? \{$)"
)


def declared(line: str) -> str:
    """The name, with that of a receiver; empty for any other line."""
    match = _DECLARATION.match(line) if len(line) < 300 else None
    return ".".join(filter(None, match.groups())) if match else ""


def past_declaration(keys: Sequence[str]) -> int:
    """Where the code after the declaration that they start with begins; 0 if they start with none."""
    if not (header := opening_header(keys)):
        return 0
    depth = len(indent_of(header))
    after = (at for at in range(keys.index(header) + 1, len(keys)) if keys[at].lstrip()[:1] not in ")]}")
    return next((at for at in after if len(indent_of(keys[at])) <= depth), len(keys))


def opening_header(lines: Sequence[str]) -> str:
    first = next((line for line in lines if line.strip() and not line.lstrip().startswith("@")), "")
    return first if declared(first.rstrip()) else ""
