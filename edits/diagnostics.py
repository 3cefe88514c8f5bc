"""What language servers object to after an edit, and did not before."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from ..indexer.languages import LANGUAGES
from ..indexer.languages.base.language import Language
from ..indexer.pipeline.versions.version import Version
from ..indexer.servers.checking import Check, ServerDiagnostic
from ..indexer.servers.choice import how_to_name_one
from ..indexer.servers.mirror import mirrored
from ..indexer.servers.session import Dialogue
from ..indexer.servers.warm import IndexedFiles, converse
from ..indexer.sources.freshness import candidates
from ..indexer.sources.kinds import is_source, language_of
from ..indexer.text import searchable_text
from ..queries.answers import Diagnostic
from ..queries.snapshot import Snapshot
from ..queries.wording import counted
from .differences import differences
from .workspace import Workspace

MOST_USERS = 200  # unchanged files that one server checks
_SECONDS_FOR_A_FILE = 2


def new_diagnostics(snapshot: Snapshot, workspace: Workspace) -> tuple[list[Diagnostic], list[str]]:
    """The new errors and warnings in the changed files and in those that use them, and notes on what went unchecked."""
    changed = workspace.changed()
    sources = {path: name for path, name in candidates(workspace.shown(), snapshot.settings).items() if is_source(path)}
    diagnostics: list[Diagnostic] = []
    notes = (
        [f"no server checks {_some(others)}"] if (others := [each for each in changed if each not in sources]) else []
    )
    for name in sorted(set(sources.values())):
        paths = [path for path in sources if sources[path] == name]
        diagnostics += _check(snapshot, workspace, LANGUAGES[name], paths, notes)
    return sorted(diagnostics, key=lambda each: (each.path, each.line, each.message)), notes


def users_of(snapshot: Snapshot, paths: Collection[str]) -> list[str]:
    """The other files that use something in these, those with the most uses first."""
    uses = snapshot.graph.edges.to(snapshot.graph.symbols.in_files(paths)).claimed().count_by_file()
    return sorted((path for path in uses if path not in paths), key=lambda path: (-uses[path], path))


def _check(
    snapshot: Snapshot, workspace: Workspace, language: Language, changed: list[str], notes: list[str]
) -> list[Diagnostic]:
    if (server := snapshot.servers.of(language)) is None:
        remedy = how_to_name_one(language)
        notes.append(
            f"no server is built in for {language.name}, so {_some(changed)} went unchecked (to use one: {remedy})"
        )
        return []
    if not snapshot.servers.on(language):
        notes.append(f"{server.name} is off, so {_some(changed)} went unchecked")
        return []
    if (program := server.find(snapshot.root)) is None:
        notes.append(f"{server.name} is not on PATH, so {_some(changed)} went unchecked (to get it: {server.remedy})")
        return []
    users = [path for path in users_of(snapshot, changed) if is_source(path) and language_of(path) is language]
    if len(users) > MOST_USERS:
        notes.append(f"{server.name} checked {MOST_USERS} of the {len(users)} files that use the changed ones")
    before = snapshot.version({})
    same = {path: before.text(path) for path in users[:MOST_USERS]}
    old = same | {path: searchable_text(path, data) for path in changed if (data := workspace.before[path]) is not None}
    new = same | {path: searchable_text(path, data) for path in changed if (data := workspace.after[path]) is not None}
    check = Check(old, new)

    def hold(dialogue: Dialogue, root: Path, version: Version = before) -> str:
        files = IndexedFiles(root, version.view, version.digests, version.text, snapshot.graph.close)
        return converse(language, server, program, files, dialogue, len(old | new) * _SECONDS_FOR_A_FILE)

    gone = sorted(old.keys() - new.keys())
    if server.sees_copy:
        after = snapshot.version(
            {path: workspace.after[path] for path in candidates(workspace.shown(), snapshot.settings)}
        )
        failure = hold(check.ask_after, snapshot.root, after)
        if any(check.after.values()):
            failure = hold(check.ask_before, snapshot.root) or failure
        else:  # nothing can be new, so the server is not started again
            check.before = {path: [] for path in old}
    elif server.imports_unsaved or old.keys() == new.keys():
        failure = hold(check.ask_both, snapshot.root)
        if gone:
            notes.append(f"{server.name} saw {_some(gone)} as empty and not as gone, so it may miss a stale import")
    else:
        try:
            with mirrored(snapshot.root, new, gone) as mirror:
                failure = hold(check.ask_before, snapshot.root) or hold(check.ask_after, mirror)
        except OSError as error:  # Windows lets few users make links
            failure = f"links to the files could not be made: {error.strerror}"
    if server.caveat and check.after:
        notes.append(f"{server.name} {server.caveat}")
    origins = {path: workspace.origins.get(path, path) for path in new}
    judged = [path for path, was in origins.items() if path in check.after and (was in check.before or was not in old)]
    if unjudged := sorted(new.keys() - set(judged)):
        notes.append(f"{server.name} failed, so {_some(unjudged)} went unchecked: {failure or 'it refused'}")
    return [
        Diagnostic(path=path, line=each.line, severity=each.severity, message=each.message, server=server.name)
        for path, each in _added(check, {path: origins[path] for path in judged})
    ]


class _Seen(NamedTuple):
    path: str
    finding: ServerDiagnostic
    place: Hashable
    text: str  # of its line


def _added(check: Check, origins: Mapping[str, str]) -> list[tuple[str, ServerDiagnostic]]:
    """A finding is not new if the same stood at its place, or has left a line with the same text in any file."""
    before: list[_Seen] = []
    after: list[_Seen] = []
    for path, origin in origins.items():
        lines = [[line.strip() for line in text.split("\n")] for text in (check.old.get(origin, ""), check.new[path])]
        findings = check.before.get(origin, []), check.after[path]
        places = _places(*lines) if any(findings) else ([], [])
        for seen, found, keys, texts in zip((before, after), findings, places, lines, strict=True):
            rows = ((each, min(each.line, len(texts)) - 1) for each in found)
            seen += [_Seen(path, each, (path, keys[row]), texts[row]) for each, row in rows]
    for key in (attrgetter("place"), attrgetter("text")):
        before, after = _unmatched(before, after, key), _unmatched(after, before, key)
    return [(each.path, each.finding) for each in after]


def _places(old_lines: list[str], new_lines: list[str]) -> tuple[list[Hashable], list[Hashable]]:
    """A key for each line of both texts. A kept line shares it with its old self, a changed one with its whole hunk."""
    old: list[Hashable] = list(range(len(old_lines)))
    new = old.copy()
    for hunk in reversed(differences(old_lines, new_lines)):
        old[hunk.start : hunk.end] = [hunk] * (hunk.end - hunk.start)
        new[hunk.start : hunk.end] = [hunk] * (hunk.new_end - hunk.new_start)
    return old, new


def _unmatched(seen: list[_Seen], others: list[_Seen], key: Callable[[_Seen], Hashable]) -> list[_Seen]:
    def identity(each: _Seen) -> Hashable:
        return each.finding.severity, each.finding.message, key(each)

    spare = Counter(map(identity, others))
    left = []
    for each in seen:
        spare[identity(each)] -= 1
        if spare[identity(each)] < 0:
            left.append(each)
    return left


def _some(paths: Sequence[str]) -> str:
    return paths[0] + (f" and {counted(len(paths) - 1, 'other file')}" if paths[1:] else "")
