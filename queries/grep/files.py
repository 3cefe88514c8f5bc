"""Which files a search reads."""

import os
from collections.abc import Sequence
from pathlib import Path

from ...graph.errors import ImpactError
from ...indexer.checkout.worktree import WorkTree
from ...indexer.globs import gitignore_spec
from ...indexer.text import searchable_text


def selected(root: Path, folder: Path, paths: Sequence[str], wanted: Sequence[str]) -> list[str]:
    """`wanted` has files, folders and gitignore patterns. A path is taken from the root, then from `folder`."""
    chosen: set[str] = set()
    for each in wanted:
        absolutes = [Path(os.path.normpath(base / each)) for base in (root, folder)]
        starts = [path.relative_to(root).as_posix() for path in absolutes if path.is_relative_to(root)]
        for start in reversed(starts) if each.partition("/")[0] in (".", "..") else starts:
            if found := [path for path in paths if start in (".", path) or path.startswith(f"{start}/")]:
                break
        else:
            found = _matching(paths, each) if starts else []
        if not found:
            raise ImpactError(f"`{each}` matches no file of the repository that is not ignored")
        chosen.update(found)
    return sorted(chosen) if wanted else list(paths)


def _matching(paths: Sequence[str], pattern: str) -> list[str]:
    try:
        return list(filter(gitignore_spec([pattern]).match_file, paths))
    except ValueError:
        return []


def text_in(worktree: WorkTree, path: str) -> str | None:
    """Of one of its `regular_files`. Empty for a binary file, and None for one that cannot be read."""
    return None if (data := worktree.read(path)) is None else searchable_text(path, data)
