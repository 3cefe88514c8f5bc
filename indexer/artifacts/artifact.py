"""What an artifact tells the shared code about itself."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

from msgspec import Struct

from ..languages.base.language import Language

if TYPE_CHECKING:
    from ..facts import FileFacts


class Artifact(Struct, frozen=True):
    """A kind of file that is no program. It needs no grammar, runner or rules of calling."""

    files: str  # a regular expression for a file's name, with the folder that it is in
    language: Language  # it finds modules as that does, and uses the channels of its frameworks
    reader: str = "text"  # the module here whose `read(name, text)` gives its facts
    ignored_files: tuple[str, ...] = ()  # globs from the root, for those that a build writes and git ignores

    def read(self, name: str, text: str) -> FileFacts:
        return import_module(f".{self.reader}", __package__).read(name, text)
