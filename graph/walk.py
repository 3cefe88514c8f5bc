"""The one walk over anything that leads to something else: users, overrides, subclasses or members."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

_Node = TypeVar("_Node", bound=Hashable)


def walk(starts: Iterable[_Node], following: Callable[[_Node], Iterable[_Node]]) -> Iterator[_Node]:
    """The starts and all that they lead to, each once and the nearest first. It goes only as far as it is asked to."""
    todo = list(dict.fromkeys(starts))
    seen = set(todo)
    for node in todo:
        yield node
        for each in following(node):
            if each not in seen:
                seen.add(each)
                todo.append(each)
