"""Workflow commands, which GitHub shows beside the lines that they name."""

from ... import Diff
from ...queries.wording import counted
from .findings import findings
from .text import one_line

_PER_LEVEL = 10  # GitHub drops a step's further ones without a word
_LONGEST = 1000


def annotated(diff: Diff) -> str:
    found = list(findings(diff))
    lines = []
    for certain, level, title in ((True, "error", "Broken by this change"), (False, "warning", "May be broken")):
        for each in [each for each in found if each.certain == certain][:_PER_LEVEL]:
            line = str(each.place.line or 1)
            lines.append(annotation(level, each.message, file=each.place.path, line=line, title=title))
    if left_out := len(found) - len(lines):
        message = f"No annotation for {counted(left_out, 'more place')}: `impact diff --json` lists them all."
        lines.append(annotation("notice", message, title="impact"))
    return "".join(lines)


def annotation(level: str, message: str, **properties: str) -> str:
    listed = (f"{name}={_escaped(value).replace(':', '%3A').replace(',', '%2C')}" for name, value in properties.items())
    return f"::{level} {','.join(listed)}::{_escaped(message)}\n"


def _escaped(text: str) -> str:
    return one_line(text, _LONGEST).replace("%", "%25")
