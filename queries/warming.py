"""Keeps the servers of a repository's languages running."""

from ..indexer.languages import LANGUAGES
from ..indexer.servers.warm import IndexedFiles
from ..indexer.sources.kinds import is_source, language_of
from .snapshot import Snapshot


def warm_up(snapshot: Snapshot) -> None:
    used = {language_of(path) for path in snapshot.digests if is_source(path) and not path.startswith("/")}
    for language in (each for each in LANGUAGES.values() if each in used):
        if (
            (servers := snapshot.warm_servers)
            and (server := snapshot.servers.on(language))
            and (program := server.find(snapshot.root))
        ):
            version = snapshot.version()
            files = IndexedFiles(snapshot.root, version.view, version.digests, version.text, snapshot.graph.close)
            servers.warm_up(language, server, program, files)
