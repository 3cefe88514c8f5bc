"""Mends the strings that name a template or a data file which moves."""

import posixpath
import re
from collections import defaultdict

from ...graph.model import key_of
from ...queries.migrations import is_migration
from ...queries.snapshot import Snapshot
from ..document import Splice
from ..workspace import Workspace

_NAME = re.compile(r"""["']?([\w@./-]+)(?=["'])""")


def mend_names(snapshot: Snapshot, workspace: Workspace, source: str, target: str) -> None:
    """Each keeps the folder from which it starts. One that is computed, or whose folder the file leaves, stays."""
    splices: dict[str, set[Splice]] = defaultdict(set)
    for edge in snapshot.graph.edges.to([key_of(source)]).claimed().rows():
        text = workspace.document(edge.path).text
        start = sum(len(line) + 1 for line in text.split("\n")[: edge.line - 1])
        written = _NAME.match(text, start + snapshot.column(edge.path, edge.line, edge.byte) - 1)
        if written is None or is_migration(edge.path):
            continue
        name, folder = written[1], posixpath.dirname(edge.path)
        if name.startswith(".") and posixpath.normpath(posixpath.join(folder, name)) == source:
            relative = posixpath.relpath(target, folder or ".")
            splices[edge.path].add(Splice(*written.span(1), relative if relative[0] == "." else f"./{relative}"))
        elif f"/{source}".endswith(f"/{name}") and target.startswith(root := source.removesuffix(name)):
            splices[edge.path].add(Splice(*written.span(1), target.removeprefix(root)))
    for path, each in splices.items():
        workspace.splice(path, sorted(each))
