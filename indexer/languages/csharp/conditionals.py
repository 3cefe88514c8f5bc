"""`#if`. The grammar reads the first branch alone, and which one is built depends on the target."""

import re
from itertools import pairwise

from ..base.parsing import blanked

_DIRECTIVE = re.compile(rb"^[ \t]*#[ \t]*(if|elif|else|endif)\b.*", re.MULTILINE)
_NO_CODE = re.compile(
    rb"""//.*|/\*[\s\S]*?\*/|^[ \t]*#.*|(?:@\$?)"(?:[^"]|"")*"|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'""", re.MULTILINE
)


def with_all_branches(code: bytes) -> bytes:
    """Where each branch holds whole statements or members, one may follow the other: its `#else` is taken out."""
    if not any(each[1] in (b"else", b"elif") for each in _DIRECTIVE.finditer(code)):
        return code
    bare, result = _NO_CODE.sub(lambda match: blanked(match[0]), code), bytearray(code)
    groups: list[list[re.Match[bytes]]] = []
    for directive in _DIRECTIVE.finditer(code):
        if directive[1] == b"if":
            groups.append([])
        if groups:
            groups[-1].append(directive)
        if groups and directive[1] == b"endif" and _are_whole(bare, group := groups.pop()):
            for each in group[1:-1]:
                result[each.start() : each.end()] = blanked(each[0])
    return bytes(result)


def _are_whole(code: bytes, group: list[re.Match[bytes]]) -> bool:
    end = group[0].start()
    while end and code[end - 1 : end].isspace():
        end -= 1
    branches = [code[one.end() : other.start()].strip() for one, other in pairwise(group)]
    return code[max(end - 1, 0) : end] in b";{}]:" and all(
        each[-1:] in b";}" and each.count(b"{") == each.count(b"}") and each.count(b"(") == each.count(b")")
        for each in branches
    )
