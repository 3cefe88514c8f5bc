"""Compares the public interfaces of two versions, name by name."""

import re
from collections.abc import Iterator, Sequence

from ...graph.model import Kind
from ...indexer.facts import Trait
from ...indexer.resolver import CLASSES, FUNCTIONS, Declaration
from ...indexer.sources.kinds import language_in, language_of
from ..answers import Api, ApiBreak
from ..comparison.compared import Compared
from ..comparison.interfaces import Aspect, InterfaceChange, Interfaces, calls_its_base
from . import deployed
from .signatures import Finding, parameter_breaks, successors_of
from .surface import Surface
from .written import WrittenParts

_KINDS = {
    Aspect.ARGUMENTS: "parameter-type",
    Aspect.RESULT: "result-type",
    Aspect.INFERRED_RESULT: "result-type",
    Aspect.TYPE: "declaration",
    Aspect.KEYS: "removed",
    Aspect.REQUIREMENT: "requirement",
    Aspect.VISIBILITY: "visibility",
    Aspect.WRITES: "read-only",
    Aspect.SUBCLASSES: "sealed",
}
_DEEPEST = 3  # in nested types


def public_changes(compared: Compared) -> Api:
    interfaces, breaks, has_grown = Interfaces(compared.before, compared.after, compared.edits), [], False
    for language in sorted(set(filter(None, map(language_of, compared.changed))), key=lambda each: each.name):
        comparison = _Comparison(Surface(compared.before, language), Surface(compared.after, language), interfaces)
        breaks += comparison.breaks()
        has_grown = has_grown or comparison.has_grown
    breaks += deployed.deployed_breaks(compared)
    has_grown = has_grown or deployed.has_grown(compared)
    return Api(bump="major" if breaks else "minor" if has_grown else "patch", breaks=breaks)


class _Comparison:
    def __init__(self, old: Surface, new: Surface, interfaces: Interfaces) -> None:
        self._old, self._new, self._interfaces = old, new, interfaces
        self._types = WrittenParts(old, new)
        self._seen: set[tuple[Declaration, Declaration | None]] = set()  # what each symbol was found to have become
        self.has_grown = bool(new.promised - old.promised)

    def breaks(self) -> Iterator[ApiBreak]:
        """A symbol that has several names is told under the shortest, and what went with its module is not told."""
        gone = {name for name in self._old.promised if name not in self._new.names}
        for name in sorted(self._old.promised, key=lambda each: (len(each), each)):
            old = self._old.names[name]
            if name not in gone:
                yield from self._of_name(name, old, self._new.names[name], 0)
            elif re.sub(r"(?:\.|::)[^.:]*$", "", name) not in gone - {name}:
                yield from self._removed(name, old[0] if old else None)

    def _of_name(
        self, name: str, old: Sequence[Declaration], new: Sequence[Declaration], depth: int
    ) -> Iterator[ApiBreak]:
        for was in old if new else ():
            if (now := _counterpart(was, old, new)) is None:
                heading = was.file.facts.places[was.qualified_name].signature
                yield _break(name, was, ("removed", f"no longer has the overload `{heading}`"))
                continue
            if (was, now) in self._seen:
                continue
            self._seen.add((was, now))
            yield from (_break(name, now, each) for each in dict.fromkeys(self._findings(was, now)))
            if was.kind not in FUNCTIONS and depth < _DEEPEST:
                yield from self._of_members(name, was, now, depth)
        self.has_grown = self.has_grown or len(new) > len(old) > 0

    def _removed(self, name: str, was: Declaration | None) -> Iterator[ApiBreak]:
        now = was and self._new.version.view.symbol(was.id)
        if was is None:
            yield ApiBreak(name=name, kind="removed", reason=f"`{name}` was removed", symbol=None, path=None, line=None)
        elif now is not None or (was, None) not in self._seen:
            self._seen.add((was, None))
            is_hidden = now and now.definition.visibility < was.definition.visibility
            what = (
                ("visibility", "is no longer public")
                if is_hidden
                else ("removed", "is no longer offered" if now else "was removed")
            )
            yield _break(name, now or was, what)

    def _of_members(self, name: str, was: Declaration, now: Declaration, depth: int) -> Iterator[ApiBreak]:
        old, new = self._old.members(was), self._new.members(now)
        is_open = self._new.program.hierarchy.mro(now).has_external_base
        for member, symbols in old.items():
            if member in new:
                yield from self._of_name(f"{name}.{member}", symbols, new[member], depth + 1)
            elif not (is_open and calls_its_base(symbols[0])):
                yield from self._of_lost_member(f"{name}.{member}", symbols[0])
        for added in (new[member][0] for member in new if member not in old):
            self.has_grown = True
            if finding := self._of_new_member(was, added):
                yield _break(name, added, finding)

    def _of_lost_member(self, name: str, was: Declaration) -> Iterator[ApiBreak]:
        """Without a constructor of its own, a class still takes no arguments."""
        is_implied = was.name in was.file.rules.constructors and not was.definition.parameters
        yield from () if is_implied else self._removed(name, was)

    def _of_new_member(self, owner: Declaration, member: Declaration) -> Finding | None:
        is_asked_for = member.traits & Trait.ABSTRACT or (
            owner.kind == Kind.INTERFACE and owner.traits & Trait.STRUCTURAL
        )
        is_keyword = member.traits & Trait.REQUIRED and self._old.program.hierarchy.model_types(owner)
        if is_keyword or (is_asked_for and not member.traits & Trait.OPTIONAL):
            return "requirement", f"now needs `{member.name}`"
        if member.kind == Kind.FIELD and not self._old.rules.may_grow(owner):
            return "new-member", f"has a new member, `{member.name}`, which code that lists them all lacks"
        is_constructor = member.name in member.file.rules.constructors and not member.file.rules.overloads
        if is_constructor and not self._old.program.hierarchy.mro(owner).is_open and not owner.traits & Trait.RECORD:
            return next(parameter_breaks((), member.definition.parameters, True), None)
        return None

    def _findings(self, was: Declaration, now: Declaration) -> Iterator[Finding]:
        if what := self._other_kind(was, now):
            yield "declaration", what
        if Kind.MODULE in (was.kind, now.kind) or self._is_untouched(was, now):
            yield from self._lost_bases(was, now)
            return
        is_called = {was.kind, now.kind} <= FUNCTIONS or (
            was.traits & now.traits & Trait.RECORD and was.file.rules.constructors
        )
        if is_called:
            has_keywords = self._new.rules.names_parameters()
            old, new = (
                each.program.evaluator.prototypes.parameters(it) for each, it in ((self._old, was), (self._new, now))
            )
            yield from parameter_breaks(old, new, has_keywords)
            yield from self._types.of_function(was, now, successors_of(old, new, has_keywords))
            self.has_grown = self.has_grown or len(new) > len(old)
        if (was.traits ^ now.traits) & Trait.ASYNC:
            yield "async", "is now async" if now.traits & Trait.ASYNC else "is no longer async"
        if was.traits & Trait.STATIC > now.traits & Trait.STATIC and was.kind in FUNCTIONS:
            yield "declaration", "now needs an instance"
        is_typed = language_in(now.file).calling.is_typed(now.file.path)
        for change in self._interfaces.between(was, now):
            if change.aspect in _KINDS and (is_typed or _holds_without_types(change)):
                yield _KINDS[change.aspect], re.sub(r"^`[^`]*` ", "", change.reason)
        yield from self._lost_bases(was, now)

    def _other_kind(self, was: Declaration, now: Declaration) -> str:
        """Where nothing compiles, a variable may well stand for a function or a class."""
        sides = (self._old, was), (self._new, now)
        is_data = [
            surface.program.evaluator.is_plain_data(each) or each.kind == Kind.PROPERTY for surface, each in sides
        ]
        has_code = [each.kind in (*FUNCTIONS, *CLASSES) for _, each in sides]
        is_state = was.traits & Trait.ASSIGNED and not self._old.program.hierarchy.overridden(was)
        is_other = (
            (is_data[0] and has_code[1])
            or (has_code[0] and is_data[1])
            or (was.kind in CLASSES and now.kind in FUNCTIONS)
            or (is_state and now.kind == Kind.METHOD)
            or (was.kind == Kind.MODULE != now.kind)
        )
        return f"was a {was.kind}, and is now a {now.kind}" if is_other else ""

    def _is_untouched(self, was: Declaration, now: Declaration) -> bool:
        return was.id == now.id and self._old.version.digests[was.file.path] == self._new.version.digests[now.file.path]

    def _lost_bases(self, was: Declaration, now: Declaration) -> Iterator[Finding]:
        """Where nothing compiles, a base counts by its name, wherever it stands among the ancestors."""
        if was.kind in CLASSES and now.kind in CLASSES and not language_in(now.file).calling.is_typed(now.file.path):
            own = _base_names(self._old, was, direct=True)
            for name in sorted(own - _base_names(self._new, now, direct=False)):
                if not name.startswith("_"):
                    yield "base", f"no longer inherits from `{name}`"


