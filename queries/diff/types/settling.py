"""Gives each language's part of a change to its server, or says which server is wanted."""

from ....indexer.languages.base.language import Language
from ....indexer.servers.choice import how_to_name_one
from ....indexer.sources.kinds import language_in, language_of
from ...comparison.compared import Compared
from ...comparison.failures import Failures
from ...snapshot import Snapshot
from ...wording import counted
from ..aim import Aim
from ..findings import Findings


def with_types(
    snapshot: Snapshot, compared: Compared, aim: Aim, found: Findings, deadline: float, failures: Failures
) -> Findings:
    for language in sorted({language_in(each.symbol.file) for each in aim.causes}, key=lambda each: each.name):
        server = snapshot.servers.on(language)
        if server is None or (program := server.find(snapshot.root)) is None:
            found.notes.extend(_what_is_wanted(snapshot, language, found))
            continue
        from .checking import check_types  # it loads the protocol's client
        from .consulting import Consultant

        with failures.contained(*(path for path in compared.changed if language_of(path) is language)):
            found = check_types(Consultant(snapshot, language, server, program, deadline), compared, aim, found)
    return found


def _what_is_wanted(snapshot: Snapshot, language: Language, found: Findings) -> list[str]:
    broken = {(each.path, each.line) for each in found.breaks}
    places = {(each.place.path, each.place.line) for each in found.doubts if each.change} - broken
    if not (count := sum(language_of(path) is language for path, _ in places)):
        return []
    what = f"{counted(count, 'place')} in {language.name} whose types nothing checked"
    if (server := snapshot.servers.of(language)) is None:
        return [f"a compiler can settle {what}; no server is built in (to use one: {how_to_name_one(language)})"]
    if snapshot.servers.on(language) is None:
        return [f"{server.name} can settle {what}, and is off"]
    remedy = server.remedy + (", or impact index --install-servers" if server.is_installable else "")
    return [f"{server.name} can settle {what}, and is not on PATH (to get it: {remedy})"]
