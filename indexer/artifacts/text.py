"""A manifest that declares nothing. Its language's locator asks for the text, with `View.manifest`."""

from ..facts import FileFacts
from ..facts.builder import FactsBuilder


def read(name: str, text: str) -> FileFacts:
    builder = FactsBuilder()
    builder.facts.manifest = text
    return builder.finish()
