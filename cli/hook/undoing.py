"""Works out what a file held before some replacements were made in it. Line ends are plain throughout."""

import re
from collections.abc import Sequence

from ...indexer.alignment import differences
from .events import Replacement


def as_bytes(text: str) -> bytes:
    return text.encode(errors="replace").replace(b"\r\n", b"\n")


def undone(now: bytes, replacements: Sequence[Replacement]) -> bytes | None:
    """None unless it is plain where each was made. A deletion leaves no trace, and new text may stand twice."""
    text = _framed(now)
    for each in reversed(replacements):
        new = as_bytes(each.new)
        start = max(text.find(as_bytes(each.below)), 0)
        at = text.find(new, start)
        if not new.strip() or at < 0 or (not start and text.find(new, at + 1) >= 0):
            return None
        text = text[:at] + as_bytes(each.old) + text[at + len(new) :]
    return text.removeprefix(b"\n")


def was_refused(now: bytes, replacements: Sequence[Replacement]) -> bool:
    """Some agents call the hook after an edit that failed, too."""
    text = _framed(now)
    return any(as_bytes(each.new) not in text for each in replacements) and any(
        each.old.strip() and as_bytes(each.old) in text for each in replacements
    )


def undone_by(earlier: bytes, now: bytes, replacements: Sequence[Replacement]) -> bytes | None:
    """Takes back only those differences from an earlier version that lie where it has the replaced text."""
    text, replaced = _framed(earlier), set()
    for old in (as_bytes(each.old).strip(b"\n") for each in replacements):
        if not old or old not in text:
            return None
        for match in re.finditer(re.escape(old), text):
            first = text.count(b"\n", 1, match.start())
            replaced.update(range(first, first + old.count(b"\n") + 1))
    was, lines = earlier.split(b"\n"), now.split(b"\n")
    for start, end, new_start, new_end in reversed(differences(was, lines)):
        if not replaced.isdisjoint(range(start, end) or (start - 1, start)):
            lines[new_start:new_end] = was[start:end]
    return b"\n".join(lines)


def _framed(content: bytes) -> bytes:
    """So that the first and the last line have a line break at both ends, like the others."""
    return b"\n" + content.removesuffix(b"\n") + b"\n"
