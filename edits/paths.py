"""Where an edit may write: inside the repository, outside git's own folders, and through no link."""

import os
import re
from pathlib import Path

from .errors import EditRefused

# Windows also opens `.git` by its short name, with dots or blanks after it, and with the name of a stream.
_GIT = re.compile(r"(?:\.git|git~\d+)[. ]*(?::.*)?", re.IGNORECASE)
_LONGEST_PATH = 4096


def check_name(path: str) -> None:
    """This also keeps out the invisible characters that macOS ignores in a name."""
    if not path.strip() or not path.isprintable() or len(path) > _LONGEST_PATH:
        raise EditRefused(f"{path[:200]!a} is not a usable path")


def writable(root: Path, path: str) -> Path:
    """The file of a path from the root, which must be spelled plainly."""
    check_name(path)
    parts, file = path.split("/"), root / path
    if {"", ".", ".."} & set(names := re.split(r"[/\\]", path)) or not file.is_relative_to(root):
        raise EditRefused(f"{path} is not a plain path inside the repository")
    folders = file.parents[: len(parts) - 1]
    if any(map(_GIT.fullmatch, names)) or any(map(_is_git_folder, folders)):
        raise EditRefused(f"{path} is in .git, where no edit may write")
    if Path(os.path.realpath(file)) != file or any(map(os.path.islink, (file, *folders))):
        raise EditRefused(f"{path} leads through a symbolic link")
    return file


def _is_git_folder(folder: Path) -> bool:
    """It may have any name, as after `git init --separate-git-dir`."""
    return all(os.path.exists(folder / name) for name in ("HEAD", "objects", "refs"))
