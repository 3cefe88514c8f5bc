"""Bases, and the members that a type has through them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from ...graph.model import Kind
from ..facts import ANY_TYPE, MODULE, Trait, Visibility
from ..folders import folder_of
from . import listings
from .generics import bind, substitute
from .memo import STEP, memoized
from .overloads import agrees_with, take_the_same, without_stand_ins
from .values import Bindings, Instance, Items, Value, Values, Variable, applied
from .view import Declaration, File

if TYPE_CHECKING:
    from .evaluator import Evaluator

LONGEST_MRO = 60
MOST_EXTENSIONS = 200
BLANKETS = "blanket extensions"
"""The list of the extensions that are for a type variable. One that has no bound extends nothing in particular."""


class Mro(NamedTuple):
    # The type and its ancestors in look-up order, with their type parameters in terms of its own.
    types: dict[Declaration, Bindings]
    is_open: bool  # some base is not in the repository, so there are members that we cannot see
    has_external_base: bool  # and it is none that the prelude describes


class Member(NamedTuple):
    items: Items
    owner: Declaration
    bindings: Bindings
    further: Mapping[int, Bindings] = {}  # by their index, for the overloads that bases add


class Hierarchy:
    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        self.view = evaluator.view
        self.memo = evaluator.memo

    @memoized(STEP, when_cut=Mro({}, True, True))
    def mro(self, declaration: Declaration) -> Mro:
        bindings: dict[Declaration, Bindings] = {declaration: ()}
        branches: list[list[Declaration]] = []
        is_open = is_external = False
        extensions = self._extensions(declaration) if declaration.file.rules.extensible else {}
        bindings.update(extensions)
        for subclass in (declaration, *extensions):
            written = [
                base for expr in subclass.definition.bases for base in self.evaluator.evaluate(subclass.file, expr)
            ]
            for base in substitute(tuple(written), dict(bindings[subclass])):
                if type(base) is not Instance:
                    is_open = is_external = True
                    continue
                inherited = self.mro(base.declaration)
                is_open = is_open or inherited.is_open or base.declaration.file.is_prelude
                is_external = is_external or inherited.has_external_base
                arguments = bind(base)
                for ancestor, theirs in inherited.types.items():
                    ours = tuple((name, substitute(values, dict(arguments))) for name, values in theirs)
                    bindings.setdefault(ancestor, arguments if ancestor is base.declaration else ours)
                branches.append([each for each in inherited.types if each is not declaration])
        order = _by_depth(branches) if declaration.file.rules.embeds else _linearized(branches)
        order = [declaration, *extensions, *order][: LONGEST_MRO + len(extensions)]
        return Mro({each: bindings[each] for each in order}, is_open, is_external)

    @memoized(STEP, when_cut={})
    def _extensions(self, declaration: Declaration) -> dict[Declaration, Bindings]:
        """Those without a base come first: a type's own method hides one that it has for an interface."""
        if declaration.definition.extends and not declaration.traits & Trait.PART:
            return {}
        found: dict[Declaration, Bindings] = {}
        names = {declaration.name: None}
        names |= {alias: None for _, alias in self.view.postings(listings.other_names_of(declaration.name))}
        lists = (listings.extensions_of(declaration.file.language, name) for name in names)
        posted = [each for listing in lists for each in self.view.posted(listing)]
        if declaration.file.is_prelude:  # it posts to no list
            own = declaration.file.facts.definitions.items()
            extending = (name for name, each in own if each.extends and each.name == declaration.name)
            posted = [*filter(None, (self.view.declaration(declaration.file, name) for name in extending)), *posted]
        for each in sorted(posted, key=lambda each: (bool(each.definition.bases), each.traits & Trait.INDIRECT))[
            :MOST_EXTENSIONS
        ]:
            if each is not declaration and (extended := self.extended_by(each)) and extended.declaration is declaration:
                pairs = zip(extended.arguments, declaration.definition.type_parameters, strict=False)
                found[each] = tuple(
                    (value.name, (Variable(name, value.bound or self._default(declaration, name)),))
                    for values, name in pairs
                    for value in values
                    if type(value) is Variable
                )
        return found

    def _default(self, declaration: Declaration, parameter: str) -> Values:
        """What a type parameter stands for without a value, if the type has that as a member of its name."""
        return self.evaluator.values_of(self.own_member(declaration, parameter))

    @memoized(STEP, when_cut=None)
    def extended_by(self, extension: Declaration) -> Instance | None:
        values = self.evaluator.receivers(extension.file, extension.definition.extends)
        return next((each for each in values if type(each) is Instance), None)

    @memoized(STEP, when_cut=None)
    def member(self, declaration: Declaration, name: str, skip: int = 0) -> Member | None:
        """The member `name` of a type, passing over the first `skip` types of its MRO."""
        if declaration.file.rules.overloads:
            return self._overloaded_member(declaration, name, skip)
        if declaration.file.rules.extensible:
            return self._extended_member(declaration, name)
        found: Member | None = None
        for owner, bindings in list(self.mro(declaration).types.items())[skip:]:
            if items := self.own_member(owner, name):
                found = found._replace(items=found.items + items) if found else Member(items, owner, bindings)
                # A field that a method assigns is the same field as a base's of that name.
                if type(items[0]) is not Declaration or not items[0].traits & Trait.ASSIGNED:
                    break
        return found

    def _extended_member(self, declaration: Declaration, name: str) -> Member | None:
        if found := self._in_mro(declaration, name):
            return found
        return self._in_blankets(self.view.file(declaration.file.language.prelude), name)

    def _in_mro(self, declaration: Declaration, name: str) -> Member | None:
        """Extensions with the same bases may each have it: for other platforms, or for other type arguments."""
        types = self.mro(declaration).types
        for owner, bindings in types.items():
            if items := self.own_member(owner, name):
                twins = [each for each in types if _are_twins(each, owner)] if owner.definition.extends else []
                return Member(tuple(dict.fromkeys((*items, *self.definers(twins, name)))), owner, bindings)
        return None

    @memoized(STEP, when_cut=None)
    def _in_blankets(self, prelude: File, name: str) -> Member | None:
        """Which types meet a bound from outside cannot be told, so a name must do that no built-in type has."""
        is_built_in = any(name in members for members in prelude.facts.members.values())
        for each in self.view.posted(BLANKETS)[:MOST_EXTENSIONS]:
            bound = self.extended_by(each) if each.definition.extends else None
            is_external = bound is not None and bound.declaration.traits & Trait.ANONYMOUS and not is_built_in
            if (is_external or not each.definition.extends) and (found := self._in_mro(each, name)):
                return found
        return None

    def _overloaded_member(self, declaration: Declaration, name: str, skip: int) -> Member | None:
        """Bases add the overloads that nothing below them hides. Constructors are not inherited so."""
        types = self.mro(declaration).types
        own = 1 + len(self._extensions(declaration) if declaration.file.rules.extensible else ())
        homes: dict[Value | Declaration, Declaration] = {}
        for at, owner in list(enumerate(types))[own if skip else 0 :]:
            if homes and at >= own and name in declaration.file.rules.constructors:
                break
            nearer = [each for each in homes if type(each) is Declaration and not each.traits & Trait.PROTOTYPE]
            for item in self.own_member(owner, name):
                is_hidden = type(item) is not Declaration or any(self.overrides(each, item) for each in nearer)
                if not (nearer and is_hidden):
                    homes.setdefault(item, owner)
        if not (items := without_stand_ins(tuple(homes))):
            return None
        first = homes[items[0]]
        further = {at: types[homes[each]] for at, each in enumerate(items) if homes[each] is not first}
        return Member(items, first, types[first], further)

    def own_member(self, owner: Declaration, name: str) -> Items:
        file = owner.file
        if file.rules.package_wide and not file.is_prelude and not owner.traits & (Trait.LOCAL | Trait.ANONYMOUS):
            package = self.view.header(file).package
            return self.evaluator.modules.in_package(folder_of(file.path), package, owner.qualified_name, name)
        expr = self.view.member(file, owner.qualified_name, name)
        return () if expr is None else self.evaluator.lookup(file, expr) or self.evaluator.unknown

    @memoized(STEP, when_cut=None)
    def owner_of(self, member: Declaration) -> Declaration | None:
        owner, file = member.definition.owner, member.file
        if owner is None:
            return None
        found = self.view.declaration(file, owner)
        if found is None and file.rules.package_wide:
            items = self.evaluator.modules.in_package(
                folder_of(file.path), self.view.header(file).package, MODULE, owner
            )
            found = next((item for item in items if type(item) is Declaration), None)
        if found is not None and found.traits & Trait.PART and (whole := self.extended_by(found)):
            return whole.declaration
        return found

    def stored_name(self, member: Declaration) -> str:
        return member.file.rules.static_prefix + member.name if member.traits & Trait.STATIC else member.name

    @memoized(STEP)
    def overridden(self, member: Declaration) -> tuple[Declaration, ...]:
        """Every member of a base that this one takes the place of, nearest first."""
        owner = self.owner_of(member)
        rules = member.file.rules
        if owner is None or rules.embeds or (rules.extensible and member.kind == Kind.FIELD):
            return ()
        return self.replaced_by(member, list(self.mro(owner).types)[1:])

    def replaced_by(self, member: Declaration, types: list[Declaration]) -> tuple[Declaration, ...]:
        found = self.definers(types, self.stored_name(member))
        if not member.file.rules.overloads:
            return found
        if member.definition.visibility == Visibility.FILE and member.traits & Trait.SEALED:
            return ()
        owner = self.owner_of(member)
        found = without_stand_ins(found)
        return tuple(
            each
            for each in found
            if type(each) is Declaration
            and not any(one.traits & Trait.SEALED for one in (each, *self.evaluator.modules.prototypes(each)))
            and self.overrides(member, each)
            and self.owner_of(each) is not owner
        )

    def overrides(self, member: Declaration, base: Declaration) -> bool:
        """Whether the two take the same, with the base's type variables as the member's class binds them."""
        if not take_the_same(member, base):
            return False
        if not any(ANY_TYPE in each.erased for each in base.definition.parameters):
            return True
        owner, theirs = self.owner_of(member), self.owner_of(base)
        bindings = self.mro(owner).types.get(theirs) if owner and theirs else None
        return not bindings or agrees_with(member, base, dict(bindings))

    def definers(self, types: list[Declaration], name: str) -> tuple[Declaration, ...]:
        return tuple(item for each in types for item in self.own_member(each, name) if type(item) is Declaration)

    def root(self, member: Declaration) -> Declaration:
        """The member that its family of overrides starts from."""
        return next((each for each in reversed(self.overridden(member)) if each.is_symbol), member)

    def view_as(self, instance: Instance, ancestor: Declaration) -> Instance | None:
        """The same value as an instance of one of its bases, with that base's type arguments."""
        if instance.declaration is ancestor:
            return instance
        bindings = self.mro(instance.declaration).types.get(ancestor)
        if bindings is None:
            return None
        own = dict(bind(instance))
        return applied(ancestor, instance.origin, tuple(substitute(values, own) for _, values in bindings))


def _are_twins(one: Declaration, other: Declaration) -> bool:
    """The same expression may name another base in another file."""
    ours, theirs = one.definition, other.definition
    is_comparable = one.file is other.file or not ours.bases
    is_alike = ours.bases == theirs.bases and not (ours.traits ^ theirs.traits) & Trait.INDIRECT
    return bool(ours.extends) and is_comparable and is_alike


def _linearized(branches: list[list[Declaration]]) -> list[Declaration]:
    """C3, as Python does it. Where no order satisfies every branch, the first branch decides."""
    if len(branches) < 2:
        return branches[0] if branches else []
    order: list[Declaration] = []
    while branches := [branch for branch in branches if branch]:
        waiting = Counter(each for branch in branches for each in branch[1:])
        head = next((branch[0] for branch in branches if not waiting[branch[0]]), branches[0][0])
        order.append(head)
        branches = [[each for each in branch if each is not head] for branch in branches]
    return order


def _by_depth(branches: list[list[Declaration]]) -> list[Declaration]:
    ranked = sorted(((rank, each) for branch in branches for rank, each in enumerate(branch)), key=lambda pair: pair[0])
    return list(dict.fromkeys(each for _, each in ranked))
