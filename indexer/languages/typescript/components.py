"""Vue's and Svelte's components: their scripts, and the expressions of their markup, each where it stands."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import ClassVar

from tree_sitter import Parser

from ..base.lowering import blanked
from .statements import TypeScriptLowering

_ATTRIBUTES = rb"""(?:[^>"']|"[^"]*"|'[^']*')*+"""
_BLOCK = re.compile(rb"<!--.*?-->|<(script|style)\b(%s)(?<!/)>(.*?)</\1\s*>" % _ATTRIBUTES, re.DOTALL)
_DATA = re.compile(rb"""\btype=["'][^"']*(?:json|template|html)""")
_COMPONENT = re.compile(rb"</?([A-Z]\w*(?:\.\w+)*)")
_LONGEST_EXPRESSION = 2000


class _ComponentLowering(TypeScriptLowering):
    fields_are_declared = False
    expressions: ClassVar[re.Pattern[bytes]]  # one of its groups is the code

    @classmethod
    def carve(cls, code: bytes) -> bytes:
        carved, markup = bytearray(blanked(code)), bytearray(code)
        for block in _BLOCK.finditer(code):
            markup[block.start() : block.end()] = blanked(block[0])
            if block[1] == b"script" and not _DATA.search(block[2]):
                carved[block.start(3) : block.end(3) + 1] = block[3] + b";"
        parser = Parser(cls.grammar())
        for start, end in cls._in_markup(bytes(markup)):
            # It stands between semicolons, so that it continues no other.
            is_free = not carved[start - 1 : end + 1].strip(b" \n;") and code[start - 1] != ord("\n")
            if is_free and not parser.parse(code[start:end]).root_node.has_error:
                carved[start - 1 : end] = b";" + code[start:end]
        return super().carve(bytes(carved))

    @classmethod
    def _in_markup(cls, markup: bytes) -> Iterator[tuple[int, int]]:
        for match in (*cls.expressions.finditer(markup), *_COMPONENT.finditer(markup)):
            start, end = match.span(match.lastindex or 0)
            if end - start < _LONGEST_EXPRESSION:
                yield start, end


class VueLowering(_ComponentLowering):
    expressions = re.compile(
        rb"""\{\{(.{1,2000}?)\}\}|\sv-for="[^"]*?\s(?:in|of)\s([^"]*)"|\s(?:[@:]|v-(?!slot))[^\s="<>]*="([^"]*)\"""",
        re.DOTALL,
    )


class SvelteLowering(_ComponentLowering):
    expressions = re.compile(
        rb"""\{\#each\ ([^{}]*?)\ as\ [^{}]*(?:\{[^{}]*\}[^{}]*)?\}
           | \{\#await\ ([^{}]*?)(?:\ then\ [^{}]*)?\}
           | \{(?:\#if\ |:else\ if\ |\#key\ |@html\ |@render\ |\.\.\.|(?![\#:/@]))
               ((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*+\})*+)\}
           | \s(?:use|transition|in|out|animate):(\w+)""",
        re.VERBOSE,
    )
