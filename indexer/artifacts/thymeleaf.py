"""Thymeleaf's templates: the fragments that they take in, and the members that their expressions read."""

import re

from ..channels import files, templates
from ..facts import FileFacts
from ..facts.builder import FactsBuilder
from ..facts.expressions import ITERATE, UNKNOWN, Element, Expr, First, Keyed
from ..languages.base import html
from ..languages.base.bindings import Bindings
from ..languages.base.page import Page
from .forms import note_requests

_ATTRIBUTE = re.compile(r"(?:th:|data-th-|layout:)([\w-]+)")
_EXPRESSION = re.compile(r"([$*])\{\{?((?:'[^']*'|[^{}']|\{[^{}]*\})*)\}")
_INLINED = re.compile(r"\[[\[(](?:(?!\[[\[(]).)*?[\])]\]")
_FRAGMENT = re.compile(r"(?:^|~\{)\s*([\w./-]+)\s*(?:::|\}|$)")
_TAKE_FRAGMENTS = ("replace", "insert", "include", "decorate")
_FIRST = ("each", "object", "with")  # Thymeleaf takes these before the other attributes of an element
_OPERATORS = {"and": "&&", "or": "||", "not": "!", "?:": "||", "div": "/", "mod": "%", "matches": "=="}
_OPERATORS |= dict.fromkeys(("eq", "ne", "lt", "le", "gt", "ge"), "==")
_WORDS = re.compile(rf"'[^']*'|(?<![\w.])(?:{'|'.join(filter(str.isalpha, _OPERATORS))})\b|\?:|[#@](?=\w)")
_SELECTED = "*"


def read(name: str, text: str) -> FileFacts:
    builder = FactsBuilder()
    _Template(page := Page(builder, text)).read_all()
    note_requests(page)
    return builder.finish()


class _Template(Bindings):
    _is_selecting = False  # within `*{...}`

    def read_all(self) -> None:
        text = html.without_comments(self.page.text)
        for each in html.in_scopes(self.page, [*html.elements(self.page.text, text), *_INLINED.finditer(text)]):
            if isinstance(each, html.Element):
                self._element(each)
            else:
                self._values(html.Written(each[0], each.start()))

    def name(self, name: str, offset: int, arguments: tuple[Expr, ...] | None) -> Expr:
        if name[0] in "#@" or name == "T":  # Thymeleaf's own objects, beans and types
            return UNKNOWN
        if self._is_selecting and _SELECTED in self.page.variables:
            return self.member(self.page.variables[_SELECTED], name, offset, "", arguments)
        return templates.variable(self.builder, name)

    def member(self, of: Expr, name: str, offset: int, receiver: str, arguments: tuple[Expr, ...] | None) -> Expr:
        """A property is a getter, or else a field or a record's component."""
        if receiver[:1] == "#":
            return UNKNOWN
        if arguments is not None:
            return super().member(of, name, offset, receiver, arguments)
        title = name[:1].upper() + name[1:]
        getter, *others = (self.builder.attribute(of, each) for each in (f"get{title}", f"is{title}", name))
        self.page.use(member := self.builder.expr(First((getter, *others, getter))), offset, receiver)
        return templates.shown(self.builder, member)

    def _element(self, element: html.Element) -> None:
        ours = [(match[1], value) for name, value in element.attributes if (match := _ATTRIBUTE.fullmatch(name.text))]
        for name, value in sorted(ours, key=lambda each: _FIRST.index(each[0]) if each[0] in _FIRST else len(_FIRST)):
            values = self._values(value)
            if name == "each" and values:
                item, *others = re.findall(r"\w+", value.text.partition(":")[0]) or [""]
                self.page.variables |= {
                    **dict.fromkeys(others, UNKNOWN),
                    item: self.builder.expr(Element(values[0], ITERATE)),
                }
            elif name == "object" and values:
                self.page.variables[_SELECTED] = values[0]
            elif name == "with":
                names = re.findall(r"(?:^|,)\s*(\w+)\s*=(?!=)", value.text)
                self.page.variables |= zip(
                    names, values if len(values) == len(names) else [UNKNOWN] * len(names), strict=True
                )
            elif name in _TAKE_FRAGMENTS:
                self._take_fragments(value)

    def _take_fragments(self, value: html.Written) -> None:
        variables = tuple(each for each in self.page.variables.items() if each[0] != _SELECTED)
        context = self.builder.expr(Keyed(UNKNOWN, variables, (templates.own_context(self.builder),)))
        for fragment in _FRAGMENT.finditer(value.text):
            name = f"{fragment[1].removesuffix('.html')}.html"
            files.require(self.builder, name, self.page.point(value.offset + fragment.start(1)))
            templates.give(self.builder, name, context)

    def _values(self, written: html.Written) -> list[Expr]:
        if unclosed := re.search(r"[$*]\{", _EXPRESSION.sub("", written.text)):
            self.page.fail(written.offset, f"`{unclosed[0]}` is not closed")
        values = []
        for each in _EXPRESSION.finditer(written.text):
            self._is_selecting = each[1] == _SELECTED
            values.append(self.read(written.offset + each.start(2), _WORDS.sub(_respelled, each[2])))
        return values


def _respelled(word: re.Match[str]) -> str:
    return word[0] if word[0].startswith("'") else _OPERATORS.get(word[0], "$").ljust(len(word[0]))
