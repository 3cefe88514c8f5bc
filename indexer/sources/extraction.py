"""From the bytes of one file to its facts, whatever those bytes are."""

import re
import sys
from collections.abc import Iterator

from tree_sitter import Node, Range

from ..conventions import Conventions
from ..facts import FileFacts
from ..facts.builder import FactsBuilder
from ..folders import suffix_of
from ..languages.base.dialect import Dialect
from ..languages.base.framework import Hooks
from ..languages.base.lowering import ParsedCode
from ..languages.base.parsing import Parsing, new_deadline
from ..text import Unreadable, source_text
from .kinds import artifact_of, is_embedded, is_opened, language_of

_DEEPEST_RECURSION = 4000
MINIFIED = "it is minified"
_LONGEST_LINE = 1_000_000  # the tree of a line of data takes 250 times its size
_MINIFIED_SIZE, _MINIFIED_LINE = 2000, 500  # from this size, this many bytes to the average line
_CONFLICT_MARKER = re.compile(rb"^(?:<{7}|>{7}|\|{7})(?: .*)?$|^={7}$", re.MULTILINE)


def dialect_of(path: str) -> Dialect:
    language = language_of(path)
    assert language is not None
    return language.dialect(suffix_of(path))


def parsing_of(path: str) -> Parsing:
    return dialect_of(path).parsing


def hooks_for(path: str) -> Hooks:
    language = language_of(path)
    return language.hooks if language and language.hooks else Hooks()


def extract(path: str, data: bytes, conventions: Conventions | None = None) -> FileFacts:
    """The path only picks the language, or the kind of artifact."""
    text = source_text(path, data if is_opened(path) else b"")
    if "\0" in text[:8000]:
        raise Unreadable("it is binary")
    if artifact := artifact_of(path):
        return artifact.read(path.rpartition("/")[2], text)
    if ".min." in path.rpartition("/")[2] or (not is_embedded(path) and _is_minified(text)):
        raise Unreadable(MINIFIED)
    if len(text) > _LONGEST_LINE and not is_embedded(path) and max(map(len, text.split("\n"))) > _LONGEST_LINE:
        raise Unreadable(f"it has a line of more than {_LONGEST_LINE // 1_000_000} MB")
    dialect = dialect_of(path)
    parsing, whole = dialect.parsing, text.encode(errors="replace")
    code, problem = parsing.carve(whole), ""
    if conflict := re.search(rb"^<{7} ", code, re.MULTILINE):
        line = code.count(b"\n", 0, conflict.start()) + 1
        code, problem = _CONFLICT_MARKER.sub(b"", code), f"conflict markers at line {line}"
    deadline = new_deadline()
    root = parsing.parse_carved(code, deadline)
    if root.has_error and (respelled := parsing.respell(code)) != code:
        other = parsing.parse_carved(respelled, deadline)
        root, code = (root, code) if other.has_error and _errors(other) >= _errors(root) else (other, respelled)
    statements = root.named_children
    if root.has_error:
        problem = (
            problem
            or f"syntax error, or syntax that the parser does not know, at line {_first_error(root).start_point[0] + 1}"
        )
        statements = list(_recovered(parsing, code, root, deadline))
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _DEEPEST_RECURSION))
    written = None if conflict else whole
    parsed = ParsedCode(code, statements, parsing.grammar, written, hooks_for(path), conventions or Conventions())
    try:
        facts = dialect.lower(parsed)
    except RecursionError:
        raise Unreadable("it is nested too deeply") from None
    facts.problem = problem
    return facts


def nothing() -> FileFacts:
    """The facts of a skipped file: it can still be imported."""
    return FactsBuilder().finish()


def _is_minified(text: str) -> bool:
    """Long lines of code. One long string among ordinary lines is data, and is read."""
    if len(text) < _MINIFIED_SIZE or len(text) / (text.count("\n") + 1) < _MINIFIED_LINE:
        return False
    return len(text) > 500_000 or sum(map(text.count, ";({")) > len(text) / 100


def _errors(root: Node) -> int:
    return sum(child.has_error for child in root.children)


def _first_error(node: Node) -> Node:
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    return node


def _recovered(parsing: Parsing, code: bytes, root: Node, deadline: float) -> Iterator[Node]:
    """An open bracket can swallow the rest of a file. Such a stretch is read again, a declaration at a time."""
    starts = re.compile(rb"^(?:%s)" % (parsing.declaration_start or rb"(?!)"), re.MULTILINE)
    for node in [root] if root.is_error else root.named_children:
        found = starts.finditer(code, node.start_byte + 1, node.end_byte) if node.has_error else ()
        # A decorator stays with what it decorates.
        cuts = [at for match in found if code[code.rfind(b"\n", 0, (at := match.start()) - 1) + 1] != ord("@")]
        if not cuts:
            yield node
            continue
        start, at = node.start_byte, (node.start_point.row, node.start_point.column)
        for end in [*cuts, node.end_byte]:
            until = at[0] + code.count(b"\n", start, end), end - code.rfind(b"\n", 0, end) - 1
            piece = parsing.parse_carved(code, deadline, Range(at, until, start, end))
            yield from [piece] if piece.is_error else piece.named_children
            start, at = end, until
