"""The text that takes the place of a pattern's matches."""

import re
from collections.abc import Iterable, Iterator

from ast_grep_py import SgNode

from ..document import Splice
from .layout import column_in
from .patterns import VARIABLE, Match
from .precedence import CAPTURE, REPLACEMENT, marked

_KEPT_BREAK = "\ud800"  # stands for a line break in a string, which no indenting may follow. No document holds it.
_BLANKS = re.compile(r"[ \t]*")
_SPACE = re.compile(r"\s*")


def span(node: SgNode) -> tuple[int, int]:
    where = node.range()
    return where.start.index, where.end.index


class Template:
    def __init__(self, pattern: str, replacement: str) -> None:
        self.text = replacement
        self._sigils = {each["name"]: each["sigil"] for each in VARIABLE.finditer(pattern) if each["name"][0] != "_"}
        for each in VARIABLE.finditer(replacement):
            if each["name"] not in self._sigils:
                raise ValueError(f"the replacement has `{each[0]}`, which the pattern does not capture")

    def captures(self, match: Match) -> dict[str, list[SgNode]]:
        node = match.node
        return {
            name: node.get_multiple_matches(name) if sigil == "$$$" else list(filter(None, [node.get_match(name)]))
            for name, sigil in self._sigils.items()
        }


class Replacer:
    """Fills a template for the matches of one file, from the inside out. Its splices have the marks of `precedence`."""

    def __init__(self, template: Template, text: str, root: SgNode) -> None:
        self._template = template
        self._comments: dict[int, int] = {}  # the end of each, by its start
        self.overlapped: list[int] = []  # the offsets of matches that a wider one cuts through
        self.lost_comments: list[int] = []
        characters = list(text)
        for node in _inner_nodes(root):
            kind, (start, end) = node.kind(), span(node)
            if "comment" in kind:
                self._comments[start] = end
            elif "string" in kind and "concatenated" not in kind:
                characters[start:end] = text[start:end].replace("\n", _KEPT_BREAK)
        self._text = "".join(characters)

    def splices(self, matches: Iterable[Match]) -> list[Splice]:
        done: list[Splice] = []
        for match in matches:
            inner = []
            while done and done[-1].end > match.start:
                inner.append(done.pop())
            captures = self._template.captures(match)
            spans = [(span(nodes[0])[0], span(nodes[-1])[1]) for nodes in captures.values() if nodes]
            self.overlapped += [
                each.start for each in inner if not any(start <= each.start and each.end <= end for start, end in spans)
            ]
            filled = marked(REPLACEMENT, self._filled(match, captures, inner[::-1]), match.node.kind())
            done.append(Splice(match.start, match.end, filled))
        self.lost_comments = [
            start
            for each in done
            for start, end in self._comments.items()
            if each.start <= start < each.end and self._text[start:end].partition("\n")[0] not in each.text
        ]
        return [each._replace(text=each.text.replace(_KEPT_BREAK, "\n")) for each in done]

    def _filled(self, match: Match, captures: dict[str, list[SgNode]], inner: list[Splice]) -> str:
        margin = _indent_at(self._text, match.start)
        column = column_in(match.node, self._text, margin, template := self._template.text)
        first, *rest = VARIABLE.split(_shifted(column.laid_out(template) if column else template, "", margin))
        result = margin + first
        for name, following in zip(rest[1::3], rest[2::3], strict=True):
            nodes = captures[name]
            if following.lstrip().startswith(","):
                while nodes and (nodes[-1].kind() == "," or "comment" in nodes[-1].kind()):
                    nodes = nodes[:-1]
            if nodes:
                result = self._joined(result, nodes, following, inner)
            elif following.lstrip().startswith(","):  # an empty list takes one of its commas with it
                result += following.lstrip()[1:].lstrip()
            else:
                result = re.sub(r",\s*\Z", "", result) + following
        return (column.closed(result) if column else result).removeprefix(margin)

    def _joined(self, result: str, nodes: list[SgNode], following: str, inner: list[Splice]) -> str:
        """A capture that stood on lines of its own still does, where the same signs are around it as before."""
        start, end = span(nodes[0])[0], span(nodes[-1])[1]
        text, before = self._text, start
        while before and text[before - 1].isspace():
            before -= 1
        head = result.rstrip(" \t")
        is_apart = "\n" in text[before:start] or start in self._comments
        if is_apart and before and head.endswith(text[before - 1]):
            old, piece, result = _indent_at(text, before - 1), text[before:start], head
        else:
            old, piece = _indent_at(text, start), ""
        new = _indent_at(result, len(result))
        piece += self._captured(nodes, inner)
        gap, tail = _matched(_SPACE, text, end), following.lstrip(" \t")
        if "\n" in gap and tail and text.startswith(tail[0], end + len(gap)):
            return result + _shifted(piece + gap + tail[0], old, new) + tail[1:]
        return result + _shifted(piece, old, new) + following

    def _captured(self, nodes: list[SgNode], inner: list[Splice]) -> str:
        """With the matches inside it rewritten."""
        text, start, end = "", span(nodes[0])[0], span(nodes[-1])[1]
        for each in inner:
            if start <= each.start and each.end <= end:
                text, start = text + self._text[start : each.start] + each.text, each.end
        text += self._text[start:end]
        return marked(CAPTURE, text, nodes[0].kind()) if len(nodes) == 1 else text


def _inner_nodes(root: SgNode) -> Iterator[SgNode]:
    pending = [root]
    while pending:
        children = [each for each in pending.pop().children() if each.is_named()]
        yield from children
        pending += children


def _matched(pattern: re.Pattern[str], text: str, offset: int) -> str:
    found = pattern.match(text, offset)
    return found[0] if found else ""


def _indent_at(text: str, offset: int) -> str:
    return _matched(_BLANKS, text, text.rfind("\n", 0, offset) + 1)


def _shifted(text: str, old: str, new: str) -> str:
    """The first line goes on from other text, and empty lines stay empty."""
    first, *rest = text.split("\n")
    return "\n".join([first, *(new + line[len(old) :] if line and line.startswith(old) else line for line in rest)])
