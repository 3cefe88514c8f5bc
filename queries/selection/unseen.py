"""What a test may notice in a source file, beyond the changes that its tokens show."""

import re
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from ...indexer.facts import MODULE, FileFacts, Mention
from ...indexer.facts.expressions import Attribute, Import

# These hold for a whole file, though they may stand right above its first symbol.
_PRAGMA = re.compile(r"(?m)^[ \t]*(?:#!/|[/* ]*@(?:jest|vitest)-environment|[/* ]*@jsx).*")
_DOCSTRING = re.compile(r'(?s)""".*?"""')


class FileVersion(NamedTuple):
    facts: FileFacts
    text: str


def changed_unseen(old: FileVersion, new: FileVersion) -> set[str]:
    """Qualified names, with `MODULE` for the whole file."""
    kept = (old.facts.places.keys() & new.facts.places.keys()) - {MODULE}
    was, now = _meanings(old), _meanings(new)
    changed = {name for name in kept if was[name] != now[name]} | _reordered(old.facts, new.facts, kept)
    has_other_pragmas = _PRAGMA.findall(old.text) != _PRAGMA.findall(new.text)
    has_other_imports = any(_idle_imports(a.facts) - _imports(b.facts) for a, b in ((old, new), (new, old)))
    if has_other_pragmas or has_other_imports or old.facts.stars != new.facts.stars:
        changed.add(MODULE)
    return changed


def _meanings(source: FileVersion) -> dict[str, set[object]]:
    """What each symbol names, which an import can change. The docstring of a command or a route is its help."""
    found: dict[str, set[object]] = defaultdict(set)
    for each in source.facts.references:
        found[each.source].add((each.mention, each.expr))
    lines = source.text.split("\n")
    for name, place in source.facts.places.items():
        if place.entry_point:
            found[name].update(_DOCSTRING.findall("\n".join(lines[place.first_line - 1 : place.last_line])))
    return found


def _imports(facts: FileFacts) -> set[Import]:
    nodes = (facts.expressions.get(each.expr) for each in facts.references if each.mention == Mention.IMPORT)
    return {each for each in nodes if type(each) is Import}


def _idle_imports(facts: FileFacts) -> set[Import]:
    """The imports that the file does not use itself: they run a module, or pass its names on."""
    nodes = facts.expressions
    used = {nodes.get(each.expr) for each in facts.references if each.mention != Mention.IMPORT}
    used |= {nodes.get(each.of) for each in nodes.values() if type(each) is Attribute}
    modules = {each.module for each in used if type(each) is Import}
    return {each for each in _imports(facts) - used if each.name or each.module not in modules}


def _reordered(old: FileFacts, new: FileFacts, kept: set[str]) -> set[str]:
    """Of two handlers that fit a request, the first one gets it."""
    names = [name for name in kept if new.places[name].entry_point]
    was, now = ({name: (facts.places[name].line, facts.places[name].byte) for name in names} for facts in (old, new))
    neighbours = pairwise(sorted(names, key=lambda name: (now[name], was[name])))
    return {name for first, second in neighbours if was[first] > was[second] for name in (first, second)}
