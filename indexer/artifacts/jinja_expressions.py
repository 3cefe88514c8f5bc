"""The expressions within the tags of Django and Jinja: members, calls and filters. Operators only set them apart."""

from ..channels import templates
from ..channels.route_names import use_name
from ..facts import Mention
from ..facts.expressions import HOLE, INDEX, SCALAR, UNKNOWN, Call, Element, Expr, Tuple
from ..languages.base.page import Page
from .jinja_tokens import Token

_WORDS = frozenset({"and", "or", "not", "in", "is", "if", "else", "as", "with", "only", "reversed", "recursive"})
_CONSTANTS = frozenset({"True", "False", "None", "true", "false", "none"})
_KEEP_THEIR_ITEMS = frozenset(
    {"slice", "dictsort", "dictsortreversed", "default", "default_if_none", "sort", "reverse", "list", "unique"}
    | {"select", "selectattr", "reject", "rejectattr"}
)
_PICK_AN_ITEM = frozenset({"first", "last", "random"})
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_END = Token("end", "", -1)


class Expressions:
    """Reads the tokens of one tag from left to right."""

    def __init__(self, page: Page, tokens: list[Token], libraries: list[str]) -> None:
        self._page, self._builder, self._tokens, self._at = page, page.builder, tokens, 0
        self._libraries = libraries

    def peek(self, ahead: int = 0) -> Token:
        return self._tokens[self._at + ahead] if self._at + ahead < len(self._tokens) else _END

    def rest(self) -> list[Token]:
        return self._tokens[self._at :]

    def take(self) -> Token:
        self._at += 1
        return self.peek(-1)

    def skip(self, text: str) -> bool:
        is_there = self.peek().text == text
        self._at += is_there
        return is_there

    def all(self, closing: str = "") -> tuple[list[Expr], dict[str, Expr]]:
        """The values up to a closing bracket, and those that have a name: by `name=value`, or by `value as name`."""
        values: list[Expr] = []
        named: dict[str, Expr] = {}
        while self.peek() is not _END and not self.skip(closing):
            token = self.peek()
            if token.type == "name" and self.peek(1).text == "=":
                self._at += 2
                named[token.text] = self.value()
            elif token.text == "as" and self.peek(1).type == "name":
                named[self.peek(1).text] = values[-1] if values else UNKNOWN
                self._at += 2
            elif token.text == "is" and (test := self.peek(2 if self.peek(1).text == "not" else 1)).type == "name":
                self._at = self._tokens.index(test) + 1
                self.use_helper("test", test)
            elif token.text in _WORDS or (token.type == "operator" and token.text not in _CLOSING):
                self.take()
            else:
                values.append(self.value())
        return values, named

    def value(self) -> Expr:
        """One operand with its members, calls and filters."""
        value = self._operand()
        while self.peek().text == "|" and self.peek(1).type == "name":
            self.take()
            value = self._filtered(value, self.take())
        if self.peek().text == "~":
            self.take()
            return self._builder.joined([value, self.value()])
        return value

    def use_helper(self, kind: str, name: Token) -> Expr:
        libraries = self._builder.expr(Tuple(tuple(map(self._builder.string, self._libraries))))
        return templates.use_helper(self._builder, kind, name.text, self._page.point(name.offset), libraries)

    def _filtered(self, value: Expr, name: Token) -> Expr:
        builder, function, given = self._builder, self.use_helper("filter", name), []
        if self.skip(":"):
            given = [self._operand()]
        elif self.skip("("):
            given = self.all(")")[0]
        if name.text == "add" and given:
            return builder.joined([value, given[0]])
        if name.text in _KEEP_THEIR_ITEMS:
            return value
        return builder.expr(Element(value, INDEX) if name.text in _PICK_AN_ITEM else Call(function, (value, *given)))

    def _operand(self) -> Expr:
        builder, token = self._builder, self.take()
        if token.type == "string":
            return builder.string(token.text[1:-1])
        if token.text in _CLOSING:
            inner = builder.union(self.all(_CLOSING[token.text])[0])
            return self._members(builder.builtin("list", inner) if token.text == "[" else inner, "")
        if token.type != "name" or token.text in _CONSTANTS:
            return SCALAR
        if token.text in self._page.variables:
            return self._members(self._page.variables[token.text], token.text)
        if self.peek().text != "(":
            return self._members(templates.variable(builder, token.text), token.text)
        if token.text == "url_for" and (name := self.peek(1)).type == "string":
            text = name.text[1:-1] + (HOLE if self.peek(2).text in ("~", "+") else "")
            use_name(builder, text, self._page.point(name.offset + 1), Mention.LINK)
        return self._members(self.use_helper("function", token), token.text)

    def _members(self, value: Expr, receiver: str) -> Expr:
        builder = self._builder
        while True:
            if self.peek().text == "." and (name := self.peek(1)).type == "name":
                self._at += 2
                member = builder.attribute(value, name.text)
                call = self._call(member) if self.skip("(") else UNKNOWN
                self._page.use(member, name.offset, receiver, call)
                value = call or templates.shown(builder, member)
                receiver = name.text
            elif self.peek().text == "." and self.peek(1).type in ("integer", "float"):
                self._at += 2
                value, receiver = builder.expr(Element(value, INDEX)), ""
            elif self._follows_directly() and self.skip("["):
                self.all("]")
                value, receiver = builder.expr(Element(value, INDEX)), ""
            elif self._follows_directly() and self.skip("("):
                value, receiver = self._call(value), ""
            else:
                return value

    def _follows_directly(self) -> bool:
        return self.peek(-1).offset + len(self.peek(-1).text) == self.peek().offset

    def _call(self, callee: Expr) -> Expr:
        """Its arguments are counted only if commas alone stand between them."""
        start = self._at
        values, named = self.all(")")
        commas = [each for each in self._tokens[start : self._at] if each.text == ","]
        is_counted = len(values) + len(named) == len(commas) + (self._at - start > 1)
        is_counted = is_counted and not any(each.text in ("*", "**") for each in self._tokens[start : self._at])
        return self._builder.expr(
            Call(callee, tuple(values) if is_counted else (), tuple(named.items()), not is_counted)
        )
