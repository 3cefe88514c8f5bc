"""The examples in documentation comments, which `cargo test` compiles and runs."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Parser, Range

from ....graph.model import Kind
from ...facts import MODULE, Mention, Point, Trait
from ...facts.scopes import Scope
from .lowering import RustLowering
from .vocabulary import DOCTEST

_COMMENTS = re.compile(rb"(?m)(?:^[ \t]*//(?:/(?!/)|!).*(?:\n|\Z))+")
_MARKER = re.compile(rb"[ \t]*//[/!](?:[ \t]*#(?=\s|$))?")  # a line after `#` is hidden from readers, but runs
_FENCE = re.compile(rb"[ \t]*//[/!][ \t]*(`{3,}|~{3,})([^`]*)")
_COMPILED = re.compile(rb"rust|should_panic|no_run|test_harness|standalone_crate|edition\d+|ignore-[\w-]+")


class Example(NamedTuple):
    row: int  # of its opening fence
    lines: list[Range]  # its code, without the marks of the comment


def read_doctests(low: RustLowering) -> None:
    """Each is a test that is built as a crate of its own, so it sees none of the names around it."""
    for example in _examples(low.code):
        root = Parser(low.grammar, included_ranges=example.lines).parse(low.code).root_node
        rows = example.row, example.lines[-1].start_point[0] + 1
        test = low.define(DOCTEST, Kind.FUNCTION, Point(example.row, 0), rows, MODULE)
        test.traits |= Trait.TEST | Trait.TEST_CODE
        test.signature = DOCTEST
        with low.inside(Scope(None)):
            low.source = low.scope.function = test
            low.scope.owner = low.define_anonymous(Kind.NAMESPACE)
            low.read_items(root.named_children)
            if main := low.members(low.scope.owner.qualified_name).get("main"):
                low.refer(Mention.FIXTURE, main, test.at)


def _examples(code: bytes) -> Iterator[Example]:
    row, counted = 0, 0
    for comment in _COMMENTS.finditer(code) if b"```" in code or b"~~~" in code else ():
        row, counted = row + code.count(b"\n", counted, comment.start()), comment.start()
        start, fence, example = comment.start(), b"", None
        for number, line in enumerate(comment[0].splitlines(keepends=True), row):
            match = _FENCE.fullmatch(line)
            if match and not fence:
                is_compiled = all(map(_COMPILED.fullmatch, re.findall(rb"[^\s,]+", match[2])))
                fence, example = match[1], Example(number, []) if is_compiled else None
            elif match and match[1].startswith(fence) and not match[2].strip():
                if example and example.lines:
                    yield example
                fence, example = b"", None
            elif example and (marker := _MARKER.match(line)):
                example.lines.append(
                    Range((number, marker.end()), (number + 1, 0), start + marker.end(), start + len(line))
                )
            start += len(line)
