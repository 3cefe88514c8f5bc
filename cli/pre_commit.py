"""What `impact diff --staged` compares when pre-commit runs it. Outside a commit, pre-commit stages nothing."""

import os
from pathlib import Path

from ..indexer.checkout.git import git

_USUAL_TARGETS = ("origin/HEAD", "origin/main", "origin/master", "main", "master")


def revisions(root: Path, base: str | None) -> str | None:
    """What takes the place of the staged change. None if that is what is meant."""
    first, last = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    if first and last:
        return f"{first}...{last}"
    is_commit = "GIT_INDEX_FILE" in os.environ  # git sets it for its hooks, also when only a message is amended
    if not os.environ.get("PRE_COMMIT") or is_commit or git(root, "diff", "--cached", "--quiet") is None:
        return None
    return base or _start_of_branch(root)


def _start_of_branch(root: Path) -> str | None:
    """The branch that this one goes into. On that branch itself, the commit before the last."""
    named = (os.environ.get(each) for each in ("GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME"))
    targets = [*(f"origin/{each}" for each in named if each), *_USUAL_TARGETS]
    target = next((each for each in targets if git(root, "rev-parse", "--verify", "--quiet", each)), None)
    if target and git(root, "merge-base", "--is-ancestor", "HEAD", target) is None:
        return target
    # From the object: a shallow clone hides the parent, and must then be refused and not pass.
    header = (git(root, "cat-file", "commit", "HEAD") or b"").partition(b"\n\n")[0]
    return "HEAD^" if b"\nparent " in header else None
