"""What happened, in the same terms for every agent."""

from pathlib import Path
from typing import NamedTuple


class Replacement(NamedTuple):
    old: str
    new: str
    below: str = ""  # a line that stands somewhere above it


class FileEdit(NamedTuple):
    """As much as the agent says about it, which may be no more than the path."""

    path: Path
    replacements: tuple[Replacement, ...] = ()
    original: str | None = None  # all that the file held
    is_new: bool = False
    moved_to: Path | None = None


class PromptAction(NamedTuple):
    text: str


class SearchAction(NamedTuple):
    names: list[str]


class EditAction(NamedTuple):
    files: list[FileEdit]


class FreshStart(NamedTuple):
    """The conversation begins, or is compacted: the model no longer has what it was told."""


Action = PromptAction | SearchAction | EditAction | FreshStart


class Event(NamedTuple):
    name: str  # as the agent calls it
    conversation: str  # empty if the agent names none
    folder: Path
    action: Action


def unchecked(cause: str) -> str:
    """After an edit, silence would read as "nothing broke"."""
    return f"impact: this edit was not checked, because {cause}. `impact diff` shows what it breaks."
