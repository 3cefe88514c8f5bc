"""Asks a server what must change when a file moves."""

from typing import Any, NamedTuple

from lsprotocol.types import Position
from pygls.workspace import PositionCodec

from .session import Session


class ServerEdit(NamedTuple):
    start: Position
    end: Position
    text: str

    def span_in(self, text: str) -> tuple[int, int]:
        """From lines and UTF-16 code units to offsets. A position past the end of a line or of the text is its end."""
        lines = [f"{line}\n" for line in text.split("\n")]

        def offset(position: Position) -> int:
            column = PositionCodec().position_from_client_units(lines, position).character
            return min(sum(map(len, lines[: position.line])) + column, len(text))

        return offset(self.start), offset(self.end)


class WillRename:
    """A dialogue. `edits` stays empty if the server does not offer this. The moved file's are under its old path."""

    def __init__(self, source: str, target: str, text: str) -> None:
        self._source, self._target, self._text = source, target, text
        self.edits: dict[str, list[ServerEdit]] = {}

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


def _text_edit(edit: dict[str, Any]) -> ServerEdit:
    start, end = (Position(int(at["line"]), int(at["character"])) for at in map(edit["range"].get, ("start", "end")))
    return ServerEdit(start, end, str(edit["newText"]))
