"""Adds the places that only a refactoring knows it left in doubt to those that the comparison found."""

from __future__ import annotations

from msgspec.structs import replace

from ..queries.answers import Preview
from .workspace import Workspace


def with_doubts(preview: Preview, workspace: Workspace) -> Preview:
    """The plan keeps them, since judging it anew cannot find them again."""
    listed = {(each.path, each.line) for each in (*preview.breaks, *preview.unverified)}
    added = []
    for each in workspace.unverified:
        if (each.path, each.line) not in listed:
            listed.add((each.path, each.line))
            added.append(each)
    return replace(preview, unverified=[*preview.unverified, *added], plan=replace(preview.plan, unverified=added))
