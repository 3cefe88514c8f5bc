"""pip's files of requirements."""

import re

from ..facts import FileFacts
from ..facts.builder import FactsBuilder
from .packages import declare_requirement


def read(name: str, text: str) -> FileFacts:
    builder = FactsBuilder()
    builder.facts.manifest, builder.module.last_row = text, text.count("\n", 0, -1)
    for row, line in enumerate(text.split("\n")):
        declare_requirement(builder, re.split(r"(?:^|\s)(?:#|--|\\)", line)[0], row)
    return builder.finish()


def without_packages(text: str) -> object:
    """Its options, such as the other files that it takes in."""
    return [
        line
        for line in map(str.strip, text.split("\n"))
        if line.startswith(("-", ".")) and not line.startswith("--hash")
    ]
