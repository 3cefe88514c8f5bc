"""A file as a list of words, with its brackets paired, for telling things by their form before it is parsed."""

import re
from collections.abc import Iterator

from .words import KEYWORDS, OTHER_KEYWORDS, SPECIFIERS, TAGS

Span = tuple[int, int]

BOUNDARIES = ("", ";", "{", "}", ":")
CODE, ENUM = "statements", "enumerators"
_BEFORE_A_BODY = (")", "else", "do", "try", "const", "override", "noexcept")
_LONGEST_TYPE = 40  # tokens


class MacroTokens:
    def __init__(self, tokens: list[re.Match[str]]) -> None:
        self._tokens = tokens
        self._words = [each[0] for each in tokens] + [""] * (_LONGEST_TYPE + 4)
        self._kept: list[int] = []
        self._partner: dict[int, int] = {}
        opened: list[int] = []
        for at, word in enumerate(self._words):
            if word == "(":
                opened.append(at)
            elif word == ")" and opened:
                self._partner[at], self._partner[opened[-1]] = opened[-1], at
                opened.pop()
        self._blocks = list(self._kinds_of_blocks())

    def _kinds_of_blocks(self) -> Iterator[str]:
        """For each word, what the braces around it hold."""
        blocks, words = [""], self._words
        for at, word in enumerate(words):
            if word == "{":
                is_body = words[at - 1] in _BEFORE_A_BODY or (
                    blocks[-1] == CODE and (words[at - 1] in (*BOUNDARIES, "]") or self._is_bare_head(at - 1))
                )
                blocks.append(CODE if is_body else ENUM if "enum" in words[max(at - 3, 0) : at] else "")
            elif word == "}" and len(blocks) > 1:
                blocks.pop()
            yield blocks[-1]

    def _is_bare_head(self, at: int) -> bool:
        """As in `TRY {`."""
        return self._words[at].isupper() and self._words[at + 1] == "{" and self._words[at - 1] in ("{", "}", ";")

    def _opening(self, at: int) -> int:
        while at > 0 and self._words[at] != "(":
            at = self._partner.get(at, at) - 1
        return at

    def _before(self, count: int) -> str:
        return self._words[self._kept[-count]] if len(self._kept) >= count else ""

    def _share_a_line(self, at: int) -> bool:
        pair = self._tokens[at : at + 2]
        return "\n" not in pair[0].string[pair[0].end() : pair[-1].start()]

    def _starts_declaration(self, start: int) -> bool:
        """Whether a type and a name follow."""
        names = depth = 0
        for at in range(start, start + _LONGEST_TYPE):
            word = self._words[at]
            depth += (word == "<") - (word == ">")
            if word in (";", "{", ""):
                break
            if depth or word in SPECIFIERS or word in TAGS or (names and word in ("*", "&", ">", "::")):
                continue
            if not word.isidentifier() or (word in OTHER_KEYWORDS and word != "operator"):
                break
            names += self._words[at - 1] != "::"
        return names > 1


def is_name(word: str) -> bool:
    return word.isidentifier() and word not in KEYWORDS
