"""What language servers object to after an edit, and did not before."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from difflib import SequenceMatcher

from ..graph.model import CLAIMED
from ..indexer.freshness import candidates
from ..indexer.languages import LANGUAGES, is_source, language_of
from ..indexer.languages.language import Language
from ..indexer.library import Cache
from ..indexer.servers.checking import Check, Finding
from ..indexer.servers.session import converse
from ..indexer.text import Unreadable, source_text
from ..indexer.versions.version import Version
from ..queries.answers import Diagnostic
from ..queries.snapshot import Snapshot
from ..queries.wording import counted
from .workspace import Workspace

MOST_USERS = 200  # unchanged files that one server checks
_SECONDS_FOR_A_FILE = 1


def new_diagnostics(snapshot: Snapshot, workspace: Workspace) -> tuple[list[Diagnostic], list[str]]:
    """The new errors and warnings in the changed files and in those that use them, and notes on what went unchecked."""
    changed = workspace.changed()
    sources = {path: name for path, name in candidates(changed, snapshot.settings).items() if is_source(path)}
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
    query = """
        SELECT edges.path FROM edges JOIN symbols ON edges.target = symbols.key
        WHERE symbols.path IN (SELECT unnest(?::TEXT[])) AND confidence >= ?
        GROUP BY edges.path ORDER BY count(*) DESC, edges.path
    """
    return [path for (path,) in snapshot.database.rows(query, paths, CLAIMED) if path not in paths]


def _check(
    snapshot: Snapshot, workspace: Workspace, language: Language, changed: list[str], notes: list[str]
) -> list[Diagnostic]:
    server = language.server
    if server.name not in snapshot.servers:
        notes.append(f"{server.name} is off, so {_some(changed)} went unchecked")
        return []
    if (program := server.find(snapshot.root)) is None:
        notes.append(f"{server.name} is not on PATH, so {_some(changed)} went unchecked (to get it: {server.remedy})")
        return []
    users = [path for path in users_of(snapshot, changed) if is_source(path) and language_of(path) is language]
    if len(users) > MOST_USERS:
        notes.append(f"{server.name} checked {MOST_USERS} of the {len(users)} files that use the changed ones")
    indexed = Version(snapshot.database, snapshot.root, snapshot.settings, snapshot.servers, {}, Cache())
    same = {path: indexed.text(path) for path in users[:MOST_USERS]}
    old = same | {path: _text(path, data) for path in changed if (data := workspace.before[path]) is not None}
    new = same | {path: _text(path, data) for path in changed if (data := workspace.after[path]) is not None}
    check = Check(old, new)
    snapshot.database.close()  # others may read meanwhile
    failure = converse(server, program, snapshot.root, indexed.view, check, len(new) * _SECONDS_FOR_A_FILE)
    origins = {path: workspace.origins.get(path, path) for path in new}
    judged = [path for path, was in origins.items() if path in check.after and (was in check.before or was not in old)]
    if unjudged := sorted(new.keys() - set(judged)):
        notes.append(f"{server.name} failed, so {_some(unjudged)} went unchecked: {failure or 'it refused'}")
    if gone := sorted(old.keys() - new.keys()):
        notes.append(f"{server.name} saw {_some(gone)} as empty and not as gone, so it may miss an import of it")
    return [
        Diagnostic(path=path, line=each.line, severity=each.severity, message=each.message, server=server.name)
        for path in judged
        for each in _added(
            check.before.get(origins[path], []), check.after[path], old.get(origins[path], ""), new[path]
        )
    ]


def _added(before: list[Finding], after: list[Finding], old_text: str, new_text: str) -> list[Finding]:
    """A finding is not new if the same stood at its place, or else on a line with the same text."""
    if not (before and after):
        return after
    old_lines, new_lines = ([line.strip() for line in text.split("\n")] for text in (old_text, new_text))
    for old_keys, new_keys in (_places(old_lines, new_lines), (old_lines, new_lines)):
        before, after = _unmatched(before, old_keys, after, new_keys), _unmatched(after, new_keys, before, old_keys)
    return after


def _places(old_lines: list[str], new_lines: list[str]) -> tuple[list[Hashable], list[Hashable]]:
    """A key for each line of both texts. A kept line shares it with its old self, a changed one with its whole hunk."""
    old: list[Hashable] = []
    new: list[Hashable] = []
    for hunk, (tag, *ends) in enumerate(SequenceMatcher(None, old_lines, new_lines).get_opcodes()):
        for keys, count in ((old, ends[1] - ends[0]), (new, ends[3] - ends[2])):
            keys += [(hunk, offset if tag == "equal" else 0) for offset in range(count)]
    return old, new


def _unmatched(
    findings: list[Finding], keys: Sequence[Hashable], others: list[Finding], other_keys: Sequence[Hashable]
) -> list[Finding]:
    def identity(finding: Finding, by_line: Sequence[Hashable]) -> Hashable:
        return finding.severity, finding.message, *by_line[finding.line - 1 : finding.line]

    spare = Counter(identity(each, other_keys) for each in others)
    left = []
    for finding in findings:
        spare[key := identity(finding, keys)] -= 1
        if spare[key] < 0:
            left.append(finding)
    return left


def _text(path: str, data: bytes) -> str:
    try:
        return source_text(path, data)
    except Unreadable:
        return data.decode(errors="replace")


def _some(paths: Sequence[str]) -> str:
    return paths[0] + (f" and {counted(len(paths) - 1, 'other file')}" if paths[1:] else "")
