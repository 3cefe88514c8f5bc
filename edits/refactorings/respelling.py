"""Where a name is written as a part of a word: `due__lt`, `clean_due`, `findByDue`, or `due` for `getDue`."""

import re
from collections.abc import Callable
from typing import NamedTuple

from .source import SourceBuffer, Span

_WORD = re.compile(rb"[\w\x80-\xff.-]*")


class Respelling(NamedTuple):
    span: Span
    text: str


def respelled(
    source: SourceBuffer, offset: int, old: str, new: str, property_name: Callable[[str], str | None]
) -> Respelling | None:
    """For the word that starts at an offset. None if it is no form of the old name."""
    word = match[0].decode() if (match := _WORD.match(source.code, offset)) else ""
    forms = [(old, new), (old.lower(), new.lower()), (_titled(old), _titled(new))]
    if short := property_name(old):
        forms.append((short, property_name(new) or f"{new}()"))
    starts = [(0, form) for form in forms if re.match(rf"{re.escape(form[0])}(?![^\W_A-Z])", word)]
    within = [(each.start(), forms[0]) for each in re.finditer(rf"(?<=_){re.escape(old)}(?=_|\b)", word)]
    for start, (written, replacement) in starts or within:
        first = offset + len(word[:start].encode())
        return Respelling((first, first + len(written.encode())), replacement)
    return None


def _titled(name: str) -> str:
    return name[:1].upper() + name[1:]
