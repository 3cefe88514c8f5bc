"""The elements of an HTML template, with the places of their attributes."""

import functools
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import tree_sitter_html
from tree_sitter import Language as Grammar
from tree_sitter import Node, Parser

from ...facts.expressions import Expr
from .page import Page


class Written(NamedTuple):
    text: str
    offset: int


class Element(NamedTuple):
    tag: Written
    attributes: list[tuple[Written, Written]]  # one without a value has an empty one
    end: int  # of its content


@functools.cache
def _parser() -> Parser:
    return Parser(Grammar(tree_sitter_html.language()))


def elements(text: str, masked: str) -> Iterator[Element]:
    """In the order of the text. `masked` is that, with whatever is no HTML blanked. Offsets are in characters."""

    def written(node: Node) -> Written:
        return Written(text[node.start_byte : node.end_byte], node.start_byte)

    todo = [_parser().parse(re.sub(r"[^\0-\x7f]", "x", masked).encode()).root_node]
    while todo:
        node = todo.pop()
        if node.type not in ("start_tag", "self_closing_tag"):
            todo += reversed(node.named_children)
        elif (parts := node.named_children) and node.parent:
            pairs = (each.named_children for each in parts[1:] if each.type == "attribute")
            attributes = [
                (written(each[0]), _unquoted(written(each[-1])) if each[1:] else Written("", 0)) for each in pairs
            ]
            yield Element(written(parts[0]), attributes, node.parent.end_byte)


def in_scopes(
    page: Page,
    parts: Iterable[Element | re.Match[str]],
    end_of: Callable[[re.Match[str]], int | None] = lambda match: None,
) -> Iterator[Element | re.Match[str]]:
    """In their order. A variable that an element or a block binds is forgotten where that ends."""
    scopes: list[tuple[int, dict[str, Expr]]] = []  # where each ends, and the variables after it
    for each in sorted(parts, key=_start):
        while scopes and scopes[-1][0] <= _start(each):
            page.variables = scopes.pop()[1]
        if (end := each.end if isinstance(each, Element) else end_of(each)) is not None:
            scopes.append((end, dict(page.variables)))
        yield each


def _start(part: Element | re.Match[str]) -> int:
    return part.tag.offset if isinstance(part, Element) else part.start()


def _unquoted(value: Written) -> Written:
    return Written(value.text[1:-1], value.offset + 1) if value.text[:1] in ("'", '"') else value


def without_comments(text: str) -> str:
    return re.sub(r"<!--.*?(?:-->|\Z)", lambda match: " " * len(match[0]), text, flags=re.DOTALL)
