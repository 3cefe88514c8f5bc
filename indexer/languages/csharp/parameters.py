"""The entries of a list of parameters. The grammar gives one with `params` no node of its own."""

from typing import NamedTuple

from tree_sitter import Node

from ..base.trees import children


class WrittenParameter(NamedTuple):
    node: Node  # for `params`, that word
    name: Node | None
    type: Node | None = None
    default: Node | None = None
    is_rest: bool = False

    @property
    def is_array(self) -> bool:
        return self.type is not None and (self.type.text or b"").rstrip(b"?").endswith(b"]")


def value_after(node: Node, sign: str = "=") -> Node | None:
    """What follows a sign among the children of a node."""
    at = next((each.end_byte for each in node.children if each.type == sign), node.end_byte)
    return next((each for each in node.children if each.start_byte >= at and not each.is_extra), None)


def entries_of(listed: Node | None) -> list[WrittenParameter]:
    if listed is None or listed.type == "implicit_parameter":
        return [WrittenParameter(listed, listed)] if listed else []
    entries = [
        WrittenParameter(each, each.child_by_field_name("name"), each.child_by_field_name("type"), value_after(each))
        for each in children(listed)
        if each.type == "parameter"
    ]
    for word in (each for each in listed.children if each.type == "params"):
        entries.append(
            WrittenParameter(word, listed.child_by_field_name("name"), listed.child_by_field_name("type"), None, True)
        )
    return entries
