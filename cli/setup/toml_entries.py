"""The server and the hooks in a TOML file.

A table is added and dropped as lines of text: in tomlkit's model it owns the comments above the next one, which would
go with it. tomlkit edits what is written inline. Either way, the result is parsed and compared with what was meant.
"""

import contextlib
import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import tomlkit

from .entries import NAME, LeftAlone, appended, check_server, is_our_hook, is_our_server, without_gap

_BEFORE_HEADER = re.compile(r"^(?=[ \t]*\[.+\][ \t]*(?:#.*)?\r?$)", re.MULTILINE)
_SERVERS, _HOOKS = "mcp_servers", "hooks"


@dataclass(frozen=True)
class TomlServer:
    settings: dict[str, Any]

    def add(self, text: str) -> str:
        servers = _collection(text, _SERVERS, dict)
        if NAME in servers:
            check_server(servers[NAME])
            return text
        as_lines = appended(text, f"[{_SERVERS}.{NAME}]\n{tomlkit.dumps(self.settings)}")
        meant = {**servers, NAME: self.settings}
        return _edited(text, _SERVERS, meant, as_lines, lambda table: table.update({NAME: _inline(self.settings)}))

    def remove(self, text: str) -> str:
        servers = _collection(text, _SERVERS, dict)
        if not is_our_server(servers.pop(NAME, None)):
            return text
        as_lines = _without_tables(text, lambda table: NAME in table.get(_SERVERS, {}))
        return _edited(text, _SERVERS, servers, as_lines, lambda table: table.pop(NAME))


@dataclass(frozen=True)
class TomlHook:
    settings: dict[str, Any]

    def add(self, text: str) -> str:
        hooks = _collection(text, _HOOKS, list)
        if any(map(self._is_ours, hooks)):
            return text
        as_lines = appended(text, f"[[{_HOOKS}]]\n{tomlkit.dumps(self.settings)}")
        meant = [*hooks, self.settings]
        return _edited(text, _HOOKS, meant, as_lines, lambda array: array.append(_inline(self.settings)))

    def remove(self, text: str) -> str:
        hooks = _collection(text, _HOOKS, list)
        ours = [position for position, each in enumerate(hooks) if self._is_ours(each)]
        if not ours:
            return text
        as_lines = _without_tables(text, lambda table: any(map(self._is_ours, table.get(_HOOKS, []))))
        meant = [each for each in hooks if not self._is_ours(each)]
        return _edited(text, _HOOKS, meant, as_lines, lambda array: [array.pop(each) for each in reversed(ours)])

    def _is_ours(self, hook: Any) -> bool:
        return is_our_hook(hook) and hook.get("event") == self.settings["event"]


def _read(text: str) -> dict[str, Any]:
    return tomllib.loads(text, parse_float=str)  # `nan` would differ from itself


def _collection(text: str, key: str, kind: type) -> Any:
    try:
        found = _read(text).get(key, kind())
    except tomllib.TOMLDecodeError as error:
        raise LeftAlone(f"it is not valid TOML: {error}") from None
    if not isinstance(found, kind):
        raise LeftAlone(f"its `{key}` is not {'a list' if kind is list else 'a table'}")
    return found


def _inline(settings: dict[str, Any]) -> Any:
    table = tomlkit.inline_table()
    table.update(settings)
    return table


def _without_tables(text: str, is_ours: Callable[[dict[str, Any]], bool]) -> str:
    kept, *sections = _BEFORE_HEADER.split(text)
    for section in sections:
        with contextlib.suppress(tomllib.TOMLDecodeError):  # a line of a string that only looks like a header
            if is_ours(_read(section)):
                lines = section.splitlines(keepends=True)
                last = max(position for position, line in enumerate(lines) if line.strip()[:1] not in ("", "#"))
                kept, section = without_gap(kept), "".join(lines[last + 1 :])
        kept += section
    return kept


def _edited(text: str, key: str, meant: Any, as_lines: str, change: Callable[[Any], object]) -> str:
    def is_right(result: str) -> bool:
        try:
            return {key: type(meant)(), **_read(result)} == {**_read(text), key: meant}
        except tomllib.TOMLDecodeError:
            return False

    if is_right(as_lines):
        return as_lines
    with contextlib.suppress(ValueError, LookupError):
        document = tomlkit.parse(text)
        change(document[key])
        if is_right(result := document.as_string()):
            return result
    raise LeftAlone(f"its `{key}` is written in a way that cannot be edited safely")
