"""Stand-ins for the repository: a copy of its source files, and links in which some files come and go."""

import contextlib
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path

from ..folders import folder_of, folders_above, is_elsewhere
from ..guardian import Guardian
from ..languages.base.language import Language
from ..sources.kinds import is_source, language_of

Sources = Iterable[tuple[str, str]]
"""The path and the text of each file."""


def sources_of(language: Language, paths: Iterable[str], text: Callable[[str], str]) -> Sources:
    """No file is read until this is."""
    chosen = (path for path in paths if is_source(path) and language_of(path) is language and path != language.prelude)
    return ((path, text(path)) for path in chosen if not is_elsewhere(path))


def write_copy(folder: Path, sources: Sources) -> list[str]:
    """Gives the paths. The files are in UTF-8 with plain line ends, so a server reads them as they were parsed."""
    folder.mkdir()
    paths = []
    for path, text in sources:
        write_source(folder / path, text)
        paths.append(path)
    return sorted(paths)


def write_source(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode(errors="replace"))


@contextlib.contextmanager
def mirrored(root: Path, blank: Collection[str], gone: Collection[str]) -> Iterator[Path]:
    """A temporary folder of links into `root`. The files in `blank` are empty there: the server is told their text."""
    folders = {above for path in (*blank, *gone) for above in folders_above(folder_of(path))}
    unlinked = {".git", *blank, *gone, *(folder.rstrip("/") for folder in folders)}
    with Guardian() as guardian:
        mirror = guardian.folder / (root.name or "root")
        for folder in sorted(folders):
            (mirror / folder).mkdir()
            for entry in (root / folder).iterdir() if (root / folder).is_dir() else ():
                if folder + entry.name not in unlinked:
                    (mirror / folder / entry.name).symlink_to(entry, entry.is_dir())
        for path in blank:
            (mirror / path).touch()
        yield mirror
