"""Checks a rename by resolving its result: every name must mean what it meant before."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from ...graph.evidence import Rule
from ...graph.model import Use
from ...indexer.pipeline.versions.version import Version
from ...indexer.resolver import Focus
from .refactoring import Line, Refactoring
from .source import SourceBuffer

Position = tuple[str, int, int]
_BY_SCOPES_AND_TYPES = (Rule.SCOPE, Rule.IMPORT, Rule.SELF, Rule.CONSTRUCTED, Rule.DECLARED, Rule.INFERRED)
_RELIABLE = frozenset({*_BY_SCOPES_AND_TYPES, Rule.STRING, Rule.INHERITED, Rule.FIXTURE})


class Differences(NamedTuple):
    lost: set[Position]  # these no longer mean what they meant
    gained: set[Position]  # these mean something more
    overriding: set[Position]  # these members now take the place of a base's


def differences(refactoring: Refactoring, users: Collection[str], old: str, new: str) -> Differences:
    after = refactoring.version(refactoring.contents())
    paths = {*users, *after.replaced, *(path for path in after.unlike_index() if new in after.text(path))}
    focus = Focus({old, new}, may_be_aliased=False)
    was, now = _meanings(refactoring.before, paths, focus), defaultdict(set)
    for (path, line, byte), meanings in _meanings(after, paths, focus).items():
        source = refactoring.sources.get(path)
        now[path, line, _former_byte(source, line, byte) if source else byte] |= meanings
    gained = {at: meanings - was.get(at, set()) for at, meanings in now.items()}
    return Differences(
        {at for at, meanings in was.items() if meanings - now[at]},
        {at for at, meanings in gained.items() if meanings},
        {at for at, meanings in gained.items() if any(is_override for is_override, _ in meanings)},
    )


def _meanings(version: Version, paths: Collection[str], focus: Focus) -> dict[Position, set[tuple[bool, Line]]]:
    """A target is known by its line, which a rename keeps."""
    found = defaultdict(set)
    for links in version.resolve(paths, focus):
        for line, byte, target in links.targets:
            declaration = target.declaration
            if target.evidence.partition("+")[0] in _RELIABLE and declaration.name in focus.names:
                home = declaration.file.path, declaration.file.facts.places[declaration.qualified_name].line
                found[links.path, line, byte].add((target.kind == Use.OVERRIDE, home))
    return found


def _former_byte(source: SourceBuffer, line: int, byte: int) -> int:
    start, shift = source.offset(line, 0), 0
    for change in sorted(each for each in source.changes.values() if start <= each.start <= source.line_end(start)):
        length = len("".join(map(str, change.pieces)).encode())
        if byte < change.start - start + shift + length:
            return min(byte - shift, change.start - start)
        shift += length - (change.end - change.start)
    return byte - shift
