"""The code in a macro's arguments. The grammar leaves it as tokens, so it is parsed again where it stands."""

from __future__ import annotations

import functools
import re
from collections.abc import Mapping, Sequence

from tree_sitter import Node, Parser, Range

from ...facts import Mention, Point
from ...facts.expressions import ITERATE, NOTHING, UNKNOWN, Element, Expr, Provided, Tuple
from ..base.lowering import ParsedCode
from ..base.trees import children, only_child
from .formatting import counts, format_string, placeholders, split
from .names import SCOPED
from .tokens import RustTokens, opening
from .vocabulary import EXPANDED, Space, payload_key

_DIVERGING = frozenset({"panic", "unreachable", "todo", "unimplemented", "bail"})
_MATCHERS = frozenset({"matches", "assert_matches"})
_QUOTING = frozenset({"quote", "quote_spanned", "parse_quote", "parse_quote_spanned", "stringify", "cfg"})
_TYPES = {"format": "String", "concat": "str", "include_str": "str", "env": "str", "matches": "bool"}
_LET = b"let "


class RustMacros(RustTokens):
    def __init__(self, code: ParsedCode) -> None:
        super().__init__(code)
        self.macros: list[str] = []  # those whose arguments are being read

    def read_items(self, statements: Sequence[Node]) -> Expr:
        raise NotImplementedError

    def declare_among(self, tokens: Sequence[Node]) -> None:
        raise NotImplementedError

    def on_macro_invocation(self, node: Node) -> Expr:
        path, tree = node.named_children[0], node.named_children[-1]
        last = path.child_by_field_name("name") or path if path.type in SCOPED else path
        name, macro = self.name_of(last), self.call_macro(self.path(path, Space.MACRO), last, is_bare=last == path)
        value = UNKNOWN
        if tree.type == "token_tree" and tree.child_count > 2 and name not in _QUOTING:
            self.macros.append(name)
            value = self._matches(tree) if name in _MATCHERS else self._arguments(tree)
            self.macros.pop()
        if found := format_string(name, tree):
            self._placeholders(*found, value)
        return NOTHING if name in _DIVERGING else self._value(name, macro, value)

    def _value(self, name: str, macro: Expr, given: Expr) -> Expr:
        if name == "vec":
            return self.standard("Vec", self.expr(Element(given, ITERATE)))
        if name in _TYPES:
            return self.standard(_TYPES[name])
        arguments = listed.items if type(listed := self.nodes.get(given)) is Tuple else (given,)
        expanded = self.expr(Provided(EXPANDED, "", self.expr(Tuple((macro, *arguments)))))
        if name == "ready":
            return self.fallback(self.attribute(given, payload_key("Ready", "0")), expanded)
        return given if name in ("dbg", "pin") else expanded

    def _placeholders(self, position: int, literal: Node, arguments: Expr) -> None:
        """A format string names variables and constants, and has each value formatted by one of two traits."""
        listed = self.nodes.get(arguments)
        given = listed.items[position + 1 :] if type(listed) is Tuple else ()
        values = iter(given)
        for match in placeholders(self.code, literal):
            if match[1].isdigit():
                value = dict(enumerate(given)).get(int(match[1][:6]), UNKNOWN)
            else:
                value = self._captured(literal, match) if match[1] else next(values, UNKNOWN)
            place = self._place_in(literal, match.start(1))
            self.refer_to_impl(value, "Debug" if match[0].endswith(b"?}") else "Display", "fmt", place)
            for count in counts(match):
                self._captured(literal, count)

    def _captured(self, literal: Node, match: re.Match[bytes]) -> Expr:
        name = match[1].decode(errors="replace")
        variable = self.scope.find(name)
        if variable and not variable.is_name:
            return variable.value
        if name.islower():  # a variable that some macro binds
            return UNKNOWN
        value = variable.value if variable else self.start_of_path(name, Space.VALUE)
        self.refer(Mention.READ, value, self._place_in(literal, match.start(1)))
        return value

    def _place_in(self, literal: Node, at: int) -> Point:
        row = literal.start_point[0] + self.code.count(b"\n", literal.start_byte, at)
        return Point(row, at - self.code.rfind(b"\n", 0, at) - 1)

    def _arguments(self, tree: Node) -> Expr:
        parsed = self.reparsed(tree, tree)
        if parsed is not None and parsed.type == "block" and self.scope.function is None:
            return self.read_items(children(parsed))  # it passes them on, with attributes of its own
        if parsed is not None:
            return self.visit(parsed)
        if self.scope.function is None and self.scope.type is None:
            self.declare_among(tree.children)
        if self.scope.function is None and self.text(tree.child(1)) == "if":
            # As in `cfg_if!`, each branch has items of the module around it.
            for branch in (each for each in tree.named_children if opening(each) == "{"):
                self._arguments(branch)
            return UNKNOWN
        with self.inner_scope():
            for piece in split(tree.children[1:-1]):
                self._piece(piece)
        return UNKNOWN

    def _piece(self, tokens: Sequence[Node]) -> Expr:
        parsed = self.reparsed(tokens[0], tokens[-1])
        if parsed is not None and (self.scope.function or not parsed.type.endswith("_item")):
            return self.visit(parsed)
        if len(tokens) > 1 and opening(tokens[-1]) == "{" and self.scope.function is not None:
            self.scan(tokens[:-1])
            return self._arguments(tokens[-1])
        self.scan(tokens)
        return UNKNOWN

    def _matches(self, tree: Node) -> Expr:
        """A value, a pattern with or without a guard, and perhaps a message."""
        pieces = split(tree.children[1:-1])
        with self.inner_scope():
            subject = self._piece(pieces.pop(0)) if pieces else UNKNOWN
            if pieces:
                tokens = pieces[0]
                end = next((at for at, each in enumerate(tokens) if at and self.text(each) == "if"), len(tokens))
                if binding := self.reparsed(tokens[0], tokens[end - 1], let_before=tree):
                    self.bind(binding.child_by_field_name("pattern"), subject)
                    pieces[0] = tokens[end + 1 :]
            for piece in filter(None, pieces):
                self._piece(piece)
        return UNKNOWN

    @functools.cached_property
    def _scratch(self) -> tuple[Parser, bytearray]:
        return Parser(self.grammar), bytearray(self.code + b"\n")

    def reparsed(
        self, first: Node, last: Node, let_before: Node | None = None, patches: Mapping[int, bytes] | None = None
    ) -> Node | None:
        """Some tokens as the one statement that they are, if they are one once `patches` are written over them.

        A `;` is written after them for that. For a pattern, `let` is written over the end of the macro's name.
        """
        (parser, code), end, (row, column) = self._scratch, last.end_byte, last.end_point
        patches = {**(patches or {}), end: b";"}
        ranges = [Range(first.start_point, (row, column + 1), first.start_byte, end + 1)]
        if let_before is not None:
            start, (row, column) = let_before.start_byte - len(_LET), let_before.start_point
            patches[start] = _LET
            ranges.insert(0, Range((row, max(column - len(_LET), 0)), (row, column), start, start + len(_LET)))
        for at, text in patches.items():
            code[at : at + len(text)] = text
        parser.included_ranges = ranges
        root = parser.parse(code).root_node
        for at, text in patches.items():
            code[at : at + len(text)] = self.code[at : at + len(text)] or b"\n"
        statements = [each for each in children(root) if each.type != "empty_statement"]
        if root.has_error or len(statements) != 1:
            return None
        return only_child(statements[0]) if statements[0].type == "expression_statement" else statements[0]
