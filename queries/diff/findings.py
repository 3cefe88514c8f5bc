"""What is known of a change so far, and how a place becomes a break."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from ...graph.confidence import confidence_of
from ...graph.evidence import Rule
from ...graph.model import symbol_id
from ...indexer.languages.base.calling import Fault
from ...indexer.languages.base.trees import ancestors
from ...indexer.pipeline.versions.version import Version
from ...indexer.resolver import Declaration, File
from ...indexer.sources.kinds import is_source, language_in
from ...indexer.text import as_quoted, column_of, line_of
from ..answers import Break
from .doubts.doubt import Doubt

_STATEMENT = re.compile(r".*_(?:statement|declaration|definition|item)|jsx_(?:opening|self_closing)_element|decorator")
_LONGEST_STATEMENT = 12  # in lines. A longer one, such as a table, may well have several faults
_LINES_OF_CONTEXT = 3


class Findings(NamedTuple):
    breaks: list[Break]
    doubts: list[Doubt]
    notes: list[str]


def break_at(
    version: Version, at: tuple[str, int, int], cause: Declaration, fault: Fault, evidence: str = Rule.DECLARED
) -> Iterator[Break]:
    """`at` is a path, a line and a byte within it. Nothing, if the lines before say that it is wrong on purpose."""
    path, line, byte = at
    file, lines = version.view.file(path), version.lines(path)
    if not language_in(file).calling.expects_failure.search("\n".join(lines[max(line - _LINES_OF_CONTEXT, 0) : line])):
        yield Break(
            path=path,
            line=line,
            symbol=cause.id,
            source=symbol_id(path, symbol_around(file, line)),
            rule=fault.rule,
            reason=fault.reason,
            confidence=confidence_of(evidence),
            text=as_quoted(line_of(lines, line)),
            column=column_of(line_of(lines, line), byte),
        )


def symbol_around(file: File, line: int) -> str:
    places = file.facts.places.items()
    sizes = (
        (each.last_line - each.first_line, not name, name)
        for name, each in places
        if each.first_line <= line <= each.last_line
    )
    return min(sizes, default=(0, False, ""))[2]


def statement_at(version: Version, path: str, line: int, column: int) -> Node | None:
    """The smallest around a place."""
    at = line - 1, max(column, 0)
    node = version.root(path).named_descendant_for_point_range(at, at)
    return next((each for each in (node, *ancestors(node)) if _STATEMENT.fullmatch(each.type)), None) if node else None


def statement_lines(version: Version, path: str, line: int, column: int) -> range:
    """Without the body of a function or a loop."""
    if (statement := statement_at(version, path, line, column)) is None:
        return range(line, line + 1)
    body = statement.child_by_field_name("body") or statement.child_by_field_name("consequence")
    last = body.start_point[0] if body else statement.end_point[0]
    return range(statement.start_point[0] + 1, max(last + 1, line) + 1)


def explained_lines(version: Version, breaks: list[Break]) -> set[tuple[str, int]]:
    """One fault is told once, though one rule points at an argument and another at the called name."""
    found = {(each.path, each.line) for each in breaks}
    for each in (each for each in breaks if is_source(each.path) and each.path in version.digests):
        if len(lines := statement_lines(version, each.path, each.line, each.column - 1)) <= _LONGEST_STATEMENT:
            found.update((each.path, line) for line in lines)
    return found
