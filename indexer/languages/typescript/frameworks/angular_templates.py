"""Angular's templates. A name is a member of the component, unless the template binds it."""

import re

from ....channels import templates
from ....facts import Mention
from ....facts.expressions import ITERATE, UNKNOWN, Element, Expr, Provided
from ...base import html
from ...base.bindings import Bindings
from ...base.page import Page

SELECTOR, COMPONENT = "angular selector", "this"
_INTERPOLATION = r"\{\{(?P<shown>(?:(?!\{\{).)*?)\}\}"
_BLOCK = r"@(?P<block>if|else if|for|switch|case)\s*\((?P<heading>(?:[^()]|\((?:[^()]|\([^()]*\))*\))*)\)"
_IN_TEXT = re.compile(rf"{_INTERPOLATION}|{_BLOCK}|@let\s+(?P<name>[\w$]+)\s*=(?P<value>[^;]{{0,2000}});", re.DOTALL)
_PIPE = re.compile(r"""'[^']*'|"[^"]*"|(?<!\|)\|(?!\|)\s*(\w+)\s*:?""")
_CLAUSE = re.compile(
    r"\s*(?:(?:let\s+)?(?P<item>[\w$]+)\s+of\b|let\s+(?P<alias>[\w$]+)\s*=.*|(?:track(?:By)?|else|then|context)\b:?)?"
    r"(?P<value>.*?)(?:(?:^|\s)as\s+(?P<name>[\w$]+))?\s*",
    re.DOTALL,
)
_BINDING = re.compile(r"[\[(]+([\w.$-]+)[\])]+")
_BUILT_IN = re.compile(r"\$\w+|undefined")


class AngularTemplate(Bindings):
    def __init__(self, page: Page, component: Expr) -> None:
        super().__init__(page)
        self._component = component

    def read_all(self) -> None:
        text = html.without_comments(self.page.text)
        in_text = list(_IN_TEXT.finditer(text))
        masked = _IN_TEXT.sub(lambda match: "x" * len(match[0]), text)
        if unclosed := re.search(r"\{\{", masked):
            self.page.fail(unclosed.start(), "`{{` is not closed")
        found = list(html.elements(self.page.text, masked))
        for name, _ in (each for element in found for each in element.attributes):
            if name.text.startswith("#"):  # it holds for the whole template
                self.page.variables[name.text[1:]] = UNKNOWN
        ends = _ends_of_blocks(masked)
        for each in html.in_scopes(
            self.page, [*in_text, *found], lambda block: ends.get(block.end()) if block["block"] else None
        ):
            if isinstance(each, html.Element):
                self._element(each)
            elif each["name"]:
                self.page.variables[each["name"]] = self._expression(each.start("value"), each["value"])
            elif each["block"]:
                self._clauses(each.start("heading"), each["heading"])
            else:
                self._expression(each.start("shown"), each["shown"])

    def name(self, name: str, offset: int, arguments: tuple[Expr, ...] | None) -> Expr:
        if name == COMPONENT:
            return self._component
        return UNKNOWN if _BUILT_IN.fullmatch(name) else self.member(self._component, name, offset, "", arguments)

    def _element(self, element: html.Element) -> None:
        child = self._use_selector(element.tag) if "-" in element.tag.text else UNKNOWN
        for name, value in sorted(element.attributes, key=lambda each: not each[0].text.startswith("*")):
            binding = _BINDING.fullmatch(name.text)
            word = html.Written(binding[1], name.offset + binding.start(1)) if binding else name
            word = html.Written(word.text[1:], word.offset + 1) if word.text.startswith("*") else word
            if word.text.isidentifier() and not word.text.islower():
                self._use_selector(html.Written(f"[{word.text}]", word.offset))
            if child and word.text.isidentifier():  # an input or an output
                self.builder.refer(
                    Mention.LOOKUP, self.builder.attribute(child, word.text), self.page.point(word.offset)
                )
            if name.text.startswith("let-"):
                self.page.variables[name.text.removeprefix("let-")] = UNKNOWN
            elif name.text.startswith("*"):
                self._clauses(value.offset, value.text)
            elif binding:
                self._expression(value.offset, value.text.replace(";", ","))

    def _use_selector(self, selector: html.Written) -> Expr:
        """Gives an instance of its class."""
        named = self.builder.expr(Provided(SELECTOR, selector.text))
        self.builder.refer(Mention.STRING, named, self.page.point(selector.offset))
        return self.builder.expr(Provided(SELECTOR, "", named))

    def _clauses(self, offset: int, text: str) -> None:
        """`let item of items; trackBy: key`, or `user; as current`."""
        value = UNKNOWN
        for part in re.finditer(r"[^;]+", text):
            clause = _CLAUSE.fullmatch(text, *part.span())
            assert clause is not None
            value = (
                self._expression(offset + clause.start("value"), clause["value"]) if clause["value"].strip() else value
            )
            given = {
                clause["item"]: self.builder.expr(Element(value, ITERATE)),
                clause["alias"]: UNKNOWN,
                clause["name"]: value,
            }
            self.page.variables |= {name: each for name, each in given.items() if name}

    def _expression(self, offset: int, text: str) -> Expr:
        pipes = [each for each in _PIPE.finditer(text) if each[1]]
        for pipe in pipes:
            templates.use_helper(self.builder, "pipe", pipe[1], self.page.point(offset + pipe.start(1)))
            text = (
                text[: pipe.start()] + ("," if pipe[0].endswith(":") else "").ljust(len(pipe[0])) + text[pipe.end() :]
            )
        value = self.read(offset, text.replace("!.", " ."))
        return UNKNOWN if pipes else value


def _ends_of_blocks(masked: str) -> dict[int, int]:
    """By where the heading before each opening brace ends."""
    ends, opened = {}, list[int]()
    for each in re.finditer(r"(?<!\s)\s*\{|\}", masked):
        if each[0] != "}":
            opened.append(each.start())
        elif opened:
            ends[opened.pop()] = each.end()
    return ends
