"""Reads and writes the small pieces of Python that a move changes, keeping the layout around them."""

import re

from tree_sitter import Node

from ..base.moving import TextEdit
from ..base.trees import text_of


def compact(node: Node | None) -> str:
    return re.sub(r"[\s\\]", "", text_of(node))


def import_statement(package: str, item: str) -> str:
    return f"from {package} import {item}" if package else f"import {item}"


def is_variable(identifier: Node) -> bool:
    parent = identifier.parent
    if parent is None or parent.type == "aliased_import":
        return False
    if parent.type == "dotted_name":  # in an import, or in a pattern of `match`
        return identifier.prev_sibling is None and parent.parent is not None and "pattern" in parent.parent.type
    field = {"attribute": "attribute", "keyword_argument": "name"}.get(parent.type)
    return field is None or parent.child_by_field_name(field) != identifier


def is_in_all(string: Node) -> bool:
    statement = string.parent and string.parent.parent
    return statement is not None and text_of(statement.child_by_field_name("left")) == "__all__"


def separator_after(statement: Node) -> str:
    """What goes between this statement and a new one after it."""
    root = statement
    while root.parent:
        root = root.parent
    end = statement.start_byte - root.start_byte
    before = (root.text or b"")[max(0, end - statement.start_point.column) : end].decode(errors="replace")
    return "; " if before.strip() else f"\n{before}"


def statement_after(statement: Node, text: str) -> TextEdit:
    """A comment on the statement's line, such as `# noqa`, stays with it."""
    separator, last = separator_after(statement), statement
    if separator != "; " and (comment := statement.next_sibling) and comment.is_extra:
        last = comment if comment.start_point.row == statement.end_point.row else statement
    return TextEdit(last.end_byte, last.end_byte, separator + text)


def removal(item: Node, items: list[Node]) -> TextEdit:
    """Of one item of a list, with its comma."""
    at = items.index(item)
    if items[at + 1 :]:
        return TextEdit(item.start_byte, items[at + 1].start_byte, "")
    before, comma = item.prev_sibling, item.next_sibling
    if comma and comma.type == ",":
        return TextEdit(before.end_byte if before else item.start_byte, comma.end_byte, "")
    return TextEdit(before.start_byte if before and before.type == "," else item.start_byte, item.end_byte, "")
