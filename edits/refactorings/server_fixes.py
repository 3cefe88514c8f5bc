"""Asks the language server which imports must change when a file moves."""

from __future__ import annotations

from ...indexer.languages.base.language import Language
from ...indexer.languages.base.moving import Move
from ...indexer.text import encodable
from ...queries.snapshot import Snapshot
from ..document import Document, Splice
from ..workspace import Workspace
from .strays import Splices, lines_of


def with_server_fixes(
    snapshot: Snapshot, workspace: Workspace, language: Language, move: Move, ours: Splices
) -> Splices:
    """Our own fixes, with those of the server that are on other lines."""
    merged = dict(ours)
    for path, splices in _ask(snapshot, workspace, language, move).items():
        document, own = workspace.document(path), ours.get(path, [])
        taken = {line for each in own for line in lines_of(document, each)}
        if more := [each for each in splices if taken.isdisjoint(lines_of(document, each))]:
            merged[path] = own + more
    return merged


def _ask(snapshot: Snapshot, workspace: Workspace, language: Language, move: Move) -> Splices:
    server = snapshot.servers.on(language)
    if server is None or not server.fixes_imports or (program := server.find(snapshot.root)) is None:
        return {}
    from ...indexer.servers.conversation import converse
    from ...indexer.servers.mirror import sources_of
    from ...indexer.servers.renaming import WillRename

    text = encodable(workspace.document(move.source).text)
    question = WillRename(move.source, move.target, text)
    sources = sources_of(language, move.before.digests, move.before.text)
    snapshot.database.close()  # others may read meanwhile
    if failure := converse(server, program, snapshot.root, move.before.view, question, sources=sources):
        workspace.warnings.append(f"{server.name} failed, so only the graph found what to mend: {failure}")
    splices = {}
    for path, edits in question.edits.items():
        if (file := move.before.file(path)) and not file.skipped:
            document = workspace.document(path)
            splices[path] = [
                Splice(_offset(document, *each.start), _offset(document, *each.end), each.text) for each in edits
            ]
    return splices


def _offset(document: Document, row: int, column: int) -> int:
    if row >= len(document.starts):
        return len(document.text)
    before = document.line(row + 1).encode("utf-16-le", "replace")[: 2 * column]
    return document.starts[row] + len(before.decode("utf-16-le", "replace"))
