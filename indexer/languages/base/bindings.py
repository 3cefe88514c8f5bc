"""The expressions of template languages that are near enough to JavaScript for its grammar: Angular's and Spring's."""

import functools
import re

import tree_sitter_javascript
from tree_sitter import Language as Grammar
from tree_sitter import Node, Parser

from ...facts.expressions import INDEX, SCALAR, UNKNOWN, Call, Element, Expr
from .page import Page
from .trees import children, field


@functools.cache
def _parser() -> Parser:
    return Parser(Grammar(tree_sitter_javascript.language()))


class Bindings:
    """A language says what its names and members mean."""

    def __init__(self, page: Page) -> None:
        self.page, self.builder = page, page.builder
        self._start = 0

    def name(self, name: str, offset: int, arguments: tuple[Expr, ...] | None) -> Expr:
        """For one that the template does not bind. With `arguments` it is called."""
        raise NotImplementedError

    def member(self, of: Expr, name: str, offset: int, receiver: str, arguments: tuple[Expr, ...] | None) -> Expr:
        member = self.builder.attribute(of, name)
        call = UNKNOWN if arguments is None else self.builder.expr(Call(member, arguments))
        self.page.use(member, offset, receiver, call)
        return call or member

    def read(self, offset: int, respelled: str) -> Expr:
        """`respelled` is the page's text from the offset on, with JavaScript's words in the place of its own."""
        self._start = offset - 1
        # With one byte for each character, an offset in the tree is one in the text.
        code = re.sub(r"[^\0-\x7f]", "x", f"({respelled})").encode()
        return self._visit(_parser().parse(code).root_node)

    def _text(self, node: Node) -> str:
        return self.page.text[self._start + node.start_byte : self._start + node.end_byte]

    def _visit(self, node: Node | None, arguments: tuple[Expr, ...] | None = None) -> Expr:
        if node is None:
            return UNKNOWN
        match node.type:
            case "identifier" | "shorthand_property_identifier" | "this":
                name = self._text(node)
                if name in self.page.variables:
                    return self.page.variables[name]
                return self.name(name, self._start + node.start_byte, arguments)
            case "member_expression" if (first := field(node, "object")) and (last := field(node, "property")):
                receiver = self._text(field(first, "property") or first) if first.type != "call_expression" else ""
                return self.member(
                    self._visit(first), self._text(last), self._start + last.start_byte, receiver, arguments
                )
            case "call_expression":
                given = tuple(map(self._visit, children(field(node, "arguments"))))
                return self._visit(field(node, "function"), given)
            case "subscript_expression":
                self._visit(field(node, "index"))
                return self.builder.expr(Element(self._visit(field(node, "object")), INDEX))
            case "string":
                return self.builder.string(self._text(node)[1:-1])
            case "number" | "true" | "false":
                return SCALAR
            case _:
                values = [self._visit(each) for each in children(node)]
                is_transparent = node.type in ("program", "expression_statement", "parenthesized_expression")
                return values[0] if is_transparent and len(values) == 1 else UNKNOWN
