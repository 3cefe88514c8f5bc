"""What an edit must pass to be written."""

from collections.abc import Sequence
from typing import NamedTuple

from ..queries.answers import ApiBreak, Break, Mention, Preview, Unverified
from ..queries.wording import counted
from .errors import EditRefused


class Extras(NamedTuple):
    """The parts of a preview that take time, and are left out unless they are asked for."""

    diagnostics: bool = False
    api: bool = False


class Gate(NamedTuple):
    """Each of the three also stops a break."""

    breaks: bool
    unverified: bool
    api: bool

    def check(self, preview: Preview) -> None:
        if preview.verdict == "breaks" and any(self):
            raise _stopped(f"breaks {counted(len(preview.breaks), 'use')}", "break", preview.breaks)
        if preview.verdict == "unverified" and self.unverified:
            raise _stopped(
                f"leaves {counted(len(preview.unverified), 'place')} unverified", "unverified", preview.unverified
            )
        if self.api and preview.api and preview.api.breaks:
            raise _stopped("breaks the public interface", "api", preview.api.breaks)


def _stopped(outcome: str, kind: str, places: Sequence[Break | Unverified | ApiBreak]) -> EditRefused:
    reasons = "; ".join(list(dict.fromkeys(each.reason for each in places))[:3])
    return EditRefused(
        f"the edit {outcome}, so nothing was written: {reasons}",
        [
            Mention(path=each.path, line=each.line or 1, kind=kind, text=getattr(each, "text", ""))
            for each in places
            if each.path
        ],
    )
