"""The server and the hooks in a JSON file."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from . import jsonc
from .entries import NAME, LeftAlone, check_server, is_our_hook, is_our_server

_Path = Sequence[str | int]


@dataclass(frozen=True)
class JsonServer:
    settings: dict[str, Any]
    tables: tuple[_Path, ...] = (("mcpServers",),)  # the last that the file has is used, or else the first

    def add(self, text: str) -> str:
        for table in self.tables:
            if ours := _find(text, [*table, NAME]):
                check_server(ours.value)
                return text
        table = next((each for each in reversed(self.tables) if _find(text, each)), self.tables[0])
        return _put(text, [*table, NAME], self.settings)

    def remove(self, text: str) -> str:
        for table in self.tables:
            if (ours := _find(text, [*table, NAME])) and is_our_server(ours.value):
                text = _take(text, [*table, NAME])
        return text


@dataclass(frozen=True)
class JsonHooks:
    events: dict[str, dict[str, Any]]  # for each, a handler or a group of them
    versioned: bool = False
    former_matcher: str | None = None  # an earlier set-up wrote it. Any other is the user's choice, and stays

    def add(self, text: str) -> str:
        for event, hook in self.events.items():
            if not any(_handlers(text, event)):
                if self.versioned and not _find(text, ["version"]):
                    text = _put(text, ["version"], 1)
                text = _put(text, ["hooks", event, None], hook)
            elif "matcher" in hook and self.former_matcher:
                text = self._updated(text, event, hook["matcher"])
        return text

    def _updated(self, text: str, event: str, matcher: str) -> str:
        for path in _handlers(text, event):
            if (node := _find(text, [*path, "matcher"])) and node.value == self.former_matcher:
                return text[: node.opening] + json.dumps(matcher) + text[node.end :]
        return text

    def remove(self, text: str) -> str:
        before = text
        for event in self.events:
            while path := next(_handlers(text, event), None):
                text = _take(text, path)
        if text != before and self.versioned and list(_root(text).value) == ["version"]:
            text = _take(text, ["version"])
        return text


def _handlers(text: str, event: str) -> Iterator[_Path]:
    """Where ours are. One that is alone in its group stands for the group."""
    listed = _find(text, ["hooks", event])
    for position, item in enumerate(listed.value if listed and isinstance(listed.value, list) else []):
        group = item.get("hooks") if isinstance(item, dict) else None
        handlers = group if isinstance(group, list) else [item]
        for inner, handler in enumerate(handlers):
            if is_our_hook(handler):
                yield ["hooks", event, position, *(["hooks", inner] if len(handlers) > 1 else [])]


def _root(text: str) -> jsonc.JsonNode:
    root = jsonc.parse(text if text.strip() else "{}")
    if not isinstance(root.value, dict):
        raise LeftAlone("it does not hold a JSON object")
    return root


def _trail(text: str, path: Sequence[str | int | None]) -> list[jsonc.JsonNode]:
    """The root, and the nodes along `path` as far as they exist."""
    trail = [_root(text)]
    for step in path:
        node = None if step is None else trail[-1].get(step) if isinstance(step, str) else trail[-1].children[step]
        if node is None:
            break
        trail.append(node)
    return trail


def _find(text: str, path: _Path) -> jsonc.JsonNode | None:
    trail = _trail(text, path)
    return trail[-1] if len(trail) > len(path) else None


def _put(text: str, path: Sequence[str | int | None], value: Any) -> str:
    """A step of None is the end of a list. What is missing on the way is made."""
    text = text if text.strip() else "{}" + (text or "\n")
    trail = _trail(text, path)
    parent, (key, *missing) = trail[-1], path[len(trail) - 1 :]
    if not isinstance(parent.value, list if key is None else dict):
        raise LeftAlone(f"its `{parent.key}` is not {'a list' if key is None else 'an object'}")
    for step in reversed(missing):
        value = [value] if step is None else {step: value}
    return jsonc.append(text, parent, None if key is None else str(key), value)


def _take(text: str, path: _Path) -> str:
    """What this leaves empty goes too."""
    *_, parent, node = _trail(text, path)
    text = jsonc.delete(text, parent, node)
    if len(path) == 1:
        return "" if "".join(text.split()) == "{}" else text
    return _take(text, path[:-1]) if jsonc.is_empty(text, _trail(text, path[:-1])[-1]) else text
