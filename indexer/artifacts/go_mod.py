"""go.mod. Its locator asks for the text, and the modules that it requires are symbols."""

import re

from ..facts import FileFacts
from ..facts.builder import FactsBuilder
from .packages import declare

_REQUIRED = re.compile(r'^\s*(?:require\s+)?"?([\w.~-]+\.[\w.~/-]+)"?\s+(v\S+)\s*(//.*)?$')


def read(name: str, text: str) -> FileFacts:
    builder = FactsBuilder()
    builder.facts.manifest, builder.module.last_row = text, text.count("\n", 0, -1)
    for row, line in enumerate(text.split("\n")):
        if match := _REQUIRED.match(line):
            declare(builder, "go", match[1], f"{match[1]} {match[2]}", row, [match[1]])
    return builder.finish()


def without_packages(text: str) -> object:
    return [
        line
        for line in map(str.strip, text.split("\n"))
        if line not in ("", "require (", ")") and not _REQUIRED.match(line)
    ]
