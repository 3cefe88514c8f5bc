"""A server's message, made fit to stand in a report."""

import re
from collections.abc import Sequence

from ....indexer.text import clipped

_LONGEST = 240
_ORIGIN = re.compile(r"""import\("[^"]*"(?:, \{[^)]*\})?\)\.""")  # TypeScript's, with a path of this machine
_FOLDERS = re.compile(r"""(?<![\w./-])(?:[A-Za-z]:)?(?:[\\/][\w.@+-]+){2,}[\\/](?=[\w.@+-])""")
_STRING = re.compile(r'"((?:[^"\\\n]|\\.)*)"')
_IN_QUOTES = re.compile(r"(?<!\w)'([^'`\n]+)'(?!\w)")


def quotable(message: str, texts: Sequence[str]) -> str:
    """Its first line, with names in backticks.

    The type of a constant is its value, which may come from a file that git ignores. So a string is kept only if one
    of `texts` has it.
    """
    line = _FOLDERS.sub("", _ORIGIN.sub("", message.strip().partition("\n")[0]))
    line = _STRING.sub(lambda found: found[0] if any(found[1] in text for text in texts) else '"..."', line)
    line = _IN_QUOTES.sub(r"`\1`", "".join(each if each.isprintable() else " " for each in line))
    line = clipped(line.removesuffix("."), _LONGEST)
    return line + "`" if line.count("`") % 2 else line
