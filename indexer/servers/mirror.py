"""A stand-in for the repository in which some files come and go, for a server that looks for files on disk."""

from __future__ import annotations

import contextlib
import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path

from ..resolver.view import folder_of, folders_above


@contextlib.contextmanager
def mirrored(root: Path, blank: Collection[str], gone: Collection[str]) -> Iterator[Path]:
    """A temporary folder of links into `root`. The files in `blank` are empty there: the server is told their text."""
    folders = {above for path in (*blank, *gone) for above in folders_above(folder_of(path))}
    unlinked = {".git", *blank, *gone, *(folder.rstrip("/") for folder in folders)}
    with tempfile.TemporaryDirectory(prefix="impact-") as scratch:
        mirror = Path(scratch).resolve() / (root.name or "root")
        for folder in sorted(folders):
            (mirror / folder).mkdir()
            for entry in (root / folder).iterdir() if (root / folder).is_dir() else ():
                if folder + entry.name not in unlinked:
                    (mirror / folder / entry.name).symlink_to(entry)
        for path in blank:
            (mirror / path).touch()
        yield mirror
