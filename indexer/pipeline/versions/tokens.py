"""The code of each symbol, in a form that formatting and comments do not change, and that any other edit does."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import accumulate

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import MODULE, FileFacts
from ...languages.base.parsing import SyntaxTree
from ...sources.extraction import dialect_of
from .imports import ImportItem, items_of
from .literals import is_literal, pieces_of, squeezed
from .spans import Span, Spans

_PUNCTUATION = frozenset({",", ";", "(", ")", "\n"})  # the shape of the tree says what they say
_IN_ORDER = (Kind.FIELD, Kind.VARIABLE, Kind.CONSTANT, Kind.ROUTE)  # it matters where these stand
_COMMENT_LINES = re.compile(rb".*\n(?:[ \t]*(?://|/?\*).*\n)*+")
_OPEN, _CLOSE = b"(", b")"


class Tokens:
    """A symbol's own code is its span, less the spans of the symbols within it."""

    def __init__(self, path: str, tree: SyntaxTree, facts: FileFacts) -> None:
        dialect = dialect_of(path)
        self._parsing, self._rules = dialect.parsing, dialect.tokens
        self._facts = facts
        self._root, self._written = tree.root, tree.written
        self._code = self._parsing.carve(tree.respelled)  # what the tree is of
        self._spans = Spans(self._root, self._code, facts, self._rules.enumerations)
        self._numbers: dict[int, dict[int, bytes]] = {}  # by the ids of an enumeration and its member

    def differ(self, other: Tokens, name: str) -> bool:
        """Whether a symbol's own code is another there. The imports of a file are compared apart."""
        if self._beside(name) != other._beside(name):
            return True
        if self._raw(name) == other._raw(name):
            return False
        common = set(self._spans.inner.get(name, ())).intersection(other._spans.inner.get(name, ()))
        return self.own(name, common) != other.own(name, common)

    def own(self, name: str, marked: Collection[str] = ()) -> list[bytes]:
        """Those of the symbols within it that are `marked` leave their name, if their order matters."""
        inner, definitions = self._spans.inner.get(name, []), self._facts.definitions
        marks = [each for each in inner if each in marked and definitions[each].kind in _IN_ORDER]
        return list(self._walk(name, inner, marks, with_imports=not self._holds_imports(name)))

    def whole(self, name: str) -> list[bytes]:
        return list(self._walk(name, [], [], with_imports=False))

    @cached_property
    def imports(self) -> list[ImportItem]:
        """Those outside functions and types, in order."""
        bodies = {node.id for name, node in self._spans.nodes.items() if not self._holds_imports(name)}
        found, todo = [], [self._root]
        while todo:
            node = todo.pop()
            if node.type in self._rules.imports:
                found += items_of(node, self._code)
            elif node.id not in bodies:
                todo += reversed(node.named_children)
        return found

    def _holds_imports(self, name: str) -> bool:
        return name == MODULE or self._facts.definitions[name].kind == Kind.NAMESPACE

    def _raw(self, name: str) -> list[bytes]:
        """Quick to compare: where it is the same, so are the tokens."""
        start, end = self._spans.of.get(name, (0, 0))
        pieces = []
        for inner in self._spans.inner.get(name, ()):
            inner_start, inner_end = self._spans.of[inner]
            pieces += [self._code[start:inner_start], inner.encode(errors="replace")]
            start = max(start, inner_end)
        return [*pieces, self._code[start:end]]

    # What the tree of a symbol's span does not show

    def _beside(self, name: str) -> tuple[object, ...]:
        node = self._spans.nodes.get(name)
        around = (self._setting(node, self._spans.outer[name]), self._number(node)) if node else ([], b"")
        return *around, squeezed(b"\n".join(self._unparsed.get(name, ()))), self._directives.get(name)

    def _setting(self, node: Node, outer: str) -> list[bytes]:
        """What a declaration stands in: `export default`, a branch, or `int a, b` with its type."""
        found, (start, end), parent = [], self._spans.of[outer], node.parent
        if parent is not None and parent.parent is not None and parent.type.endswith(("declaration", "statement")):
            keywords = [each for each in parent.children[:4] if not each.is_named and each.type.isalpha()]
            shared = filter(None, [*keywords, parent.child_by_field_name("type")])
            found += [b"".join(self._text(each).split()) for each in shared if not _holds(each, node)]
        while parent is not None and parent.parent is not None and start < parent.start_byte + (outer == MODULE):
            if parent.end_byte <= end and self._rules.spellings.get(parent.type, True):
                found.append(parent.type.encode())
            parent = parent.parent
        return found

    def _number(self, member: Node) -> bytes:
        """The value of an enumeration's member may be that of the last one that has its own, counted on."""
        parent = member.parent
        if parent is None or parent.type not in self._rules.enumerations:
            return b""
        if parent.id not in self._numbers:
            numbers = self._numbers[parent.id] = {}
            members = [each for each in parent.named_children if not each.is_extra and each.type != "attribute_item"]
            last, since = b"", 0
            for position, each in enumerate(members):
                if value := each.child_by_field_name("value"):
                    last, since = b"".join(self._text(value).split()), position
                if b"iota" in last or not value:
                    numbers[each.id] = b"%s %d" % (last, position if b"iota" in last else position - since)
        return self._numbers[parent.id].get(member.id, b"")

    @cached_property
    def _unparsed(self) -> dict[str, list[bytes]]:
        """What the grammar was not shown: a component's markup, a macro, a keyword that it lacks."""
        found = defaultdict(list)
        if self._parsing.strip_data(self._written) != self._code:
            at = 0
            for line in self._written.split(b"\n"):
                if line != (shown := self._code[at : at + len(line)]):
                    hidden = [
                        column for column, pair in enumerate(zip(line, shown, strict=False)) if pair[0] != pair[1]
                    ]
                    if hidden and (stretch := line[hidden[0] : hidden[-1] + 1].strip()):
                        found[self._symbol_at(at + hidden[0])].append(stretch)
                at += len(line) + 1
        return found

    @cached_property
    def _directives(self) -> dict[str, list[bytes]]:
        """One that stands right above a symbol is that symbol's."""
        found, pattern = defaultdict(list), self._rules.directives
        below = {self._written.rfind(b"\n", 0, span[0]) + 1: name for name, span in self._spans.of.items() if name}
        for match in pattern.finditer(self._written) if pattern else ():
            name, comments = self._symbol_at(match.start()), _COMMENT_LINES.match(self._written, match.end() - 1)
            if comments and (following := below.get(comments.end())) and self._spans.outer[following] == name:
                name = following
            found[name].append(match[0].strip())
        return found

    def _symbol_at(self, at: int) -> str:
        name, spans = MODULE, self._spans.of
        while inner := self._spans.inner.get(name):
            index = bisect_right(inner, at, key=lambda each: spans[each][0]) - 1
            if index < 0 or spans[inner[index]][1] <= at:
                break
            name = inner[index]
        return name

    # The tree

    def _text(self, node: Node) -> bytes:
        return self._code[node.start_byte : node.end_byte]

    def _top(self, name: str) -> Node:
        """The node that holds a symbol's span."""
        span, node = self._spans.of.get(name, (0, 0)), self._spans.nodes.get(name)
        if node is not None and node.byte_range == span:
            return node
        return (name != MODULE and self._root.descendant_for_byte_range(*span)) or self._root

    def _walk(self, name: str, left_out: list[str], marked: list[str], with_imports: bool) -> Iterator[bytes]:
        rules, is_comment, spans = self._rules, self._parsing.is_comment, self._spans.of
        start, end = spans.get(name, (0, 0))
        holes, marks = _Holes([spans[each] for each in left_out]), marked[::-1]
        # Each entry is a node, a token, or the mark that closes a node. A node that turns out empty leaves no mark.
        todo: list[Node | bytes | None] = [self._top(name)]
        opened: list[bytes] = []
        while todo:
            entry = todo.pop()
            if entry is None:
                if opened:
                    opened.pop()
                else:
                    yield _CLOSE
                continue
            if isinstance(entry, bytes):
                yield from opened
                opened.clear()
                yield entry
                continue
            (first, last), kind = entry.byte_range, entry.type
            if last <= start or first >= end or first == last or is_comment(entry):
                continue
            if holes.cover(first, last):
                while marks and spans[marks[-1]][0] < last:
                    todo.append(b"<%s>" % marks.pop().encode(errors="replace"))
                continue
            if kind in _PUNCTUATION or (kind in rules.imports and not with_imports):
                continue
            label = rules.spellings.get(kind, kind)
            if not entry.child_count:
                if label:
                    todo.append(squeezed(self._text(entry)) if kind == "preproc_arg" else self._text(entry))
                continue
            is_inside = start <= first and last <= end
            if label and is_inside:
                opened.append(_OPEN + label.encode())
                todo.append(None)
            todo += reversed(list(self._parts(entry)) if is_inside else entry.children)

    def _parts(self, node: Node) -> Iterator[Node | bytes]:
        if is_literal(node):
            yield from pieces_of(node, self._code)
            return
        rules, children = self._rules, node.children
        is_punctuated, is_transparent = node.type in rules.punctuated, rules.spellings.get(node.type) == ""
        commas = sum(each.type == "," for each in children) if is_punctuated else 0
        at = node.start_byte
        for child, following in zip(children, [*children[1:], None], strict=True):
            yield from self._code[at : child.start_byte].replace(b"\\\n", b"").split()  # the grammar hides some words
            at = child.end_byte
            if is_punctuated and child.type in (";", "empty_statement"):
                yield b";"
            elif is_punctuated and child.type == ",":
                # A comma at the end is a formatter's, unless it alone makes a tuple.
                is_last = following is None or (not following.is_named and following.next_sibling is None)
                if not is_last or (commas == 1 and node.type in rules.made_by_comma):
                    yield b","
            elif is_transparent and not child.is_named:
                if child.type.isalpha() or (child.type == "|" and child.prev_sibling is not None):
                    yield child
            else:
                yield child
        yield from self._code[at : node.end_byte].split()
        if not is_transparent and len(children) == 2 and children[0].type == "(" and children[1].type == ")":
            yield b"()"


class _Holes:
    """Spans that are left out, in the order of their starts."""

    def __init__(self, spans: list[Span]) -> None:
        self._starts = [start for start, _ in spans]
        self._furthest = list(accumulate((end for _, end in spans), max))

    def cover(self, first: int, last: int) -> bool:
        count = bisect_left(self._starts, first + 1)
        return count > 0 and last <= self._furthest[count - 1]


def _holds(outer: Node, inner: Node) -> bool:
    return outer.start_byte <= inner.start_byte < outer.end_byte
