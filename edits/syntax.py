"""The syntax errors that an edit adds. A file that had one may keep it."""

from collections.abc import Mapping

from ..indexer.text import searchable_text
from ..queries.answers import Problem
from ..queries.diff.syntax import parser_error
from .workspace import Workspace


def new_syntax_errors(workspace: Workspace, flaws: Mapping[str, str]) -> list[Problem]:
    """`flaws` has those that the comparison found. It does not see the files that git ignores."""
    found = dict(flaws)
    for path in workspace.hidden.intersection(workspace.changed()):
        before, after = (
            parser_error(path, searchable_text(path, side[path] or b"")) for side in (workspace.before, workspace.after)
        )
        if after and not before:
            found[path] = "it would not parse"  # the parser's own words may quote it
    return [Problem(path=path, reason=reason) for path, reason in sorted(found.items())]
