"""What an update starts from, and what it reports."""

from __future__ import annotations

from typing import NamedTuple

import msgspec

from ...graph.model import FileRow
from ...graph.store import FORMAT_VERSION
from ..conventions import Conventions
from ..servers.choice import Servers
from ..sources.settings import Settings


class Work(msgspec.Struct, frozen=True):
    """What an update did."""

    rebuilt: bool = False
    parsed: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    resolved: tuple[str, ...] = ()
    summaries: int = 0


class Stored(NamedTuple):
    meta: dict[str, str]
    files: dict[str, FileRow]

    @property
    def conventions(self) -> Conventions:
        """They are read from indexed files, so they hold while the index is fresh."""
        is_ours = self.meta.get("format") == str(FORMAT_VERSION)
        return msgspec.json.decode(self.meta["settings"], type=Settings).conventions if is_ours else Conventions()


class Inputs(NamedTuple):
    """What an index depends on, besides the files."""

    settings: Settings
    servers: Servers
    trace: str  # the stamp of the file of traces

    def given(self, conventions: Conventions) -> Inputs:
        return self._replace(settings=msgspec.structs.replace(self.settings, conventions=conventions))

    def as_meta(self) -> dict[str, str]:
        settings = msgspec.structs.replace(self.settings, exclude=(), servers=True)
        return {
            "format": str(FORMAT_VERSION),
            "settings": msgspec.json.encode(settings).decode(),
            "servers": " ".join(self.servers),
            "trace": self.trace,
        }
