"""Keeps servers running from one update to the next, since most take longer to start than to answer."""

from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from ...graph.model import Key
from ..languages.base.language import Language
from ..languages.base.server import Server, Unusable
from ..resolver.view import View
from ..sources.kinds import is_embedded, is_source, language_of
from .conversation import Conversation
from .mirror import sources_of
from .session import Dialogue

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
    setup: tuple[str, object]  # the program, and the settings that chose it
    digests: dict[str, Key]  # of what the server has seen
    edits: int


class WarmServers:
    def __init__(self) -> None:
        self._kept: dict[Language, _Kept] = {}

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

        `allowance` is the seconds that its work may take, beyond the time to start. Only an edit to a source file is
        passed on to a running server: anything else may change its projects.
        """
        digests = {path: digest for path, digest in files.digests.items() if language_of(path) is language}
        setup = program, server.setup
        if kept := self._kept.get(language):
            paths = [path for path, digest in digests.items() if kept.digests.get(path) != digest]
            are_plain = all(is_source(path) and not is_embedded(path) for path in paths)
            edits = kept.edits + len(paths)
            if are_plain and edits <= _MOST_EDITS and (kept.setup, kept.digests.keys()) == (setup, digests.keys()):
                edited = {path: files.text(path) for path in paths}
                files.release()
                # A file that changed again meanwhile has no text, and is passed on the next time too.
                digests.update({path: 0 for path, text in edited.items() if not text})
                self._kept[language] = kept._replace(digests=digests, edits=edits)
                if not kept.conversation.hold(dialogue, allowance, edited):
                    return ""
            self._end(language)
        try:
            sources = sources_of(language, digests, files.text)
            conversation = Conversation(server, program, files.root, files.view, sources)
        except Unusable as reason:
            return str(reason)
        self._kept[language] = _Kept(conversation, setup, digests, 0)
        files.release()
        if failure := conversation.hold(dialogue, allowance):
            self._end(language)
        return failure

    def close(self) -> None:
        for language in list(self._kept):
            self._end(language)

    def _end(self, language: Language) -> None:
        self._kept.pop(language).conversation.close()


def converse(
    language: Language, server: Server, program: str, files: IndexedFiles, dialogue: Dialogue, allowance: float = 0
) -> str:
    """As `WarmServers.hold`, with a server that runs for this dialogue alone."""
    with closing(WarmServers()) as servers:
        return servers.hold(language, server, program, files, dialogue, allowance)
