"""What kind of file a path names."""

from __future__ import annotations

import functools
import re
from typing import TYPE_CHECKING

from ..artifacts import ARTIFACTS
from ..artifacts.artifact import Artifact
from ..folders import suffix_of, with_usual_suffix
from ..languages import LANGUAGES
from ..languages.base.language import Language

if TYPE_CHECKING:
    from ..resolver import File

_BY_SUFFIX = {suffix: language for language in LANGUAGES.values() for suffix in language.suffixes}
_EMBEDDED = tuple(suffix for language in LANGUAGES.values() for suffix in language.embedded_suffixes)
UNREAD = {suffix: language for language in LANGUAGES.values() for suffix in language.unread_suffixes}
_ARTIFACT = re.compile("|".join(f"({each.files})" for each in ARTIFACTS))


def is_source(path: str) -> bool:
    return suffix_of(path) in _BY_SUFFIX


def is_embedded(path: str) -> bool:
    """Whether it holds code among other things, so that tools for the language cannot read it."""
    return suffix_of(path) in _EMBEDDED


@functools.cache  # a server asks about every path on every call
def language_of(path: str) -> Language | None:
    """The language that a file is written in, or that it is an artifact of."""
    if language := _BY_SUFFIX.get(suffix := suffix_of(path)) or UNREAD.get(suffix):
        return language
    artifact = artifact_of(path)
    return artifact.language if artifact else None


def artifact_of(path: str) -> Artifact | None:
    match = _ARTIFACT.fullmatch("/".join(with_usual_suffix(path).split("/")[-2:]))
    return ARTIFACTS[match.lastindex - 1] if match and match.lastindex else None


def language_in(file: File) -> Language:
    """With all its roles. The resolver's `File` knows only the rules."""
    return LANGUAGES[file.language.name]
