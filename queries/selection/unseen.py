"""What changes in a source file though no symbol's own tokens do: imports, order, and comments that tools obey."""

from __future__ import annotations

import re
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from ...graph.model import Kind
from ...indexer.expressions import Attribute, Expr, Import
from ...indexer.facts import MODULE, FileFacts, Mention, Trait

_DIRECTIVE = re.compile(r"(?m)^[ \t]*(?://go:|// \+build|#cgo |#!/|[/* ]*@(?:jest|vitest)-environment|[/* ]*@jsx).*")
_DOCSTRING = re.compile(r'(?s)""".*?"""')
_IMPORT = re.compile(r"(\s*)(?:import( type)?|from) ")
_LONGEST_IMPORT = 50  # lines
_ORDERED = (Kind.FIELD, Kind.VARIABLE, Kind.CONSTANT)


class Source(NamedTuple):
    facts: FileFacts
    text: str


def changed_unseen(old: Source, new: Source) -> set[str]:
    """Qualified names, with `MODULE` for the whole file."""
    kept = (old.facts.places.keys() & new.facts.places.keys()) - {MODULE}
    was, now = _meanings(old), _meanings(new)
    changed = {name for name in kept if was[name] != now[name]} | _reordered(old.facts, new.facts, kept)
    guarded, now_guarded = _guarded_imports(old), _guarded_imports(new)
    if (
        _DIRECTIVE.findall(old.text) != _DIRECTIVE.findall(new.text)
        or _idle_imports(old.facts) != _idle_imports(new.facts)
        or any(guarded[each] != now_guarded[each] for each in guarded.keys() & now_guarded.keys())
    ):
        changed.add(MODULE)
    return changed


def _meanings(source: Source) -> dict[str, set[object]]:
    """What each symbol names, which an import can change. The docstring of a command or a route is its help."""
    found: dict[str, set[object]] = defaultdict(set)
    for each in source.facts.references:
        found[each.source].add((each.mention, each.expr))
    lines = source.text.split("\n")
    for name, place in source.facts.places.items():
        if place.entry_point:
            found[name].update(_DOCSTRING.findall("\n".join(lines[place.first_line - 1 : place.last_line])))
    return found


def _guarded_imports(source: Source) -> dict[Expr, bool]:
    """For each import of the file's own code, whether it is under a condition or for types alone."""
    lines = source.text.split("\n")
    found = {}
    for each in source.facts.references:
        if each.mention == Mention.IMPORT and each.source == MODULE:
            above = (_IMPORT.match(line) for line in reversed(lines[max(each.line - _LONGEST_IMPORT, 0) : each.line]))
            start = next(filter(None, above), None)
            found[each.expr] = start is not None and any(start.groups())
    return found


def _idle_imports(facts: FileFacts) -> tuple[object, ...]:
    """The imports that the file does not use itself: they run a module, or pass its names on."""
    nodes = facts.expressions
    used = {nodes.get(each.expr) for each in facts.references if each.mention != Mention.IMPORT}
    used |= {nodes.get(each.of) for each in nodes.values() if type(each) is Attribute}
    modules = {each.module for each in used if type(each) is Import}
    imported = (nodes.get(each.expr) for each in facts.references if each.mention == Mention.IMPORT)
    idle = [each for each in imported if type(each) is Import and each not in used]
    return {each for each in idle if each.name or each.module not in modules}, facts.stars


def _reordered(old: FileFacts, new: FileFacts, kept: set[str]) -> set[str]:
    """The order of fields, variables and routes has a meaning."""
    names = [
        name
        for name in kept
        if (new.definitions[name].kind in _ORDERED or new.places[name].entry_point)
        and not new.definitions[name].traits & Trait.ASSIGNED
    ]
    was, now = ({name: (facts.places[name].line, facts.places[name].byte) for name in names} for facts in (old, new))
    neighbours = pairwise(sorted(names, key=lambda name: (now[name], was[name])))
    return {name for first, second in neighbours if was[first] > was[second] for name in (first, second)}
