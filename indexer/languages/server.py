"""What a language tells the shared code about its language server."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import Struct

if TYPE_CHECKING:
    from ..resolver.view import View


class Launch(Struct, frozen=True):
    """How to start a language server so that it runs none of the repository's code."""

    command: Sequence[str]
    environment: Mapping[str, str] = {}
    options: Mapping[str, Any] = {}  # sent at `initialize`
    configuration: Mapping[str, Any] = {}  # by section
    language_ids: Mapping[str, str] = {}  # the protocol's name for the language of a file, by its suffix


class Server(Struct, frozen=True):
    name: str
    remedy: str  # how to get it
    find: Callable[[Path], str | None]  # given the repository's root
    # From the program, the root, a scratch folder and the facts. A later one is tried if the server refuses to answer.
    launch: Callable[[str, Path, Path, View], Sequence[Launch]]
    imports_unsaved: bool = True  # an import can lead to a file that the server was told of, and that is not on disk

    @property
    def failure_key(self) -> str:
        """Under this key, the index notes what went wrong when the server was last asked."""
        return f"failure of {self.name}"


def on_path(program: str, root: Path) -> str | None:
    """Never one inside the repository: `npm run` puts its `node_modules/.bin` on the PATH."""
    import os
    import shutil

    folders = [each for each in os.get_exec_path() if not Path(each).resolve().is_relative_to(root)]
    return shutil.which(program, path=os.pathsep.join(folders))
