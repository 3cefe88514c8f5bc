"""Blanks what only a preprocessor could make sense of, so that the grammar reads the code around it.

That is conditionals that cut through a construct, and macros that stand for attributes. Both are told by their form.
"""

import functools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..base.parsing import blanked
from .frameworks import qt
from .macro_uses import MacroUses
from .tokens import BOUNDARIES, Span

COMMENT_OR_LITERAL = (
    r"""//(?:\\\n|.)*|/\*[\s\S]*?(?:\*/|\Z)|R"(?P<fence>\w*)\([\s\S]*?(?:\)(?P=fence)"|\Z)"""
    r"""|"(?:\\[\s\S]|[^"\\\n])*"|'(?:\\.|[^'\\\n])+'"""
)
_DIRECTIVE = r"^[ \t]*\#(?:/\*[\s\S]*?\*/|\\\n|.)*"
_TOKEN = re.compile(rf"{_DIRECTIVE}|{COMMENT_OR_LITERAL}|\d[\w']*|\w+|::|->|\S", re.MULTILINE)
_CONDITIONAL = re.compile(r"\s*#\s*(if|el|endif)")
_DEFINITION = re.compile(r"\s*#\s*define")
_COMMENT_OR_LITERAL = re.compile(COMMENT_OR_LITERAL)
_ODD_CONDITION = re.compile(r"""\s*#\s*(?:el)?if\s+(?=\S)(?=[\s\S]*(?:\(\s*[<"]|::))""")
_NEVER = re.compile(r"\s*#\s*if\s+0\b(?!\s*\|)")
_BEYOND_THE_GRAMMAR = re.compile(
    rb"""\*(?=\s+=\s*(?:0|nullptr|NULL)\s*[,)>])"""  # a pointer with a default and no name
    rb"""|(?<=" )(?:PRI|SCN)[diouxX]\w+"""  # a part of a format
    rb"""|(?<=\w)\*+(?=\[\w)"""  # `new Node*[count]`
    rb"""|(?<=\()(?:\w+::)+(?=\*)|(?<=-)>(?=\*)"""  # a pointer to a member, and its use
    rb"""|(?<=\()[A-Z_]{3,}(?= ?\* ?\w+\)\s*\()"""  # a calling convention
    rb"""|(?<=[\w)],\s)(?:struct|union)(?= \w+[,)])"""  # a type as the argument of a macro
)
_DEPTH = {"(": 1, "{": 1, ")": -1, "}": -1}


class Masked(NamedTuple):
    code: bytes
    set_aside: list[tuple[int, bytes]]  # the code that was blanked, with its offsets


@functools.lru_cache(maxsize=1)  # both parts are asked for in turn
def masked(code: bytes) -> Masked:
    result, set_aside = bytearray(code), []
    for at, word in qt.plain_words(code):
        result[at : at + len(word)] = word
    code = bytes(result)

    def blank(spans: Iterable[Span], is_code: bool = True) -> None:
        for start, end in spans:
            stretch = bytes(result[start:end])
            set_aside.extend([(start, stretch)] if is_code and stretch.strip() else [])
            result[start:end] = blanked(stretch)

    # Read as Latin-1, a character is a byte.
    tokens = [each for each in _TOKEN.finditer(code.decode("latin-1")) if not each[0].startswith(("//", "/*"))]
    for start, end in _comments_in_directives(tokens):
        result[start:end] = re.sub(rb".\n", rb"\\\n", blanked(code[start:end]))
    cutting = list(_cutting_conditionals(tokens))
    is_dead = {span: _NEVER.match(code[span[0] : span[0] + 80].decode("latin-1")) for span in cutting}
    blank((span for span in cutting if is_dead[span]), is_code=False)
    blank(span for span in reversed(cutting) if not is_dead[span])  # the outer ones first
    blank(_directives_in_lists(tokens))
    for start, end in _odd_conditions(tokens):
        if result[start] != ord(" "):
            blank([(start, end)])
            result[start] = ord("1")
    uses = MacroUses([each for each in tokens if result[each.end() - 1] != ord(" ") and not _is_directive(each[0])])
    blank(uses.attributes())
    blank(uses.parts_of_types(), is_code=False)
    for start, end in uses.primitive_arguments():
        if result[start] != ord(" "):
            result[start:end] = b"0" + blanked(code[start + 1 : end])
    for start, end in uses.conditions():
        set_aside.append((start, code[start:end] + b"("))
        result[start:end] = b"if".ljust(end - start)
    for at in uses.ends_of_macro_statements():
        result[at] = ord(";")
    return Masked(_BEYOND_THE_GRAMMAR.sub(lambda match: blanked(match[0]), bytes(result)), sorted(set_aside))


def _is_directive(word: str) -> bool:
    return word.lstrip().startswith("#")


def _comments_in_directives(tokens: list[re.Match[str]]) -> Iterator[Span]:
    """The grammar would end a macro's body there."""
    for token in tokens:
        if "/*" in token[0] and _DEFINITION.match(token[0]):
            for each in _COMMENT_OR_LITERAL.finditer(token.string, *token.span()):
                if each[0].startswith("/*") and token.string[each.end() : token.end()].strip():
                    yield each.span()


def _odd_conditions(tokens: list[re.Match[str]]) -> Iterator[Span]:
    """Those that are no expressions, such as `__has_include(<span>)`."""
    for token in tokens:
        if found := _ODD_CONDITION.match(token[0]):
            yield token.start() + found.end(), token.end()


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
            if kind[1] == "if":
                groups.append([])
            group = groups[-1]
            group.append((token, depth, last))
            if kind[1] == "el":
                _, depth, last = group[0]
            elif kind[1] == "endif":
                groups.pop()
                is_whole = all(at == group[0][1] and before in BOUNDARIES for _, at, before in group)
                kept = int(bool(_NEVER.match(group[0][0][0])))
                if kept or not is_whole:
                    yield group[0][0].start(), group[kept][0].end()
                    yield group[min(kept + 1, len(group) - 1)][0].start(), token.end()
