"""Blanks what only a preprocessor could make sense of, so that the grammar reads the code around it.

That is conditionals that cut through a construct, and macros that stand for attributes. Both are told by their form.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..lowering import blanked
from .words import KEYWORDS, OTHER_KEYWORDS, PRIMITIVES, SPECIFIERS, TAGS

Span = tuple[int, int]

COMMENT_OR_LITERAL = (
    r"""//(?:\\\n|.)*|/\*[\s\S]*?(?:\*/|\Z)|R"(?P<fence>\w*)\([\s\S]*?(?:\)(?P=fence)"|\Z)"""
    r"""|"(?:\\[\s\S]|[^"\\\n])*"|'(?:\\.|[^'\\\n])+'"""
)
_DIRECTIVE = r"^[ \t]*\#(?:/\*[\s\S]*?\*/|\\\n|.)*"
_TOKEN = re.compile(rf"{_DIRECTIVE}|{COMMENT_OR_LITERAL}|\d[\w']*|\w+|::|->|\S", re.MULTILINE)
_CONDITIONAL = re.compile(r"\s*#\s*(if|el|endif)")
_DEFINITION = re.compile(r"\s*#\s*define")
_COMMENT_OR_LITERAL = re.compile(COMMENT_OR_LITERAL)
_NEVER = re.compile(r"\s*#\s*if\s+0\b(?!\s*\|)")
_MACRO = re.compile(r"_*[A-Z][A-Z\d_]{2,}|__(?!attribute|declspec|asm|typeof|extension|int\d)[a-z_]+")
_LOOP = re.compile(r"^\w*(?:for_?each|FOR_?EACH)")
_GAP = re.compile(r"\n*[ \t](?![ \t]*#)")
_BEYOND_THE_GRAMMAR = re.compile(
    rb"""(?<=__has_include\()["<][^()\n]*"""
    rb"""|(?<=" )(?:PRI|SCN)[diouxX]\w+"""  # a part of a format
    rb"""|(?<=\w)\*+(?=\[\w)"""  # `new Node*[count]`
    rb"""|(?<=\()(?:\w+::)+(?=\*)|(?<=-)>(?=\*)"""  # a pointer to a member, and its use
    rb"""|(?<=\()[A-Z_]{3,}(?= ?\* ?\w+\)\s*\()"""  # a calling convention
    rb"""|(?<=[\w)],\s)(?:struct|union)(?= \w+[,)])"""  # a type as the argument of a macro
)
_BOUNDARIES = ("", ";", "{", "}", ":")
_AFTER_PARAMETERS = ("const", "override", "final", "noexcept")
_STATEMENT_STARTS = KEYWORDS - {"const", "volatile", "operator", "restrict", "__restrict"}
_DEPTH = {"(": 1, "{": 1, ")": -1, "}": -1}
_LONGEST_TYPE = 40  # tokens


def masked(code: bytes) -> bytes:
    result = bytearray(code)
    # Read as Latin-1, a character is a byte.
    tokens = [each for each in _TOKEN.finditer(code.decode("latin-1")) if not each[0].startswith(("//", "/*"))]
    for start, end in _cutting_conditionals(tokens):
        result[start:end] = blanked(code[start:end])
    for start, end in _comments_in_directives(tokens):
        if result[start] != ord(" "):
            result[start:end] = re.sub(rb".\n", rb"\\\n", blanked(code[start:end]))
    for start, end in _directives_in_lists(tokens):
        result[start:end] = blanked(code[start:end])
    left = [each for each in tokens if result[each.end() - 1] != ord(" ") and not _is_directive(each[0])]
    words = _Words(left)
    for start, end in words.attributes():
        result[start:end] = blanked(code[start:end])
    for at in words.ends_of_macro_statements():
        result[at] = ord(";")
    return _BEYOND_THE_GRAMMAR.sub(lambda match: blanked(match[0]), bytes(result))


def _is_directive(word: str) -> bool:
    return word.lstrip().startswith("#")


def _comments_in_directives(tokens: list[re.Match[str]]) -> Iterator[Span]:
    """The grammar would end a macro's body there."""
    for token in tokens:
        if "/*" in token[0] and _DEFINITION.match(token[0]):
            for each in _COMMENT_OR_LITERAL.finditer(token.string, *token.span()):
                if each[0].startswith("/*") and token.string[each.end() : token.end()].strip():
                    yield each.span()


