"""A Dockerfile. Only the names of the variables that `ENV` sets are kept."""

import re

from ..contracts.environment import set_variable
from ..facts import FileFacts
from ..facts.builder import FactsBuilder
from ..languages.base.page import Page

_INSTRUCTION = re.compile(r"(?im)^[ \t]*ENV[ \t]+((?:.*\\[ \t]*\n(?:[ \t]*(?:\#.*)?\n)*)*.*)")
_SETTING = re.compile(r"""(?m)^[ \t]*\#.*|(\w+)=(?:"(?:[^"\\]|\\.)*"|'[^']*'|\\.|[^\s"'\\])*""")


def read(name: str, text: str) -> FileFacts:
    page = Page(FactsBuilder(), text)
    for instruction in _INSTRUCTION.finditer(text):
        older = re.match(r"(\w+)[ \t]+[^\s=\\]", instruction[1])  # `ENV NAME value`
        for each in [older] if older else _SETTING.finditer(instruction[1]):
            if each[1]:
                set_variable(page.builder, each[1], page.point(instruction.start(1) + each.start(1)))
    return page.builder.finish()
