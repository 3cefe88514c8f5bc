"""Puts the parts of a comparison together."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping

from msgspec.structs import replace

from ...indexer.freshness import LARGEST_FILE, TOO_LARGE, Contents, candidates
from ...indexer.languages import LANGUAGES, UNREAD, is_source, language_of
from ...indexer.library import Cache
from ...indexer.repository import Repository
from ...indexer.settings import Settings
from ...indexer.versions.revisions import Comparison, read_objects
from ...indexer.versions.version import Version
from ..answers import Breaks, Change, Diff, Problem, Unverified
from ..owners import owners
from ..snapshot import Snapshot
from ..status import server_status
from ..tree import Tree
from .breaks import BreakFinder
from .changes import Edit, find_edits
from .compared import Compared
from .reach import Reach
from .unbound import missing_imports


class ServersFirst(Exception):
    """Uses of the names that changed wait for a language server."""


def diff_since(snapshot: Snapshot, before: Mapping[str, bytes | None]) -> Diff:
    """For one edit. Uses of a name that it left without an import count as breaks too."""
    covered = _covered(before, snapshot.settings)
    was, now = _versions(snapshot, _contents(before, covered), snapshot.ahead)
    trees = Tree(snapshot, before), Tree(snapshot)
    return _compare_edit(snapshot, was, now, trees, sorted(before), covered, may_ask=False)


def diff_ahead(snapshot: Snapshot, after: Mapping[str, bytes | None], may_ask: bool) -> tuple[Diff, dict[str, str]]:
    """For an edit that is not written. It also gives the reason for each file that could then be read only in part."""
    covered = _indexable(snapshot, after)
    was, now = _versions(snapshot, {}, _contents(after, covered))
    report = _compare_edit(snapshot, was, now, (Tree(snapshot), Tree(snapshot, after)), sorted(after), covered, may_ask)
    outside = {each.path for each in (*report.breaks, *report.dependents)} - after.keys()
    flaws = {path: file.problem for path in covered if (file := now.file(path)) and file.problem and not file.skipped}
    return replace(report, owners=owners(snapshot.root, "HEAD", outside)), flaws


def breaks_between(snapshot: Snapshot, before: Mapping[str, bytes | None], after: Mapping[str, bytes | None]) -> Breaks:
    """A file that is in only one of the two is as it is saved in the other."""
    covered = _indexable(snapshot, {*before, *after})
    was, now = _versions(snapshot, _contents(before, covered), _contents(after, covered))
    changed = sorted(path for path in covered if was.digests.get(path) != now.digests.get(path))
    return _judge(snapshot, was, now, changed, covered, may_ask=False)[1]


def _indexable(snapshot: Snapshot, paths: Iterable[str]) -> set[str]:
    covered = _covered(paths, snapshot.settings)
    # A file that is there and not in the index is one that git ignores. All of it would seem new.
    return covered - {path for path in covered - set(snapshot.paths()) if (snapshot.root / path).exists()}


def _contents(files: Mapping[str, bytes | None], covered: Collection[str]) -> Contents:
    return {
        path: TOO_LARGE if data and len(data) > LARGEST_FILE else data
        for path, data in files.items()
        if path in covered
    }


def _compare_edit(
    snapshot: Snapshot,
    was: Version,
    now: Version,
    trees: tuple[Tree, Tree],
    changed: list[str],
    covered: Collection[str],
    may_ask: bool,
) -> Diff:
    report = _compare(snapshot, was, now, trees, changed, covered, may_ask)
    broken = {(each.path, each.line) for each in report.breaks}
    unbound = [
        each
        for path in sorted(covered)
        for each in missing_imports(was, now, path)
        if (each.path, each.line) not in broken
    ]
    return replace(report, breaks=report.breaks + unbound)


def _versions(snapshot: Snapshot, *contents: Contents) -> list[Version]:
    cache = Cache()
    return [snapshot.version(each, cache) for each in contents]


def _covered(paths: Iterable[str], settings: Settings) -> set[str]:
    return {path for path in candidates(paths, settings) if path.isprintable() and not path.endswith(tuple(UNREAD))}


def diff(snapshot: Snapshot, repository: Repository, comparison: Comparison, may_ask: bool) -> Diff:
    covered = _covered([*comparison.before, *comparison.after], snapshot.settings)
    sides = comparison.before, comparison.after
    objects = read_objects(repository, {entry for side in sides for entry in side.values() if entry})
    old, new = ({path: entry and objects[entry] for path, entry in side.items()} for side in sides)
    before, after = _versions(snapshot, *({path: side[path] for path in side.keys() & covered} for side in (old, new)))
    changed = comparison.changed()
    report = _compare(snapshot, before, after, (Tree(snapshot, old), Tree(snapshot, new)), changed, covered, may_ask)
    outside = {each.path for each in (*report.breaks, *report.dependents)} - set(changed)
    return replace(
        report, base=comparison.base, head=comparison.head, owners=owners(snapshot.root, comparison.base, outside)
    )


def _judge(
    snapshot: Snapshot, before: Version, after: Version, changed: list[str], covered: Collection[str], may_ask: bool
) -> tuple[list[Edit], Breaks]:
    problems = [
        Problem(path=_printable(path), reason=reason)
        for path in changed
        if (reason := _problem(path, covered, before, after))
    ]
    unreadable = {each.path for each in problems if is_source(each.path)}
    paths = [path for path in changed if path in covered and path not in unreadable]
    edits = find_edits(before, after, paths)
    finder = BreakFinder(snapshot.database, before, after, paths, edits)
    if may_ask and waits(snapshot, finder.suspects.names):
        raise ServersFirst
    breaks, uncertain = (
        [each for each in found if each.symbol.partition("::")[0] not in unreadable] for found in finder.find()
    )
    unverified = [
        Unverified(
            path=each.path, line=each.line, reason=each.reason, symbol=each.symbol, text=each.text, column=each.column
        )
        for each in uncertain
    ]
    unverified += [
        Unverified(path=each.path, line=None, reason=each.reason) for each in problems if each.path in unreadable
    ]
    return edits, Breaks(breaks=breaks, unverified=unverified, uncertain=uncertain, not_analysed=problems)


def _compare(
    snapshot: Snapshot,
    before: Version,
    after: Version,
    trees: tuple[Tree, Tree],
    changed: list[str],
    covered: Collection[str],
    may_ask: bool,
) -> Diff:
    edits, found = _judge(snapshot, before, after, changed, covered, may_ask)
    breaks, uncertain = found.breaks, found.uncertain
    unread = {each.path: each.reason for each in found.not_analysed}
    reach = Reach(snapshot, Compared(before, after, *trees, changed, edits, unread), found)
    dependents, omitted, entry_points = reach.dependents()
    selection = reach.selection()
    servers = (
        server_status(snapshot, language) for language in {language_of(each.row.path) for each in edits} if language
    )
    return Diff(
        base=None,
        head=None,
        changes=[_change(each) for each in edits],
        breaks=breaks,
        unverified=found.unverified,
        uncertain=uncertain,
        dependents=dependents,
        omitted=omitted,
        entry_points=entry_points,
        tests=selection.tests,
        scope=selection.scope,
        widened=selection.widened,
        untested=selection.untested,
        not_analysed=found.not_analysed,
        owners=[],
        notes=sorted(each.detail for each in servers if each.state in ("missing", "failed") and each.waiting),
    )


def _printable(path: str) -> str:
    return path.encode(errors="replace").decode()


def _problem(path: str, covered: Collection[str], before: Version, after: Version) -> str:
    """A file that is read only in part would seem to have lost symbols, so it is not compared."""
    if path not in covered:
        return "it is excluded" if is_source(path) else "it is not in an indexed language"
    if not is_source(path):
        return "only its scripts and its layout of modules are read"
    was, now = before.file(path), after.file(path)
    if (was and was.skipped) or (now and now.skipped):
        return (now and now.problem) or (was and was.problem) or ""
    return now.problem if now and not (was and was.problem) else ""


def waits(snapshot: Snapshot, names: Collection[str] | None = None) -> bool:
    """Whether a language server has yet to be asked about a site: any site, or one with these names."""
    query = "SELECT DISTINCT language FROM open_sites WHERE waiting"
    if names is None:
        rows = snapshot.database.rows(query)
    else:
        rows = snapshot.database.rows(f"{query} AND name IN (SELECT unnest(?))", names) if names else []
    return any(server_status(snapshot, LANGUAGES[name]).state == "waiting" for (name,) in rows)


def _change(edit: Edit) -> Change:
    row, was = edit.row, edit.before if edit.after else None
    return Change(
        id=row.id,
        name=row.qualified_name or row.name,
        change=edit.change,
        kind=row.kind,
        path=row.path,
        line=row.line,
        signature=row.signature,
        previous_id=was.id if was and was.id != row.id else None,
        previous_signature=was.signature if was and was.signature != row.signature else None,
    )
