"""Keeps the servers of a repository's languages running."""

from ..indexer.languages import LANGUAGES
from ..indexer.servers.warm import IndexedFiles
from ..indexer.sources.kinds import is_source, language_of
from .snapshot import Snapshot


def warm_up(snapshot: Snapshot) -> None:
    sources = (path for path in snapshot.digests if is_source(path) and not path.startswith("/"))
    used = set(filter(None, map(language_of, sources)))
    for language in LANGUAGES.values():
        server = snapshot.servers.on(language) if language in used else None
        if snapshot.warm_servers and server and (program := server.find(snapshot.root)):
            version = snapshot.version()
            files = IndexedFiles(snapshot.root, version.view, version.digests, version.text, snapshot.graph.close)
            snapshot.warm_servers.warm_up(language, server, program, files)
