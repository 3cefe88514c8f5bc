"""The syntax errors that an edit adds. A file that had one may keep it."""

from __future__ import annotations

import ast
import json
import re
import tomllib
import warnings
from collections.abc import Callable, Mapping
from pathlib import PurePosixPath

from ..indexer.freshness import LARGEST_FILE
from ..indexer.text import Unreadable, source_text
from ..queries.answers import Problem
from ..queries.snapshot import Snapshot
from .workspace import Workspace

# The interpreter may be older than the repository's code, so it is believed only on what no version allows.
_NEVER_VALID = re.compile(
    r"follows|duplicate|repeated|outside (?:async )?(?:function|loop)|not properly in loop"
    r"|expected 'except'|cannot assign|Missing parentheses|null bytes"
)


def new_syntax_errors(snapshot: Snapshot, workspace: Workspace, flaws: Mapping[str, str]) -> list[Problem]:
    """`flaws` has what the index's parser says of the files after the edit."""
    found = []
    for path in workspace.changed():
        if (after := workspace.after[path]) is None or not (error := _error(path, after, flaws.get(path, ""))):
            continue
        source = workspace.origins.get(path, path)
        flaw = snapshot.database.rows("SELECT problem FROM files WHERE path = ?", source)
        if (before := workspace.before[source]) is None or not _error(source, before, flaw[0][0] if flaw else ""):
            found.append(Problem(path=path, reason=error))
    return found


def _error(path: str, data: bytes, flaw: str) -> str:
    """Where the standard library has the real parser, that one decides: tree-sitter lets a wrong indentation pass."""
    file = PurePosixPath(path)
    if (parse := _PARSERS.get(file.name) or _PARSERS.get(file.suffix)) is None or len(data) > LARGEST_FILE:
        return flaw
    try:
        parse(source_text(path, data))
    except SyntaxError as error:
        is_sure = isinstance(error, IndentationError) or _NEVER_VALID.search(error.msg)
        return f"{error.msg} at line {error.lineno or 1}" if is_sure or flaw else ""
    except (ValueError, Unreadable) as error:
        return str(error)
    except (RecursionError, MemoryError):
        return flaw
    return ""


def _compile(text: str) -> None:
    with warnings.catch_warnings(action="ignore"):
        compile(text, "<edit>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)


_PARSERS: dict[str, Callable[[str], object]] = {
    ".py": _compile,
    ".pyi": _compile,
    ".ipynb": json.loads,
    ".toml": tomllib.loads,
    "package.json": json.loads,  # other JSON files may have comments
}
