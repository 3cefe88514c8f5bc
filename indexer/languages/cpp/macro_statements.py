"""Tells by their form the macros that stand for a statement or its head, or that take types."""

import re
from collections.abc import Iterator

from .tokens import BOUNDARIES, CODE, ENUM, MacroTokens, Span, is_name
from .words import PRIMITIVES

_LOOP = re.compile(r"^\w*(?:for_?each|FOR_?EACH)")
_SIZED = re.compile(r"(?:u?int(?:\d+|ptr)|char\d+|s?size|ptrdiff)_t|const")
_GAP = re.compile(r"\n*[ \t](?![ \t]*#)")
_BEFORE_A_CALL = frozenset([*"(,=?:!+-*&|{};", "return"])


class MacroStatements(MacroTokens):
    def ends_of_macro_statements(self) -> Iterator[int]:
        """A blank after `list_for_each(item, list)` or `CASE(1)`. With a semicolon there, it reads as a call."""
        for at in self._kept:
            end = self._partner.get(at + 1, at)
            if end > at and self._is_statement(at, end) and (gap := self._gap_after(end)):
                yield gap.end() - 1

    def conditions(self) -> Iterator[Span]:
        """The name in `IF_CONSTEXPR(condition) {`."""
        return (self._tokens[at].span() for at in self._kept if self._is_condition(at))

    def _is_condition(self, at: int) -> bool:
        is_named_so = self._words[at].isupper() and "IF" in self._words[at].split("_") and self._words[at + 1] == "("
        return is_named_so and self._blocks[at] == CODE and self._words[self._partner.get(at + 1, at) + 1] == "{"

    def _gap_after(self, at: int) -> re.Match[str] | None:
        return _GAP.match(self._tokens[at].string, self._tokens[at].end())

    def _is_statement(self, at: int, end: int) -> bool:
        name, before, after = self._words[at], self._words[at - 1], self._words[end + 1]
        if _LOOP.search(name):
            return before in (*BOUNDARIES, ")", "else") and (after == "{" or after.isidentifier())
        if after == "{" and self._blocks[at] == CODE:
            return is_name(name) and before in ("{", "}", ";") and not self._is_condition(at)
        is_open = (after in ("}", "") or after.isidentifier()) and (not after or not self._share_a_line(end))
        inside = self._words[at:end]
        is_titled = after == "{" and "=" not in inside and any(each.startswith('"') for each in inside)
        return name.isupper() and (is_open or is_titled) and self._starts_statement(at)

    def _starts_statement(self, at: int) -> bool:
        before = self._words[at - 1]
        if before == ")":  # after another such macro
            return self._words[self._partner.get(at - 1, 0) - 1].isupper() and not self._share_a_line(at - 1)
        if before == ":":
            return self._words[at - 2] in ("public", "protected", "private")
        is_list = self._blocks[at] == ENUM or self._words[at - 2] in ("=", ",", "{", "(")
        return before in ("", ";", "}") or (before == "{" and not is_list)

    def primitive_arguments(self) -> Iterator[Span]:
        """As in `CHECK_TYPE(unsigned long, 1)`."""
        words = self._words
        for at, end in self._partner.items():
            start = at + 1
            is_macro = at < end and words[at - 1].isupper() and self._blocks[at] == CODE and "<" not in words[at:end]
            for stop in range(start, end + 1) if is_macro else ():
                if stop == end or words[stop] == ",":
                    if start < stop and all(each in PRIMITIVES or _SIZED.fullmatch(each) for each in words[start:stop]):
                        yield self._tokens[start].start(), self._tokens[stop - 1].end()
                    start = stop + 1

    def parts_of_types(self) -> Iterator[Span]:
        """What makes an argument no expression, as in `cast(const Node *, slot)`."""
        words = self._words
        for at, end in self._partner.items():
            is_call = at < end and is_name(words[at - 1]) and words[at - 2] in _BEFORE_A_CALL
            for star in range(at, end) if is_call and self._blocks[at] == CODE else ():
                if words[star] == "*" and words[star + 1] in (",", ")"):
                    start = star
                    while words[start] == "*" or words[start].isidentifier():
                        start -= 1
                    if start == at or (words[start] == "," and self._opening(start) == at):
                        name = max(each for each in range(start, star) if words[each] != "*")
                        others = (each for each in range(start + 1, star + 1) if each != name)
                        yield from (self._tokens[each].span() for each in others)
