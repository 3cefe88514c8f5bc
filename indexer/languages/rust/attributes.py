"""What the attributes of an item say: tests, code for tests alone, derived traits and the path of a module."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from tree_sitter import Node

from ..lowering import only_child

# `#[test]`, `#[tokio::test]`, and the like of `#[rstest]` and `#[test_case(...)]`
_TEST = re.compile(r"(?:\w+::)*(?:test|rstest|test_case|quickcheck|proptest|\w+_test)\s*(?:\(.*)?", re.DOTALL)
_FOR_TESTS = re.compile(r"cfg\((?:test\)|all\((?:[^()]*,|(?:[^()]*\([^()]*\))+[^()]*,)?test[,)])")
_PATH = re.compile(r'path\s*=\s*r?#*"(.*?)"')


class Attributes:
    def __init__(self, items: Sequence[Node], text: Callable[[Node], str]) -> None:
        self.first_row = items[0].start_point[0] if items else None
        self._nodes = list(filter(None, map(only_child, items)))
        self._texts = list(map(text, self._nodes))

    @property
    def is_test(self) -> bool:
        return any(map(_TEST.fullmatch, self._texts))

    @property
    def is_for_tests(self) -> bool:
        return self.is_test or any(_FOR_TESTS.match("".join(each[:200].split())) for each in self._texts)

    @property
    def paths(self) -> list[str]:
        """There may be several, each under a `cfg_attr`."""
        return [match[1] for each in self._texts if (match := _PATH.search(each)) and not each.startswith("doc")]

    def has(self, name: str) -> bool:
        return any(each.partition("(")[0].strip() == name for each in self._texts)

    def derived(self) -> list[Node]:
        written = zip(self._nodes, self._texts, strict=True)
        lists = (node.child_by_field_name("arguments") for node, text in written if text.startswith("derive"))
        return [name for each in lists if each for name in each.named_children if name.type == "identifier"]
