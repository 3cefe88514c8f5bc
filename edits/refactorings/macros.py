"""The parameters of a macro, whose body is text."""

from tree_sitter import Node

from .parameters import Request
from .refactoring import Refactoring
from .source import SourceBuffer, Span, position


def respell_parameters(refactoring: Refactoring, source: SourceBuffer, listed: Node, request: Request) -> None:
    """Renames them in the body, and refuses to remove one that is used there or to take a name that is."""
    here = [(source.path, position(listed)[0])]

    def uses(name: str) -> list[Span]:
        spans = (span for span in source.words(name, listed.parent) if span[0] >= listed.end_byte)
        return [span for span in spans if source.code.count(b'"', listed.end_byte, span[0]) % 2 == 0]

    for name in filter(uses, request.remove):
        raise refactoring.refusal(f"`{name}` is still used", here)
    for name in filter(uses, (*request.rename.values(), *(each.name for each in request.add))):
        raise refactoring.refusal(f"`{name}` means something else in that macro already", here)
    for old, new in request.rename.items():
        for span in uses(old):
            source.replace(span, new)
