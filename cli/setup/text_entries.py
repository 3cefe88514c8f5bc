"""The note for AGENTS.md, and OpenCode's plugin."""

import re
from pathlib import Path

from .entries import LeftAlone, appended, newline_of, without_gap

_NOTE = """\
## Impact of a change <!-- impact setup -->
- Before you change a function or a class, `impact context SYMBOL...` lists its users, overrides and tests.
- After you edit, `impact context --diff` lists the calls that broke and the tests to run.
- `impact outline PATH` and `impact grep PATTERN` read and search by symbol. The `impact` MCP tools do the same.
"""
# Only the lines that are ours, so that a point which the user has added to the list stays.
_WRITTEN_NOTE = re.compile(r"^.*<!-- impact setup -->.*\n?(?:- .*`impact .*\n?){0,3}", re.MULTILINE)


class Note:
    def add(self, text: str) -> str:
        return text if _WRITTEN_NOTE.search(text) else appended(text, _NOTE)

    def remove(self, text: str) -> str:
        found = _WRITTEN_NOTE.search(text)
        return without_gap(text[: found.start()]) + text[found.end() :] if found else text


class Plugin:
    """A whole file, which is ours as long as it starts with our first line."""

    def __init__(self) -> None:
        self._source = Path(__file__).with_name("opencode.js").read_text(encoding="utf-8")

    def add(self, text: str) -> str:
        if self.remove(text).strip():
            raise LeftAlone("it was not written by `impact setup`")
        return self._source.replace("\n", newline_of(text))

    def remove(self, text: str) -> str:
        return "" if text.startswith(self._source.partition("\n")[0]) else text