def _base_names(surface: Surface, owner: Declaration, direct: bool) -> set[str]:
    types = [owner] if direct else surface.program.hierarchy.mro(owner).types
    named = (
        each.file.nodes.get(getattr(each.file.nodes.get(base), "type", 0))
        for each in types
        for base in each.definition.bases
    )
    words = (getattr(node, "name", "") or getattr(node, "qualified_name", "").rpartition(".")[2] for node in named)
    return {*words, *(each.name for each in types if each is not owner)} - {""}


def _holds_without_types(change: InterfaceChange) -> bool:
    """Annotations are respelled all the time, and break no program. Those that are sure are compared apart."""
    if change.aspect is Aspect.TYPE:
        return "no longer has `@" in change.reason
    return change.aspect in (Aspect.WRITES, Aspect.REQUIREMENT)


def _counterpart(was: Declaration, old: Sequence[Declaration], new: Sequence[Declaration]) -> Declaration | None:
    """Of several overloads, the one that takes the same types, and perhaps more that are optional."""
    if len(old) == len(new) == 1:
        return new[0]
    if was.kind not in FUNCTIONS or not was.file.rules.overloads:
        return max(
            new, key=lambda each: (each.kind == was.kind, each.id == was.id, each.qualified_name == was.qualified_name)
        )
    taken = [each.spelled for each in was.definition.parameters]
    fitting = [
        each
        for each in new
        if [it.spelled for it in each.definition.parameters[: len(taken)]] == taken
        if all(it.optional for it in each.definition.parameters[len(taken) :])
    ]
    same = (each for each in fitting if each.definition.signature.erasure == was.definition.signature.erasure)
    return next(same, None) or next(iter(fitting), None)


def _break(name: str, symbol: Declaration, finding: Finding) -> ApiBreak:
    kind, what = finding
    line = symbol.file.facts.places[symbol.qualified_name].line
    reason = what if what.startswith("the ") else f"`{name}` {what}"
    return ApiBreak(name=name, kind=kind, reason=reason, symbol=symbol.id, path=symbol.file.path, line=line)
