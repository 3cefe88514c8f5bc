"""Includes and macros. Every branch of a conditional is read, and no macro is expanded."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Collection, Sequence
from functools import cached_property

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Mention, Parameter, ParameterKind, Point, Trait
from ...facts.expressions import UNKNOWN, Call, Expr, Import
from ..base.lowering import ParsedCode
from ..base.parsing import blanked
from ..base.trees import point
from .calls import CppCalls
from .masking import COMMENT_OR_LITERAL
from .names import Context
from .words import KEYWORDS

_TOKEN = re.compile(rf"{COMMENT_OR_LITERAL}|\w+|##|->|::|[^\s\\]".encode())
_LINE = re.compile(rb"(?:/\*[\s\S]*?\*/|\\\n|.)*")
_DIRECTIVE_WORDS = re.compile(rb"#[ \t]*(?:(?:include|pragma|error|warning).*|(?:define|undef)[ \t]+\w+|\w+)")
INCLUDE = re.compile(rb"""^[ \t]*#[ \t]*include[ \t]*("[^"\n]+"|<[^>\n]+>)""", re.MULTILINE)
_NO_NAMES = KEYWORDS | {"__VA_ARGS__", "defined"}


class CppPreprocessor(CppCalls):
    def __init__(self, code: ParsedCode) -> None:
        super().__init__(code)
        self._stretches_read = 0

    def read_unparsed(self, until: int) -> None:
        """Reads the words that were set aside before an offset, as code of the current scope."""
        while self._stretches_read < len(self.unparsed) and self.unparsed[self._stretches_read][0] < until:
            at, stretch = self.unparsed[self._stretches_read]
            self._stretches_read += 1
            for include in INCLUDE.finditer(stretch):
                self._include(include[1].decode(errors="replace"), self._point_at(at + include.start(1)))
            words = _DIRECTIVE_WORDS.sub(lambda match: blanked(match[0]), stretch)
            self._read_body(words, self._point_at(at), ())

    def _point_at(self, offset: int) -> Point:
        return Point(bisect_right(self._line_starts, offset) - 1, offset - self.code.rfind(b"\n", 0, offset) - 1)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer(b"\n", self.code))]

    def on_preproc_include(self, node: Node) -> None:
        path = node.child_by_field_name("path")
        if path is not None and path.type in ("string_literal", "system_lib_string"):
            self._include(self.text(path), point(path))

    def _include(self, written: str, at: Point) -> None:
        self.facts.stars += (written[:-1],)
        self.refer(Mention.IMPORT, self.expr(Import(written[:-1])), at)

    def on_preproc_def(self, node: Node) -> None:
        name, listed = node.child_by_field_name("name"), node.child_by_field_name("parameters")
        if name is None or (self._is_guard(node, name) and listed is None):
            return
        # The grammar ends a body at its first comment.
        start = (listed or name).end_byte
        body = self.code[start : line.end() if (line := _LINE.match(self.code, start)) else start]
        lines = node.start_point[0], name.start_point[0] + self.code.count(b"\n", name.start_byte, start + len(body))
        around = self.context
        with self.inside(Context(), self.module):
            self.scope.function = self.scope.parent = None  # its names are those of the place where it is used
            draft = self.source = self.define(
                self.text(name), Kind.FUNCTION if listed else Kind.CONSTANT, point(name), lines
            )
            draft.signature = (
                self.heading(name.start_byte, start) if listed else self.heading(name.start_byte, start + len(body))
            )
            draft.traits |= Trait.SOLE | Trait.MACRO
            self.publish(draft.name, draft, is_static=True)
            if self.code.find(b"undef " + draft.name.encode(), start) >= 0:
                self.passing_macros.setdefault(draft.name, []).append(draft.expr)
            for word in re.findall(r"\w*\.\.\.|\w+", self.text(listed)):
                is_rest = word.endswith("...")
                draft.parameters.append(
                    Parameter(word, ParameterKind.REST if is_rest else ParameterKind.POSITIONAL_ONLY, is_rest)
                )
            self.context = around._replace(classes=(), owner=None)
            hidden = {draft.name, *(each.name.rstrip(".") for each in draft.parameters)}
            draft.values.append(self._read_body(body, point_after(listed or name), hidden))

    on_preproc_function_def = on_preproc_def

    def on_preproc_call(self, node: Node) -> None:
        argument = node.child_by_field_name("argument")
        if argument is not None and self.text(node.children[0]).endswith("undef") and self.text(argument).split():
            name = self.text(argument).split()[0]
            self.refer(Mention.READ, self.unqualified(name), point(argument))
            self.passing_macros.pop(name, None)

    def _is_guard(self, node: Node, name: Node) -> bool:
        tested = node.parent and node.parent.child_by_field_name("name")
        return node.child_by_field_name("value") is None and self.text(tested) == self.text(name)

    def _read_body(self, body: bytes, start: Point, hidden: Collection[str]) -> Expr:
        """A body need not be a whole construct, so it is read as words. Gives its value if it is a name or a call."""
        tokens = [each for each in _TOKEN.finditer(body) if not each[0].startswith((b"//", b"/*"))]
        words = [*(each[0].decode(errors="replace") for each in tokens), ""]
        value = previous = UNKNOWN
        for at, token in enumerate(tokens):
            word, before, after = words[at], words[at - 1], words[at + 1]
            if not word.isidentifier() or word in _NO_NAMES or word in hidden or "##" in (before, after):
                previous = previous if word in ("::", ".", "->") else UNKNOWN
                continue
            if before == "::" and words[at - 2].isidentifier() and words[at - 2] not in KEYWORDS:
                expr = self.member_of(previous, word)
            elif before in (".", "->"):
                expr = self.attribute(previous, word)
            elif (variable := self.scope.find(word)) is not None and not variable.is_name:
                previous = variable.value
                continue
            else:
                expr = self.unqualified(word)
            row, line_start = body.count(b"\n", 0, token.start()), body.rfind(b"\n", 0, token.start()) + 1
            where = Point(start.row + row, token.start() - line_start + (0 if row else start.column))
            call, end = _call_at(expr, words, at + 1) if after == "(" else (None, at)
            called = self.expr(call) if call else UNKNOWN
            self.refer(Mention.CALL if call else Mention.READ, expr, where, called)
            if at == 0 and end == len(tokens) - 1:
                value = called or expr
            previous = expr
        return value


def point_after(node: Node) -> Point:
    return Point(*node.end_point)


def _call_at(callee: Expr, words: Sequence[str], opening: int) -> tuple[Call, int]:
    """The call, and where its bracket closes."""
    depth, commas, end = 0, 0, opening
    for end in range(opening, len(words)):
        depth += (words[end] in ("(", "{")) - (words[end] in (")", "}"))
        commas += depth == 1 and words[end] == ","
        if not depth:
            break
    spread = "__VA_ARGS__" in words[opening:end] or depth > 0
    return Call(callee, (UNKNOWN,) * (commas + (end > opening + 1) - spread), spread=spread), end
