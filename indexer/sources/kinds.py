"""What kind of file a path names."""

import functools
import re

from ..folders import suffix_of, with_usual_suffix
from ..languages import LANGUAGES
from ..languages.base.language import Language

_BY_SUFFIX = {suffix: language for language in LANGUAGES.values() for suffix in language.suffixes}
_EMBEDDED = tuple(suffix for language in LANGUAGES.values() for suffix in language.embedded_suffixes)
UNREAD = {suffix: language for language in LANGUAGES.values() for suffix in language.unread_suffixes}
_MANIFEST = re.compile("|".join(f"(?P<{name}>{language.manifests})" for name, language in LANGUAGES.items()))


def is_source(path: str) -> bool:
    return suffix_of(path) in _BY_SUFFIX


def is_embedded(path: str) -> bool:
    """Whether it holds code among other things, so that tools for the language cannot read it."""
    return suffix_of(path) in _EMBEDDED


@functools.cache  # a server asks about every path on every call
def language_of(path: str) -> Language | None:
    """The language that a file is written in, or whose manifest it is."""
    if language := _BY_SUFFIX.get(suffix := suffix_of(path)) or UNREAD.get(suffix):
        return language
    match = _MANIFEST.fullmatch("/".join(with_usual_suffix(path).split("/")[-2:]))
    return LANGUAGES[match.lastgroup] if match and match.lastgroup else None
