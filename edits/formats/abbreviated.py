"""Abbreviated blocks: new code, with a comment such as `# ... existing code ...` for each stretch that stays."""

import re

from ...indexer.text import plain
from .edit import Edit, Sketch, lines_of, unfenced

_DOTS = r"(?:\.\.\.|\u2026)"
_STAYS = r"\b(?:existing|unchanged|rest of|remaining|previous|same as before)\b"
_COMMENT = r"(?:#|//|\{?/\*|<!--|--|;|%|\*|\.\. )"
_MARKER = re.compile(
    rf"(?:{_COMMENT} *)?{_DOTS} *\(?(?:keep )?{_STAYS}[\w ,()'-]*{_DOTS} *(?:\*/\}}?|-->)?"
    rf"|{_COMMENT} *(?:{_DOTS} *\(?{_STAYS}[\w ,()'-]*|{_STAYS}[\w ]*{_DOTS}) *(?:\*/\}}?|-->)?",
    re.IGNORECASE,
)


def is_marker(line: str) -> bool:
    return len(line) < 200 and ("..." in line or "\u2026" in line) and bool(_MARKER.fullmatch(line.strip()))


def parse(text: str, path: str | None) -> Edit:
    if not path:
        raise ValueError("an abbreviated edit needs the path of its file (--path)")
    return Edit([Sketch(path, lines_of(unfenced(plain(text))))])
