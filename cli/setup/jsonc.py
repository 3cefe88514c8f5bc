"""Edits JSON that may have comments and trailing commas. Every other character stays where it is."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from .entries import LeftAlone, newline_of

_TOKEN = re.compile(r'(?P<comment>//[^\r\n]*|/\*.*?\*/)|"(?:[^"\\]|\\.)*"|[\w.+-]+|[^ \t\r\n]', re.DOTALL)
_CLOSERS = {"{": "}", "[": "]"}


@dataclass
class JsonNode:
    value: Any
    start: int  # of its key, if it has one
    opening: int  # where the value starts
    end: int
    key: str | None = None
    comma: int | None = None  # where the one after it is
    children: list[JsonNode] = field(default_factory=list)

    def get(self, key: str) -> JsonNode | None:
        """Of two equal keys the last counts, as it does for the agents."""
        return next((each for each in reversed(self.children) if each.key == key), None)


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens: Iterator[re.Match[str]] = (each for each in _TOKEN.finditer(text) if not each["comment"])

    def document(self) -> JsonNode:
        root = self._value(self._next())
        if extra := next(self._tokens, None):
            raise self._unexpected(extra)
        return root

    def _next(self) -> re.Match[str]:
        if token := next(self._tokens, None):
            return token
        raise LeftAlone("it is not valid JSON: it ends too early")

    def _unexpected(self, token: re.Match[str]) -> LeftAlone:
        line = self._text.count("\n", 0, token.start()) + 1
        return LeftAlone(f"it is not valid JSON: see line {line}")

    def _value(self, first: re.Match[str]) -> JsonNode:
        if first[0] not in _CLOSERS:
            try:
                return JsonNode(json.loads(first[0]), first.start(), *first.span())
            except ValueError:
                raise self._unexpected(first) from None
        children, closer, token = [], _CLOSERS[first[0]], self._next()
        while token[0] != closer:
            children.append(self._member(token) if closer == "}" else self._value(token))
            token = self._next()
            if token[0] == ",":
                children[-1].comma = token.start()
                token = self._next()
            elif token[0] != closer:
                raise self._unexpected(token)
        value = {each.key: each.value for each in children} if closer == "}" else [each.value for each in children]
        return JsonNode(value, first.start(), first.start(), token.end(), children=children)

    def _member(self, first: re.Match[str]) -> JsonNode:
        key = self._value(first).value
        if not isinstance(key, str) or self._next()[0] != ":":
            raise self._unexpected(first)
        node = self._value(self._next())
        node.key, node.start = key, first.start()
        return node


def parse(text: str) -> JsonNode:
    return _Parser(text).document()


def is_empty(text: str, node: JsonNode) -> bool:
    """Whether an object or a list holds nothing, not even a comment."""
    return not text[node.opening + 1 : node.end - 1].strip()


def append(text: str, parent: JsonNode, key: str | None, value: Any) -> str:
    """With a last member in `parent`, laid out like its neighbours."""
    at = len(text[: parent.end - 1].rstrip())  # past the comments, which belong to what is there
    last = parent.children[-1] if parent.children else None
    item = "" if key is None else f"{json.dumps(key)}: "
    closes_on_own_line = "\n" in text[at : parent.end]
    if last and not closes_on_own_line:
        item = " " + item + json.dumps(value)
    else:
        step = found[1] if (found := re.search(r'^([ \t]+)"', text, re.MULTILINE)) else "  "
        outer = _indent(text, parent.opening)
        indent = _indent(text, last.start) if last else outer + step
        item = ("\n" + item + json.dumps(value, indent=step)).replace("\n", "\n" + indent)
        item = (item if closes_on_own_line else f"{item}\n{outer}").replace("\n", newline_of(text))
    if last is None:
        return text[:at] + item + text[at:]
    if last.comma is not None:
        return f"{text[:at]}{item},{text[at:]}"
    return f"{text[: last.end]},{text[last.end : at]}{item}{text[at:]}"


def delete(text: str, parent: JsonNode, node: JsonNode) -> str:
    """The reverse of `append`, for any member."""
    head, tail = text[: node.start], text[node.end :]
    if node.comma is not None:
        tail = text[node.end : node.comma] + text[node.comma + 1 :]
    elif len(parent.children) > 1 and (comma := parent.children[-2].comma) is not None:
        head = head[:comma] + head[comma + 1 :]
    # What follows on its line must not move up, where a comment may swallow it.
    keeps_line = "\n" in head[len(head.rstrip()) :] and tail.partition("\n")[0].strip()
    return head + tail.lstrip(" ") if keeps_line else head.rstrip() + tail


def _indent(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip())]
