"""Tells by their form the uses of macros that the grammar cannot read: as attributes, and as whole statements."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .words import KEYWORDS, OTHER_KEYWORDS, PRIMITIVES, SPECIFIERS, TAGS

Span = tuple[int, int]

BOUNDARIES = ("", ";", "{", "}", ":")
_MACRO = re.compile(r"_*[A-Z][A-Z\d_]{2,}|__(?!attribute|declspec|asm|typeof|extension|int\d)[a-z_]+")
_LOOP = re.compile(r"^\w*(?:for_?each|FOR_?EACH)")
_GAP = re.compile(r"\n*[ \t](?![ \t]*#)")
_AFTER_PARAMETERS = ("const", "override", "final", "noexcept")
_STATEMENT_STARTS = KEYWORDS - {"const", "volatile", "operator", "restrict", "__restrict"}
_BEFORE_A_CALL = frozenset([*"(,=?:!+-*&|{};", "return"])
_BEFORE_A_BODY = (")", "else", "do", "try", "const", "override", "noexcept")
_CODE, _ENUM = "statements", "enumerators"
_LONGEST_TYPE = 40  # tokens


class MacroUses:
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
                is_body = words[at - 1] in _BEFORE_A_BODY or (blocks[-1] == _CODE and words[at - 1] in BOUNDARIES)
                blocks.append(_CODE if is_body else _ENUM if "enum" in words[max(at - 3, 0) : at] else "")
            elif word == "}" and len(blocks) > 1:
                blocks.pop()
            yield blocks[-1]

    def parts_of_types(self) -> Iterator[Span]:
        """What makes an argument no expression, as in `cast(const Node *, slot)`."""
        words = self._words
        for at, end in self._partner.items():
            is_call = at < end and _is_name(words[at - 1]) and words[at - 2] in _BEFORE_A_CALL
            for star in range(at, end) if is_call and self._blocks[at] == _CODE else ():
                if words[star] == "*" and words[star + 1] in (",", ")"):
                    start = star
                    while words[start] == "*" or words[start].isidentifier():
                        start -= 1
                    if start == at or (words[start] == "," and self._opening(start) == at):
                        name = max(each for each in range(start, star) if words[each] != "*")
                        others = (each for each in range(start + 1, star + 1) if each != name)
                        yield from (self._tokens[each].span() for each in others)

    def _opening(self, at: int) -> int:
        while at > 0 and self._words[at] != "(":
            at = self._partner.get(at, at) - 1
        return at

    def ends_of_macro_statements(self) -> Iterator[int]:
        """A blank after `list_for_each(item, list)` or `CASE(1)`. With a semicolon there, it reads as a call."""
        for at in self._kept:
            end = self._partner.get(at + 1, at)
            if end > at + 1 and self._is_statement(at, end) and (gap := self._gap_after(end)):
                yield gap.end() - 1

    def _gap_after(self, at: int) -> re.Match[str] | None:
        return _GAP.match(self._tokens[at].string, self._tokens[at].end())

    def _lacks_room(self, at: int, end: int) -> bool:
        """Whether it is a statement with no blank after it, where the semicolon could go."""
        return end > at and self._words[end + 1] != "{" and self._is_statement(at, end) and not self._gap_after(end)

    def _is_statement(self, at: int, end: int) -> bool:
        name, before, after = self._words[at], self._words[at - 1], self._words[end + 1]
        if _LOOP.search(name):
            return before in (*BOUNDARIES, ")", "else") and (after == "{" or after.isidentifier())
        if after == "{" and self._blocks[at] == _CODE:
            return _is_name(name) and before in ("{", "}", ";")
        is_open = (after in ("}", "") or after.isidentifier()) and (not after or not self._share_a_line(end))
        is_titled = after == "{" and self._words[at + 2].startswith('"')
        return name.isupper() and (is_open or is_titled) and self._starts_statement(at)

    def _starts_statement(self, at: int) -> bool:
        before = self._words[at - 1]
        if before == ")":  # after another such macro
            return self._words[self._partner.get(at - 1, 0) - 1].isupper() and not self._share_a_line(at - 1)
        return before in ("", ";", "}") or (before == "{" and self._words[at - 2] == ")")

    def attributes(self) -> Iterator[Span]:
        """`API` in `class API Store` and in `API int open();`, and `GUARDED_BY(lock)` after a declarator."""
        tokens, words, at = self._tokens, self._words, 0
        while at < len(tokens):
            end = self._partner.get(at + 1, at) if words[at + 1] == "(" else at
            if words[at].isupper() and (self._fills_list(at, end) or self._lacks_room(at, end)):
                yield tokens[at].start(), tokens[end].end()
                at = end + 1
                continue
            if words[at] == "va_arg" and "," in words[at:end]:  # its second argument is a type
                yield tokens[words.index(",", at)].start(), tokens[end - 1].end()
            elif _MACRO.fullmatch(words[at]):
                if self._is_attribute(at, end):
                    yield tokens[at].start(), tokens[end].end()
                    at = end + 1
                    continue
                if self._wraps_result(at, end) or self._wraps_declaration(at, end):
                    yield from ((tokens[at].start(), tokens[at + 1].end()), tokens[end].span())
            self._kept.append(at)
            at += 1

    def _fills_list(self, at: int, end: int) -> bool:
        """As in `enum { ERRORS(AS_ENUM) LAST }`, where it brings its own commas."""
        lacks_comma = self._words[end + 1].isidentifier() and not self._share_a_line(end)
        is_entry = self._before(1) in ("{", ",")
        return is_entry and (
            end > at or lacks_comma
            if self._blocks[at] == _ENUM
            else end > at and lacks_comma and self._before(1) == ","
        )

    def _before(self, count: int) -> str:
        return self._words[self._kept[-count]] if len(self._kept) >= count else ""

    def _is_attribute(self, at: int, end: int) -> bool:
        before, after, then = self._before(1), self._words[end + 1], self._words[end + 2]
        if before in TAGS:
            return _is_name(after) and after != "final" and (then in ("{", ":", "final") or before == "class")
        if before in BOUNDARIES or before in SPECIFIERS or before == ">" or before.startswith('"'):
            stands_alone = end == at and (
                after in _STATEMENT_STARTS or (after in ("}", "") and self._is_among_declarations())
            )
            if stands_alone or ((end == at or self._share_a_line(end)) and self._starts_declaration(end + 1)):
                return True
        if after in (";", "{", "=", ":", *_AFTER_PARAMETERS) or _MACRO.fullmatch(after):
            return self._follows_declarator(has_arguments=end > at)
        # A calling convention, between the result and the name.
        follows_type = before == "*" or before in PRIMITIVES or _is_name(before)
        return end == at and follows_type and _is_name(after) and then == "("

    def _is_among_declarations(self) -> bool:
        return self._before(1) in (";", "}") or (self._before(1) == "{" and "struct" in map(self._before, (2, 3)))

    def _wraps_result(self, at: int, end: int) -> bool:
        """As in `PUBLIC(char *) print(...)`."""
        starts = self._before(1) in BOUNDARIES or self._before(1) in SPECIFIERS
        is_function = _is_name(self._words[end + 1]) and self._words[end + 2] == "("
        return end > at and starts and is_function and self._share_a_line(end) and "," not in self._words[at:end]

    def _wraps_declaration(self, at: int, end: int) -> bool:
        """As in `UNUSED(static int size(void)) {`."""
        starts = end > at and self._before(1) in BOUNDARIES and self._blocks[at] != _CODE
        last = self._words[end - 1]
        is_whole = last == ";" or (last == ")" and "," not in self._words[at : self._partner.get(end - 1, end)])
        return starts and is_whole and self._starts_declaration(at + 2)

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

    def _follows_declarator(self, has_arguments: bool) -> bool:
        count = 1
        while self._before(count) in _AFTER_PARAMETERS:
            count += 1
        before = self._before(count)
        if before == ")":
            name = self._words[self._partner.get(self._kept[-count], 0) - 1]
            return _is_name(name) and not _MACRO.fullmatch(name)
        written_type = self._before(3 if self._before(2) == "const" else 2)
        is_typed = written_type in ("*", "&", ">") or written_type in PRIMITIVES or _is_name(written_type)
        return count == 1 and has_arguments and (before == "]" or (_is_name(before) and is_typed))


def _is_name(word: str) -> bool:
    return word.isidentifier() and word not in KEYWORDS
