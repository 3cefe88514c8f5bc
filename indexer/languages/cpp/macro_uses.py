"""Tells by their form the uses of macros that the grammar cannot read, such as those that stand for attributes."""

import re
from collections.abc import Iterator

from .macro_statements import MacroStatements
from .tokens import BOUNDARIES, CODE, ENUM, Span, is_name
from .words import KEYWORDS, PRIMITIVES, SPECIFIERS, TAGS

_MACRO = re.compile(r"_*[A-Z][A-Z\d_]{2,}|__(?!attribute|declspec|asm|typeof|extension|int\d)[a-z_]+")
_AFTER_PARAMETERS = ("const", "override", "final", "noexcept")
_STATEMENT_STARTS = KEYWORDS - {"const", "volatile", "operator", "restrict", "__restrict"}


class MacroUses(MacroStatements):
    def _is_unreadable(self, at: int, end: int) -> bool:
        """A statement that cannot be given a semicolon, or that stands among declarations and may take types."""
        words, is_code = self._words, self._blocks[at] == CODE
        if end == at:
            return is_code and self._is_bare_head(at)
        if words[end + 1] == ";" and not is_code and "_" in words[at] and self._starts_statement(at):
            return not self._wraps_declaration(at, end)
        return words[end + 1] != "{" and self._is_statement(at, end) and not (is_code and self._gap_after(end))

    def attributes(self) -> Iterator[Span]:
        """`API` in `class API Store` and in `API int open();`, and `GUARDED_BY(lock)` after a declarator."""
        tokens, words, at = self._tokens, self._words, 0
        while at < len(tokens):
            end = self._partner.get(at + 1, at) if words[at + 1] == "(" else at
            if words[at].isupper() and (self._fills_list(at, end) or self._is_unreadable(at, end)):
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
            end > at or lacks_comma if self._blocks[at] == ENUM else end > at and lacks_comma and self._before(1) == ","
        )

    def _is_attribute(self, at: int, end: int) -> bool:
        before, after, then = self._before(1), self._words[end + 1], self._words[end + 2]
        if end == at and (before.startswith('"') or after.startswith('"')):
            return True  # or a part of a string
        if before in TAGS:
            return is_name(after) and after != "final" and (then in ("{", ":", "final") or before == "class")
        if before in BOUNDARIES or before in SPECIFIERS or before == ">" or before.startswith('"'):
            stands_alone = end == at and (
                after in _STATEMENT_STARTS or (after in ("}", "") and self._is_among_declarations())
            )
            if stands_alone or ((end == at or self._share_a_line(end)) and self._starts_declaration(end + 1)):
                return True
        if (
            after in (";", "{", "=", ":", *_AFTER_PARAMETERS)
            or _MACRO.fullmatch(after)
            or (after in ",)" and before.isidentifier())
        ):
            return self._follows_declarator(has_arguments=end > at)
        # A calling convention, between the result and the name.
        follows_type = before == "*" or before in PRIMITIVES or is_name(before)
        return end == at and follows_type and is_name(after) and then == "("

    def _is_among_declarations(self) -> bool:
        return self._before(1) in (";", "}") or (self._before(1) == "{" and "struct" in map(self._before, (2, 3)))

    def _wraps_result(self, at: int, end: int) -> bool:
        """As in `PUBLIC(char *) print(...)`."""
        starts = self._before(1) in BOUNDARIES or self._before(1) in SPECIFIERS
        is_function = is_name(self._words[end + 1]) and self._words[end + 2] == "("
        return end > at and starts and is_function and self._share_a_line(end) and "," not in self._words[at:end]

    def _wraps_declaration(self, at: int, end: int) -> bool:
        """As in `UNUSED(static int size(void)) {`."""
        starts = end > at and self._before(1) in BOUNDARIES and self._blocks[at] != CODE
        last = self._words[end - 1]
        is_whole = last == ";" or (last == ")" and "," not in self._words[at : self._partner.get(end - 1, end)])
        return starts and is_whole and self._starts_declaration(at + 2)

    def _follows_declarator(self, has_arguments: bool) -> bool:
        count = 1
        while self._before(count) in _AFTER_PARAMETERS:
            count += 1
        before = self._before(count)
        if before == ")":
            opening = self._partner.get(self._kept[-count], 0)
            name, head = self._words[opening - 1], self._words[max(opening - 4, 0) : opening]
            return "operator" in head or (is_name(name) and not _MACRO.fullmatch(name))
        written_type = self._before(3 if self._before(2) == "const" else 2)
        is_typed = written_type in ("*", "&", ">") or written_type in PRIMITIVES or is_name(written_type)
        # In `Flag<int> Box ALL` and `unsigned WORD SIZE`, the last word may be the name.
        is_sure = has_arguments or (written_type != ">" and before.islower() and not before.endswith("_t"))
        return count == 1 and (before == "]" or (is_name(before) and is_typed and is_sure))
