"""The syntax errors that a change adds. A file that had one may keep it."""

import ast
import json
import re
import tomllib
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from ...indexer.checkout.worktree import LARGEST_FILE
from ...indexer.folders import suffix_of
from ...indexer.pipeline.versions.version import Version
from ...indexer.sources.kinds import is_source, language_in
from ..comparison.compared import Compared
from ..comparison.failures import Failures
from ..tree import Tree

# The interpreter may be older than the repository's code, so it is believed only on what no version allows.
_NEVER_VALID = re.compile(
    r"follows|duplicate|repeated|outside (?:async )?(?:function|loop)|not properly in loop"
    r"|expected 'except'|cannot assign|Missing parentheses|null bytes"
)
_CONFLICT = re.compile(r"^<{7} .*\n(?s:.*?)^={7}\n(?s:.*?)^>{7} ", re.MULTILINE)
_WRONG_ON_PURPOSE = re.compile(
    r"(?:^|/)(?:test_?data|_*(?:fixture|snapshot)s?_*|templates?|tests?/(?:examples|samples|data|resources))/|\{\{"
)
_CANNOT_TELL = "syntax error, or valid syntax that the parser of impact does not know"
_UNKNOWN_SYNTAX = "this is code that the parser of impact cannot read"


class Flaw(NamedTuple):
    path: str
    line: int
    reason: str
    is_error: bool  # otherwise it is valid code that our grammar cannot read


def new_flaws(compared: Compared, failures: Failures) -> list[Flaw]:
    flaws = []
    for path in compared.changed:
        if (is_source(path) or _parser(path)) and not _WRONG_ON_PURPOSE.search(path):
            with failures.contained(path):
                flaws += filter(None, [_new_flaw(compared, path)])
    return flaws


def _new_flaw(compared: Compared, path: str) -> Flaw | None:
    before, after = compared.before, compared.after
    if (flaw := _flaw(path, after, compared.new_tree)) is None:
        return None
    was = _flaw(origin := compared.origin_of(path), before, compared.old_tree)
    if was is None or (flaw.is_error and not was.is_error and flaw.reason != _CANNOT_TELL):
        return flaw
    if not is_source(path) or path not in after.digests or origin not in before.digests:
        return None
    # Both are read only in part. What counts is whether the parts that are not read are the same.
    known = {each.text for each in _errors(before.root(origin))}
    new = next((each for each in _errors(after.root(path)) if each.text not in known), None)
    if new is None:
        return None
    is_error = _is_balanced(before.root(origin)) and not _is_balanced(after.root(path))
    return Flaw(path, new.start_point[0] + 1, _CANNOT_TELL if is_error else _UNKNOWN_SYNTAX, is_error)


def _flaw(path: str, version: Version, tree: Tree) -> Flaw | None:
    """Where the standard library has the real parser, that one decides: tree-sitter lets a wrong indentation pass."""
    row = version.file(path) if is_source(path) else None
    problem = row.problem if row and not row.skipped else ""
    if not (_parser(path) or problem) or not (text := tree.text(path)):
        return None
    if "\x1b[" in text[:1000].partition("\n")[0]:
        return None  # what a program printed in colour, kept under the name of its input
    if conflict := _CONFLICT.search(text) if problem else None:
        return Flaw(path, text.count("\n", 0, conflict.start()) + 1, "conflict markers", is_error=True)
    line = _line_in(problem)
    if _parser(path):
        unread = Flaw(path, line, _UNKNOWN_SYNTAX, is_error=False) if problem else None
        return parser_error(path, text, is_doubted=bool(problem)) or unread
    around = "\n".join(text.split("\n")[max(line - 3, 0) : line + 1])
    preprocessor = language_in(version.view.file(path)).preprocessor
    if preprocessor and preprocessor.signs.search(around) and _is_balanced(version.root(path)):
        return Flaw(path, line, _UNKNOWN_SYNTAX, is_error=False)
    return Flaw(path, line, _CANNOT_TELL, is_error=True)


def parser_error(path: str, text: str, is_doubted: bool = False) -> Flaw | None:
    """What the format's own parser says. `is_doubted` is set where our grammar has found a fault too."""
    if (parse := _parser(path)) is None or not 0 < len(text) <= LARGEST_FILE:
        return None
    try:
        parse(text)
    except SyntaxError as error:
        is_sure = is_doubted or isinstance(error, IndentationError) or _NEVER_VALID.search(error.msg)
        return Flaw(path, error.lineno or 1, f"syntax error: {error.msg}", is_error=True) if is_sure else None
    except ValueError as error:
        return Flaw(path, _line_in(str(error)), f"syntax error: {error}", is_error=True)
    except (RecursionError, MemoryError):
        pass
    return None


def _line_in(message: str) -> int:
    return int(number[1]) if (number := re.search(r"\bline (\d+)", message)) else 1


def _errors(root: Node) -> Iterator[Node]:
    """The stretches that were not read. For a token that is missing, what lacks it."""
    todo = [root]
    while todo:
        node = todo.pop()
        if node.is_error or any(each.is_missing for each in node.children):
            yield node
        else:
            todo += reversed([each for each in node.children if each.has_error])


def _is_balanced(root: Node) -> bool:
    counts, todo = Counter[str](), [root]
    while todo:
        node = todo.pop()
        counts[node.type] += not node.is_missing
        todo += node.children
    return all(counts[opening] == counts[closing] for opening, closing in ("()", "{}"))


def _compile(text: str) -> None:
    with warnings.catch_warnings(action="ignore"):
        compile(text, "<change>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)


_PARSERS: dict[str, Callable[[str], object]] = {
    ".py": _compile,
    ".pyi": _compile,
    ".ipynb": json.loads,
    ".toml": tomllib.loads,
    "package.json": json.loads,  # other JSON files may have comments
}


def _parser(path: str) -> Callable[[str], object] | None:
    return _PARSERS.get(path.rpartition("/")[2]) or _PARSERS.get(suffix_of(path))
