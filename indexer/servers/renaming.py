"""Asks a server what must change when a file moves."""

from __future__ import annotations

from typing import Any, NamedTuple

from .session import Session


class TextEdit(NamedTuple):
    """A position is a row from 0, and a column in UTF-16 code units."""

    start: tuple[int, int]
    end: tuple[int, int]
    text: str


class WillRename:
    """A dialogue. `edits` stays empty if the server does not offer this. The moved file's are under its old path."""

    def __init__(self, source: str, target: str, text: str) -> None:
        self._source, self._target, self._text = source, target, text
        self.edits: dict[str, list[TextEdit]] = {}

    async def __call__(self, session: Session) -> None:
        if not session.capabilities.get("workspace", {}).get("fileOperations", {}).get("willRename"):
            return
        session.show(self._source, self._text)  # a server may load only the projects of open files
        files = [{"oldUri": session.uri(self._source), "newUri": session.uri(self._target)}]
        edit = await session.ask("workspace/willRenameFiles", {"files": files}) or {}
        changes = edit.get("changes") or {
            each["textDocument"]["uri"]: each["edits"] for each in edit.get("documentChanges") or () if "edits" in each
        }
        by_path = {session.path(uri): list(map(_text_edit, edits)) for uri, edits in changes.items()}
        self.edits = {self._source if path == self._target else path: edits for path, edits in by_path.items()}


def _text_edit(edit: dict[str, Any]) -> TextEdit:
    start, end = ((int(at["line"]), int(at["character"])) for at in (edit["range"]["start"], edit["range"]["end"]))
    return TextEdit(start, end, str(edit["newText"]))
