"""A type has the members of its `impl` blocks, of blanket ones, and of whatever it dereferences to."""

from ...facts import Trait
from ...facts.expressions import DEREFERENCE
from ...resolver.attributes import Attributes
from ...resolver.hierarchy import MOST_EXTENSIONS, Hierarchy
from ...resolver.members import Member, Members
from ...resolver.memo import STEP, memoized
from ...resolver.values import ANYTHING, Instance, TypeParameter, Values
from ...resolver.view import Declaration, File

BLANKETS = "blanket extensions"
"""The listing of each `impl<T: Bound> Trait for T`. One without a bound extends nothing in particular."""
_DEEPEST_POINTER = 4


class ImplMembers(Members):
    def find(self, hierarchy: Hierarchy, declaration: Declaration, name: str, skip: int) -> Member | None:
        prelude = hierarchy.view.file(declaration.file.language.prelude)
        return _in_mro(hierarchy, declaration, name) or _in_blankets(hierarchy, prelude, name)

    def holders(self, attributes: Attributes, file: File, receivers: Values, name: str) -> Values:
        """A `Box<Cart>` has no `total`, so it stands for its `Cart`."""
        for _ in range(_DEEPEST_POINTER):
            instances = (each for each in receivers if type(each) is Instance)
            pointers = tuple(v for v in instances if not attributes.member(v, name) and attributes.member(v, "deref"))
            if not pointers:
                break
            receivers = tuple(each for each in receivers if each not in pointers)
            for value in attributes.element(pointers, DEREFERENCE, -1, file) or ANYTHING:
                receivers += (value.bound or ANYTHING) if type(value) is TypeParameter else (value,)
        return receivers

    def is_closed(self, extension: Declaration) -> bool:
        return bool(extension.definition.bases) and not extension.is_symbol


def _in_mro(hierarchy: Hierarchy, declaration: Declaration, name: str) -> Member | None:
    """Several blocks for one trait may each have it: for other platforms, or for other type arguments."""
    types = hierarchy.mro(declaration).types
    for owner, bindings in types.items():
        if items := hierarchy.own_member(owner, name):
            twins = [each for each in types if _are_twins(each, owner)] if owner.definition.extends else []
            return Member(tuple(dict.fromkeys((*items, *hierarchy.definers(twins, name)))), owner, bindings)
    return None


@memoized(STEP, when_cut=None)
def _in_blankets(hierarchy: Hierarchy, prelude: File, name: str) -> Member | None:
    """`impl<T: Display> Quote for T` gives every type `quote`, since we cannot tell which types meet an external bound.

    That would be wrong too often for a method that a built-in type has as well, such as `len`.
    """
    is_built_in = any(name in members for members in prelude.facts.members.values())
    for each in hierarchy.view.posted(BLANKETS)[:MOST_EXTENSIONS]:
        bound = hierarchy.extended_by(each) if each.definition.extends else None
        is_external = bound is not None and bound.declaration.traits & Trait.ANONYMOUS and not is_built_in
        if (is_external or not each.definition.extends) and (found := _in_mro(hierarchy, each, name)):
            return found
    return None


def _are_twins(one: Declaration, other: Declaration) -> bool:
    """The same expression may name another trait in another file."""
    ours, theirs = one.definition, other.definition
    is_comparable = one.file is other.file or not ours.bases
    is_alike = ours.bases == theirs.bases and not (ours.traits ^ theirs.traits) & Trait.INDIRECT
    return bool(ours.extends) and is_comparable and is_alike
