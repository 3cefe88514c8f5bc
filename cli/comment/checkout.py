"""What a CI job has checked out, which is often a test merge and not the last commit of the request."""

import functools
from pathlib import Path

from msgspec.structs import replace

from ... import Diff
from ...indexer.alignment import kept_lines
from ...indexer.checkout.git import git
from .host import Host


def revisions(root: Path, base: str | None, host: Host | None) -> str | None:
    """In CI only commits are compared: what a build has left in the working tree is no part of the request."""
    if host is None:
        return base
    if base:
        return base if ".." in base else f"{base}...HEAD"
    # From the object, since a shallow clone hides the parents from `rev-parse`.
    header = (git(root, "cat-file", "commit", "HEAD") or b"").partition(b"\n\n")[0].decode(errors="replace")
    parents = [line.removeprefix("parent ") for line in header.split("\n") if line.startswith("parent ")]
    # The test merge also shows uses that the target branch has gained since the request forked from it.
    return f"{parents[0]}..HEAD" if parents[1:] == [host.head] else host.revisions()


def with_lines_of(commit: str, root: Path, diff: Diff) -> Diff:
    """Annotations are shown on the request's own last commit, so places found in a test merge move to its lines."""
    if diff.head in (None, commit):
        return diff

    @functools.cache
    def rows_in_commit(path: str) -> dict[int, int]:
        merged, own = (git(root, "cat-file", "blob", f"{each}:{path}") or b"" for each in (diff.head, commit))
        return dict(kept_lines(merged.split(b"\n"), own.split(b"\n")))

    def moved(path: str, line: int) -> int:
        return rows_in_commit(path).get(line - 1, line - 1) + 1

    return replace(
        diff,
        breaks=[replace(each, line=moved(each.path, each.line)) for each in diff.breaks],
        unverified=[replace(each, line=each.line and moved(each.path, each.line)) for each in diff.unverified],
    )