def _directives_in_lists(tokens: list[re.Match[str]]) -> Iterator[Span]:
    """Those that fill an enum or a table, as `#include "opcodes.def"` does."""
    is_list: list[bool] = []
    last = ["", "", ""]
    for token in tokens:
        if not _is_directive(word := token[0]):
            if word == "{":
                is_list.append(last[-1] in ("=", ",") or "enum" in last)
            elif word == "}":
                del is_list[-1:]
            last = [*last[1:], word]
        elif is_list and is_list[-1] and not _CONDITIONAL.match(word):
            yield token.span()


def _cutting_conditionals(tokens: list[re.Match[str]]) -> Iterator[Span]:
    """Of such a conditional only the first branch stays, or the second after `#if 0`."""
    groups: list[list[tuple[re.Match[str], int, str]]] = []  # each directive, the depth there, and the word before
    depth, last = 0, ""
    for token in tokens:
        if not _is_directive(token[0]):
            depth, last = depth + _DEPTH.get(token[0], 0), token[0]
        elif (kind := _CONDITIONAL.match(token[0])) and (groups or kind[1] == "if"):
            groups += [[]] * (kind[1] == "if")
            group = groups[-1]
            group.append((token, depth, last))
            if kind[1] == "el":
                _, depth, last = group[0]
            elif kind[1] == "endif":
                groups.pop()
                is_whole = all(at == group[0][1] and before in _BOUNDARIES for _, at, before in group)
                kept = int(bool(_NEVER.match(group[0][0][0])))
                if kept or not is_whole:
                    yield group[0][0].start(), group[kept][0].end()
                    yield group[min(kept + 1, len(group) - 1)][0].start(), token.end()


class _Words:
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

    def ends_of_macro_statements(self) -> Iterator[int]:
        """A blank after `list_for_each(item, list)` or `CASE(1)`. With a semicolon there, it reads as a call."""
        for at, token in enumerate(self._tokens):
            if at + 1 not in self._partner or self._words[at + 1] != "(":
                continue
            end = self._partner[at + 1]
            before, after = self._words[at - 1], self._words[end + 1]
            if _LOOP.search(token[0]):
                is_statement = before in (*_BOUNDARIES, ")", "else") and (after == "{" or after.isidentifier())
            else:
                is_open = (after == "}" or after.isidentifier()) and not self._share_a_line(end)
                is_statement = is_open and token[0].isupper() and self._starts_statement(at)
            if is_statement:
                gap = _GAP.match(token.string, self._tokens[end].end())
                yield from [gap.end() - 1] if gap else []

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
            if words[at] == "va_arg" and "," in words[at:end]:  # its second argument is a type
                yield tokens[words.index(",", at)].start(), tokens[end - 1].end()
            elif _MACRO.fullmatch(words[at]):
                if self._is_attribute(at, end):
                    yield tokens[at].start(), tokens[end].end()
                    at = end + 1
                    continue
                if self._wraps_result(at, end):
                    yield from ((tokens[at].start(), tokens[at + 1].end()), tokens[end].span())
            self._kept.append(at)
            at += 1

    def _before(self, count: int) -> str:
        return self._words[self._kept[-count]] if len(self._kept) >= count else ""

    def _is_attribute(self, at: int, end: int) -> bool:
        before, after, then = self._before(1), self._words[end + 1], self._words[end + 2]
        if before in TAGS:
            return _is_name(after) and after != "final" and (then in ("{", ":", "final") or before == "class")
        if before in _BOUNDARIES or before in SPECIFIERS or before == ">" or before.startswith('"'):
            stands_alone = end == at and (after in _STATEMENT_STARTS or (after in ("}", "") and before in (";", "}")))
            if stands_alone or ((end == at or self._share_a_line(end)) and self._starts_declaration(end + 1)):
                return True
        if after in (";", "{", "=", ":", *_AFTER_PARAMETERS) or _MACRO.fullmatch(after):
            return self._follows_declarator(has_arguments=end > at)
        # A calling convention, between the result and the name.
        follows_type = before == "*" or before in PRIMITIVES or _is_name(before)
        return end == at and follows_type and _is_name(after) and then == "("

    def _wraps_result(self, at: int, end: int) -> bool:
        """As in `PUBLIC(char *) print(...)`."""
        starts = self._before(1) in _BOUNDARIES or self._before(1) in SPECIFIERS
        is_function = _is_name(self._words[end + 1]) and self._words[end + 2] == "("
        return end > at and starts and is_function and self._share_a_line(end) and "," not in self._words[at:end]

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
