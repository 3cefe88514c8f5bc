"""What an artifact tells the shared code about itself."""

from __future__ import annotations

from enum import StrEnum
from importlib import import_module
from typing import TYPE_CHECKING

from msgspec import Struct

from ..languages.base.language import Language

if TYPE_CHECKING:
    from ..facts import FileFacts


class Form(StrEnum):
    MANIFEST = "manifest"  # it says how the code of its language is built
    TEMPLATE = "template"
    DATA = "file"


class Artifact(Struct, frozen=True):
    """A kind of file that is no program. It needs no runner and no rules of calling."""

    files: str  # a regular expression for a file's path
    language: Language  # it finds modules as that does, and uses the channels of its frameworks
    reader: str | None = "text"  # the module here whose `read(name, text)` gives its facts. None if it is not opened
    form: Form = Form.MANIFEST
    ignored_files: tuple[str, ...] = ()  # globs from the root, for those that a build writes and git ignores

    def read(self, name: str, text: str) -> FileFacts:
        from ..facts.builder import FactsBuilder

        return (
            import_module(f".{self.reader}", __package__).read(name, text) if self.reader else FactsBuilder().finish()
        )

    def without_packages(self, text: str) -> object:
        """All that a manifest says, but for the packages that its reader makes symbols of."""
        reader = import_module(f".{self.reader}", __package__)
        try:
            return reader.without_packages(text) if hasattr(reader, "without_packages") else text
        except (ValueError, AttributeError):
            return text
