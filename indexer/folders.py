"""Folders as the index spells them: from the root, with a slash at the end."""

from collections.abc import Iterable


def folder_of(path: str) -> str:
    """With its closing slash. The root is the empty string."""
    return path[: path.rfind("/") + 1]


def folders_above(folder: str) -> list[str]:
    """The folder itself, then each one up to the root."""
    return [folder[: end + 1] for end in range(len(folder) - 1, -1, -1) if folder[end] == "/"] + [""]


def folders_of(paths: Iterable[str]) -> set[str]:
    return {above for folder in set(map(folder_of, paths)) for above in folders_above(folder)}
