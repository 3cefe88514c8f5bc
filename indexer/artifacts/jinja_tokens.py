"""The tags of a Django or Jinja template, as Jinja's lexer reads them. No file says which of the two it is."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from jinja2 import Environment, TemplateSyntaxError

# Django's comments and literal blocks, whose content need not be made of tags.
_NOT_READ = re.compile(r"\{%\s*(comment|verbatim)\b(?:(?!\{%\s*\1\b).)*?\{%\s*end\1\b[^\n%]*%\}", re.DOTALL)
# Django takes a tag only if it ends on its line. The rest is text, though Jinja would fail on it.
# No search goes past the next start of its kind, which keeps them linear.
_ON_ONE_LINE = re.compile(r"\{%(?:(?!\{%).)*?%\}|\{\{(?:(?!\{\{).)*?\}\}|\{#(?:(?!\{#).)*?#\}")
_UNCLOSED = re.compile(r"\{[%{]\s*[A-Za-z]")
_OF_ANOTHER_ENGINE = re.compile(r"\{\{-?\s*(?:[.$#/>]|(?:if|range|define|template|include|end|block)\b[^|{}]*\}\})")
_LEXER = Environment(keep_trailing_newline=True)
_KEPT = ("name", "string", "operator", "integer", "float")


class Token(NamedTuple):
    type: str
    text: str
    offset: int


class Tag(NamedTuple):
    is_block: bool  # `{% ... %}`, and not `{{ ... }}`
    tokens: list[Token]


class Unread(NamedTuple):
    offset: int
    reason: str


def is_of_another_engine(text: str) -> bool:
    """Go's templates and Handlebars have the same braces."""
    return "{%" not in text and bool(_OF_ANOTHER_ENGINE.search(text))


def tags_in(text: str) -> tuple[list[Tag], Unread | None]:
    """With the first place that could not be read."""
    text = _NOT_READ.sub(lambda match: " " * len(match[0]), text)
    try:
        return list(_lexed(text, 0)), None
    except TemplateSyntaxError:
        pass
    tags, faults = [], []
    for match in _ON_ONE_LINE.finditer(text):
        try:
            tags += list(_lexed(match[0], match.start()))
        except TemplateSyntaxError as error:
            faults.append(Unread(match.start(), error.message or "syntax error"))
    if unclosed := _UNCLOSED.search(_ON_ONE_LINE.sub(lambda match: " " * len(match[0]), text)):
        faults.append(Unread(unclosed.start(), f"`{unclosed[0][:2]}` is not closed"))
    return tags, min(faults, default=None)


def _lexed(text: str, start: int) -> Iterator[Tag]:
    """The lexer gives no offsets, and leaves out the blanks that `{%-` strips."""
    offset, tag = 0, None
    for _, kind, value in _LEXER.lex(text := text.replace("\r", " ")):
        if kind in ("block_begin", "variable_begin"):
            tag = Tag(kind == "block_begin", [])
        elif kind in ("block_end", "variable_end") and tag:
            yield tag
            tag = None
        if value := value.strip():
            offset = text.index(value, offset)
            if tag and kind in _KEPT:
                tag.tokens.append(Token(kind, value, start + offset))
            offset += len(value)
    if tag:
        raise TemplateSyntaxError("a tag is not closed", 1)
