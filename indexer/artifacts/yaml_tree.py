"""YAML and JSON as nodes that know their places. Nothing is constructed, and no alias is expanded."""

import re
from collections.abc import Iterator

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from ..facts import Point
from ..text import Unreadable

_MOST_NODES = 2_000_000  # with every alias expanded
_DEEPEST = 200
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def documents(text: str, is_json: bool = False) -> list[Node]:
    """Raises `Unreadable`, with the cause."""
    if is_json:  # all that JSON allows and YAML does not
        text = re.sub(r"\\u[dD][89a-fA-F]..|[\t\x7f-\x9f\u2028\u2029]", lambda each: " " * len(each[0]), text)
    try:
        _check_size(text)
        return [each for each in yaml.compose_all(text, _LOADER) if each]
    except yaml.YAMLError as error:
        mark, cause = (
            getattr(error, "problem_mark", None),
            getattr(error, "problem", "it has a character that is not allowed"),
        )
        raise Unreadable(f"not valid YAML: {cause}" + (f", at line {mark.line + 1}" if mark else "")) from None


def _check_size(text: str) -> None:
    """From the events, since composing recurses without a limit."""
    count, sizes, open_nodes = 0, {}, []
    for event in yaml.parse(text, _LOADER):
        if isinstance(event, yaml.AliasEvent):
            is_within_itself = any(anchor == event.anchor for anchor, _ in open_nodes)
            count += _MOST_NODES if is_within_itself else sizes.get(event.anchor, 1)
        elif isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event.anchor, count))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = open_nodes.pop()
            sizes[anchor] = count - before
        count += 1
        if count > _MOST_NODES:
            raise Unreadable(f"its aliases expand to more than {_MOST_NODES:,} values")
        if len(open_nodes) > _DEEPEST:
            raise Unreadable(f"it is nested more than {_DEEPEST} levels deep")


def entries(node: Node | None) -> list[tuple[Node, Node]]:
    """Of a mapping, with those that `<<` merges into it."""
    own = node.value if isinstance(node, MappingNode) else []
    merged = (
        each for key, value in own if key.value == "<<" for one in items(value) or [value] for each in entries(one)
    )
    return [*merged, *((key, value) for key, value in own if isinstance(key, ScalarNode) and key.value != "<<")]


def items(node: Node | None) -> list[Node]:
    return node.value if isinstance(node, SequenceNode) else []


def at(node: Node | None, *keys: str) -> Node | None:
    for wanted in keys:
        node = next((value for key, value in reversed(entries(node)) if key.value == wanted), None)
    return node


def text_of(node: Node | None) -> str:
    return node.value if isinstance(node, ScalarNode) else ""


def point_of(node: Node) -> Point:
    return Point(node.start_mark.line, node.start_mark.column)


def last_row_of(node: Node) -> int:
    """A block ends where the next thing starts, so its last value tells."""
    while not isinstance(node, ScalarNode) and node.value and not getattr(node, "flow_style", False):
        last = node.value[-1][1] if isinstance(node, MappingNode) else node.value[-1]
        if last.start_mark.index < node.start_mark.index:  # an alias
            break
        node = last
    return max(node.start_mark.line, node.end_mark.line - (not node.end_mark.column))


def walk(root: Node) -> Iterator[Node]:
    """Each node once."""
    todo, seen = [root], set()
    while todo:
        if id(node := todo.pop()) not in seen:
            seen.add(id(node))
            yield node
            todo += reversed([value for _, value in node.value] if isinstance(node, MappingNode) else items(node))
