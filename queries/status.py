"""What is in the index, and what is not."""

from __future__ import annotations

from ..graph.evidence import Rule
from ..indexer.languages import LANGUAGES
from ..indexer.languages.base.language import Language
from ..indexer.servers.choice import how_to_name_one
from ..indexer.sources.kinds import is_source
from .answers import Problem, ServerStatus, Status
from .snapshot import Snapshot


def status(snapshot: Snapshot) -> Status:
    from .lost_imports import lost_imports

    database = snapshot.database
    files = database.rows(
        "SELECT path, language, skipped, problem FROM files WHERE NOT starts_with(path, '/') ORDER BY path"
    )
    indexed = [language for path, language, skipped, _ in files if is_source(path) and not skipped]
    languages = {name: indexed.count(name) for name in LANGUAGES if name in indexed}
    [(symbols, edges, unresolved)] = database.rows(
        "SELECT (SELECT count(*) FROM symbols), (SELECT count(*) FROM edges), (SELECT count(*) FROM unresolved)"
    )
    return Status(
        root=str(snapshot.root),
        index=str(database.path),
        files=len(indexed),
        languages=languages,
        symbols=symbols,
        edges=edges,
        unresolved=unresolved,
        observed=database.rows("SELECT count(*) FROM edges WHERE evidence = ?", Rule.OBSERVED)[0][0],
        skipped=[Problem(path=path, reason=problem) for path, _, skipped, problem in files if skipped],
        problems=[Problem(path=path, reason=problem) for path, _, skipped, problem in files if problem and not skipped],
        lost_imports=lost_imports(snapshot),
        servers=[server_status(snapshot, LANGUAGES[name]) for name in languages],
    )


def server_status(snapshot: Snapshot, language: Language) -> ServerStatus:
    server = snapshot.servers.of(language)
    [(waiting, failure)] = snapshot.database.rows(
        """SELECT (SELECT count(*) FROM unresolved WHERE waiting AND language = ?),
                  (SELECT value FROM meta WHERE key = ?)""",
        language.name,
        server.failure_key if server else "",
    )
    sites = "1 use" if waiting == 1 else f"{waiting} uses"
    cost = f", so {sites} went unchecked" if waiting else ""
    if server is None:
        detail = f"no server is built in for {language.name}{cost} (to use one: {how_to_name_one(language)})"
        return ServerStatus(name="", language=language.name, state="none", waiting=waiting, detail=detail)
    if not snapshot.servers.on(language):
        state, detail = "off", f"{server.name} is off{cost}"
    elif server.find(snapshot.root) is None:
        state, detail = "missing", f"{server.name} is not on PATH{cost} (to get it: {server.remedy})"
    elif failure and waiting:
        state, detail = "failed", f"{server.name} failed{cost}: {failure} (to try again: impact index)"
    elif waiting:
        state, detail = "waiting", f"{sites} not yet checked by {server.name} (impact index)"
    else:
        state, detail = "used", f"{server.name} has checked every open use"
    return ServerStatus(name=server.name, language=language.name, state=state, waiting=waiting, detail=detail)
