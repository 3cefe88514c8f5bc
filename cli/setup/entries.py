"""What is put into a file, whatever its format, and how it is known again."""

import re
from typing import Any, Protocol

from ... import ImpactError

NAME = "impact"


class LeftAlone(ImpactError):
    """A file cannot be changed safely. The message says why."""


class SettingsEntry(Protocol):
    """Both methods give the text back as it is if there is nothing to do. A missing file has the empty text."""

    def add(self, text: str) -> str: ...

    def remove(self, text: str) -> str: ...


def is_our_server(settings: Any) -> bool:
    return _runs(_command_line(settings), "mcp")


def is_our_hook(settings: Any) -> bool:
    """A line that runs other commands too is the user's, and must not be removed."""
    line = re.sub(r"\|\|\s*(?:true|exit 0)\s*$", "", _command_line(settings))
    return _runs(line, "hook") and not re.search(r"[;|\n]|&&", line)


def _command_line(settings: Any) -> str:
    parts = [settings.get("command"), settings.get("args")] if isinstance(settings, dict) else []
    return " ".join(str(word) for part in parts for word in (part if isinstance(part, list) else [part or ""]))


def _runs(line: str, subcommand: str) -> bool:
    """Also once the user has given it a full path, a launcher or options."""
    return bool(re.search(rf"""(?:^|[\s/\\"']){NAME}(?:\.exe)?["']?\s+(?:-.*\s)?{subcommand}(?![\w-])""", line))


def check_server(settings: Any) -> None:
    if not is_our_server(settings):
        raise LeftAlone(f"it has another server that is named `{NAME}`")


def newline_of(text: str) -> str:
    return "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"


def appended(text: str, block: str) -> str:
    """With `block` at the end, after a blank line."""
    gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
    return text + (gap + block).replace("\n", newline_of(text))


def without_gap(text: str) -> str:
    """Without the blank line that `appended` put after it."""
    return re.sub(r"(?<=\n)\r?\n\Z", "", text)
