"""What the attributes of an item say: tests, code for tests alone, derived traits and the path of a module."""

import re
from collections.abc import Callable, Iterator, Sequence

from tree_sitter import Node

from ..base.trees import only_child, text_of

# `#[test]`, `#[tokio::test]`, and the like of `#[rstest]` and `#[test_case(...)]`
_TEST = re.compile(r"(?:\w+::)*(?:test|rstest|test_case|quickcheck|proptest|\w+_test)\s*(?:\(.*)?", re.DOTALL)
_FOR_TESTS = re.compile(r"cfg\((?:test\)|all\((?:[^()]*,|(?:[^()]*\([^()]*\))+[^()]*,)?test[,)])")
_EXPORT = re.compile(r"(?:unsafe\s*\(\s*)?(?:no_mangle|export_name|wasm_bindgen|panic_handler)\b")
_PROCEDURAL = re.compile(r"proc_macro(?:_attribute|_derive\s*\(\s*(\w+))?")
_PATH = re.compile(r'path\s*=\s*r?#*"(.*?)"')


class ItemAttributes:
    def __init__(self, items: Sequence[Node], text: Callable[[Node], str]) -> None:
        self.first_row = items[0].start_point[0] if items else None
        self.nodes = list(filter(None, map(only_child, items)))
        self._texts = list(map(text, self.nodes))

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

    @property
    def is_called_from_outside(self) -> bool:
        return any(map(_EXPORT.match, self._texts))

    def macro_defined(self, function: str) -> str:
        """The name of the procedural macro that a function is, if it is one."""
        match = next(filter(None, map(_PROCEDURAL.match, self._texts)), None)
        return (match[1] or function) if match else ""

    def has(self, name: str) -> bool:
        return any(each.partition("(")[0].strip() == name for each in self._texts)

    def derived(self) -> list[Node]:
        written = zip(self.nodes, self._texts, strict=True)
        lists = (node.child_by_field_name("arguments") for node, text in written if text.startswith("derive"))
        return [name for each in lists if each for name in each.named_children if name.type == "identifier"]


def with_attributes(nodes: Sequence[Node], text: Callable[[Node], str]) -> Iterator[tuple[Node, ItemAttributes]]:
    """The grammar puts attributes beside what they belong to."""
    pending: list[Node] = []
    for each in nodes:
        if each.type == "attribute_item":
            pending.append(each)
        elif each.type != "inner_attribute_item" and (not each.is_extra or each.is_error):
            yield each, ItemAttributes(pending, text)
            pending = []


def attributes_before(item: Node) -> set[str]:
    """As they are written."""
    found, before = set(), item.prev_named_sibling
    while before is not None and (before.is_extra or before.type == "attribute_item"):
        found.add(text_of(before))
        before = before.prev_named_sibling
    return found
