"""Vue's and Svelte's components: their scripts, and the expressions of their markup, each where it stands."""

import re
from collections.abc import Iterator

from tree_sitter import Language as Grammar
from tree_sitter import Parser

from ..base.parsing import blanked

_ATTRIBUTES = rb"""(?:[^>"']|"[^"]*"|'[^']*')*+"""
_BLOCK = re.compile(rb"<!--.*?-->|<(script|style)\b(%s)(?<!/)>(.*?)</\1\s*>" % _ATTRIBUTES, re.DOTALL)
_DATA = re.compile(rb"""\btype=["'][^"']*(?:json|template|html)""")
_COMPONENT = re.compile(rb"</?([A-Z]\w*(?:\.\w+)*)")
_LONGEST_EXPRESSION = 2000
VUE_EXPRESSIONS = re.compile(
    rb"""\{\{(.{1,2000}?)\}\}|\sv-for="[^"]*?\s(?:in|of)\s([^"]*)"|\s(?:[@:]|v-(?!slot))[^\s="<>]*="([^"]*)\"""",
    re.DOTALL,
)
SVELTE_EXPRESSIONS = re.compile(
    rb"""\{\#each\ ([^{}]*?)\ as\ [^{}]*(?:\{[^{}]*\}[^{}]*)?\}
       | \{\#await\ ([^{}]*?)(?:\ then\ [^{}]*)?\}
       | \{(?:\#if\ |:else\ if\ |\#key\ |@html\ |@render\ |\.\.\.|(?![\#:/@]))
           ((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*+\})*+)\}
       | \s(?:use|transition|in|out|animate):(\w+)""",
    re.VERBOSE,
)


def code_in_component(code: bytes, expressions: re.Pattern[bytes], grammar: Grammar) -> bytes:
    """One of the groups of `expressions` is the code of an expression in the markup."""
    carved, markup = bytearray(blanked(code)), bytearray(code)
    for block in _BLOCK.finditer(code):
        markup[block.start() : block.end()] = blanked(block[0])
        if block[1] == b"script" and not _DATA.search(block[2]):
            carved[block.start(3) : block.end(3) + 1] = block[3] + b";"
    parser = Parser(grammar)
    for start, end in _in_markup(bytes(markup), expressions):
        # It stands between semicolons, so that it continues no other.
        is_free = not carved[start - 1 : end + 1].strip(b" \n;") and code[start - 1] != ord("\n")
        if is_free and not parser.parse(code[start:end]).root_node.has_error:
            carved[start - 1 : end] = b";" + code[start:end]
    return bytes(carved)


def _in_markup(markup: bytes, expressions: re.Pattern[bytes]) -> Iterator[tuple[int, int]]:
    for match in (*expressions.finditer(markup), *_COMPONENT.finditer(markup)):
        start, end = match.span(match.lastindex or 0)
        if end - start < _LONGEST_EXPRESSION:
            yield start, end
