"""SEARCH/REPLACE blocks."""

import re
from collections.abc import Sequence

from ...indexer.text import plain
from .edit import Edit, Hunk, PatchFile, Placement, file_named, lines_of, malformed

OPENING = r"(?:<{5,9}|-{5,9}) ?SEARCH>?"
_OPENING = re.compile(OPENING)
_DIVIDER = re.compile("={5,9}")
_CLOSING = re.compile(r"(?:>{5,9}|\+{5,9}) ?REPLACE")
_FENCES = ("```", "~~~")


def parse(text: str, path: str | None) -> Edit:
    lines = lines_of(plain(text))
    openings = [at for at, line in enumerate(lines) if _OPENING.fullmatch(line.strip())]
    steps, done = [], 0
    for opening, limit in zip(openings, [*openings[1:], len(lines)], strict=False):
        path = file_named(_name(lines[max(done, opening - 3) : opening]), path)
        divider, closing = _markers(lines, opening, limit)
        old, new = lines[opening + 1 : divider], lines[divider + 1 : closing]
        steps.append(PatchFile(path, [Hunk(old if any(map(str.strip, old)) else [], new)], Placement.ANYWHERE))
        done = closing + 1
    return Edit(steps)


def _markers(lines: Sequence[str], opening: int, limit: int) -> tuple[int, int]:
    closing = next((at for at in range(opening, limit) if _CLOSING.fullmatch(lines[at].strip())), None)
    dividers = [at for at in range(opening, closing or limit) if _DIVIDER.fullmatch(lines[at].strip())]
    if closing is None and len(dividers) == 2:
        return dividers[0], dividers[1]
    if closing is None or not dividers:
        raise malformed(opening, lines[opening], "the block needs ======= and then >>>>>>> REPLACE")
    # A heading's underline looks like a divider, but is not as long as the opening mark, or not indented like it.
    width = len(lines[opening].partition("SEARCH")[0].rstrip())
    if len(dividers) > 1 and len(dividers := [at for at in dividers if len(lines[at].rstrip()) == width]) != 1:
        raise malformed(opening, lines[opening], "the block has several dividers; use marks of another length, 5 to 9")
    return dividers[0], closing


def _name(above: Sequence[str]) -> str | None:
    """The nearest line that is not a fence, if it could be a path and not a sentence."""
    for line in map(str.strip, reversed(above)):
        if line.startswith(_FENCES):
            line = line.lstrip("`~").rpartition(" ")[2].rpartition(":")[2]
            if "." not in line and "/" not in line:
                continue
        if name := line.removesuffix(":").lstrip("#").strip().strip("`*").removesuffix(":"):
            is_path = re.search(r"\.\w{1,10}$", name) if " " in name else not name.endswith((".", "!", ","))
            return name if is_path and not line.startswith("<") else None
    return None
