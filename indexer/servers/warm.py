"""Keeps servers running from one update to the next, since most take longer to start than to answer."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ...graph.model import Key
from ..folders import is_elsewhere
from ..languages.base.language import Language
from ..languages.base.server import Server, Unusable
from ..resolver.view import View
from ..sources.kinds import is_embedded, is_source, language_of

if TYPE_CHECKING:
    from .conversation import Conversation
    from .session import Dialogue, Session

PAUSE = 600  # seconds before a server that failed is asked again
_LONGEST_WAIT = 2  # seconds for a server that is busy; by then it is quicker to start another
_MOST_EDITS = 200  # a server grows with each, and is then started anew


class IndexedFiles(NamedTuple):
    """The repository as a server is to see it."""

    root: Path
    view: View
    digests: Mapping[str, Key]
    text: Callable[[str], str]
    release: Callable[[], None]  # lets others use the index, once the view has been read


class _Kept(NamedTuple):
    conversation: Conversation
    setup: str
    digests: dict[str, Key]  # of what the server has seen
    edits: int


class WarmServers:
    """One thread at a time talks to them."""

    def __init__(self) -> None:
        self._kept: dict[Language, _Kept] = {}
        self._failed_at: dict[Language, float] = {}
        self._turn = threading.Lock()

    def hold(
        self,
        language: Language,
        server: Server,
        program: str,
        files: IndexedFiles,
        dialogue: Dialogue,
        allowance: float,
    ) -> str:
        """Holds one dialogue, and gives what went wrong if anything did.

        `allowance` is the seconds that its work may take, beyond the time to start.
        """
        digests, setup = digests_of(language, files.digests), setup_of(server, program)
        with self._turn:
            if (edited := self._catch_up(language, setup, digests, files.text)) is not None:
                files.release()
                if not self._kept[language].conversation.hold(dialogue, allowance, edited):
                    return ""
            self._end(language)
            try:
                conversation = _start(language, server, program, files)
            except Unusable as reason:
                return str(reason)
            self._kept[language] = _Kept(conversation, setup, digests, 0)
            return self._hold(language, dialogue, allowance, {})

    def warm_up(self, language: Language, server: Server, program: str, files: IndexedFiles) -> None:
        """Starts a server before anybody waits for it, or tells a running one of the latest edits."""

        async def say_nothing(session: Session) -> None:
            pass

        is_due = time.monotonic() - self._failed_at.get(language, -math.inf) > PAUSE
        if is_due and self.hold(language, server, program, files, say_nothing, 0):
            self._failed_at[language] = time.monotonic()

    def hold_if_running(
        self,
        language: Language,
        setup: str,
        digests: dict[str, Key],
        text: Callable[[str], str],
        dialogue: Dialogue,
        allowance: float,
    ) -> str | None:
        """None if no server is free that has these files. It starts none, and so needs no index."""
        if not self._turn.acquire(timeout=_LONGEST_WAIT):
            return None
        try:
            edited = self._catch_up(language, setup, digests, text)
            return None if edited is None else self._hold(language, dialogue, allowance, edited)
        finally:
            self._turn.release()

    def close(self) -> None:
        with self._turn:
            for language in list(self._kept):
                self._end(language)

    def _catch_up(
        self, language: Language, setup: str, digests: dict[str, Key], text: Callable[[str], str]
    ) -> dict[str, str] | None:
        """The edits to pass on to a running server. None if anything but an edit to a source file has happened, since
        that may change its projects."""
        kept = self._kept.get(language)
        if kept is None or (kept.setup, kept.digests.keys()) != (setup, digests.keys()):
            return None
        paths = [path for path, digest in digests.items() if kept.digests[path] != digest]
        edits = kept.edits + len(paths)
        if edits > _MOST_EDITS or not all(is_source(path) and not is_embedded(path) for path in paths):
            return None
        edited = {path: text(path) for path in paths}
        # A file that changed again meanwhile has no text, and is passed on the next time too.
        overtaken = {path: 0 for path, text in edited.items() if not text}
        self._kept[language] = kept._replace(digests=digests | overtaken, edits=edits)
        return edited

    def _hold(self, language: Language, dialogue: Dialogue, allowance: float, edited: Mapping[str, str]) -> str:
        if failure := self._kept[language].conversation.hold(dialogue, allowance, edited):
            self._end(language)
        return failure

    def _end(self, language: Language) -> None:
        if kept := self._kept.pop(language, None):
            kept.conversation.close()


def digests_of(language: Language, digests: Mapping[str, Key]) -> dict[str, Key]:
    return {
        path: digest for path, digest in digests.items() if language_of(path) is language and not is_elsewhere(path)
    }


def setup_of(server: Server, program: str) -> str:
    """The program, and the settings that chose it."""
    return repr((program, server.setup))


def converse(
    language: Language,
    server: Server,
    program: str,
    files: IndexedFiles,
    dialogue: Dialogue,
    allowance: float = 0,
    deadline: float = math.inf,
) -> str:
    """As `WarmServers.hold`, with a server that runs for this dialogue alone."""
    try:
        conversation = _start(language, server, program, files, deadline)
    except Unusable as reason:
        return str(reason)
    with closing(conversation):
        return conversation.hold(dialogue, allowance)


def _start(
    language: Language, server: Server, program: str, files: IndexedFiles, deadline: float = math.inf
) -> Conversation:
    from .conversation import Conversation  # the protocol's client is slow to import, and most diffs need none
    from .mirror import sources_of

    sources = sources_of(language, files.digests, files.text)
    conversation = Conversation(server, program, files.root, files.view, sources, deadline)
    files.release()
    return conversation
