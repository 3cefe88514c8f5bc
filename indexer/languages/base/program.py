"""One version of the repository as a checker reads it: syntax trees, and what the names in them mean."""

from collections import defaultdict
from collections.abc import Callable, Collection
from functools import cache

from tree_sitter import Node

from ...facts import Mention, Reference, Trait
from ...facts.expressions import Attribute
from ...resolver.evaluator import Evaluator, types_among
from ...resolver.values import Instance, Items
from ...resolver.view import Declaration, File
from .sure_types import SureType, Written
from .trees import field

_NAMING = frozenset({Mention.READ, Mention.CALL, Mention.TYPE, Mention.INHERIT, Mention.DECORATE})
_TOWARDS_NAME = ("attribute", "property", "field", "name")
_PATHS = ("dotted_name", "member_type", "scoped_type_identifier")


class Program:
    def __init__(self, evaluator: Evaluator, root: Callable[[str], Node]) -> None:
        self.evaluator, self.hierarchy, self.root = evaluator, evaluator.hierarchy, root
        self.sure_types: dict[Written, SureType] = {}
        self._references = cache(_by_position)

    def named(self, file: File, node: Node | None) -> Declaration | None:
        """The one symbol of the repository that a name, or the end of a path, means."""
        if (reference := self._reference(file, node)) is None:
            return None
        items = self.evaluator.lookup(file, reference.expr)
        items = types_among(items) if reference.mention in (Mention.TYPE, Mention.INHERIT) else items
        if all(type(each) is Declaration and each.traits & Trait.PART for each in items):
            items = items[:1]  # each part of a type has the members of all
        return items[0] if len(items) == 1 and type(items[0]) is Declaration and items[0].is_symbol else None

    def meaning(self, file: File, node: Node) -> Items:
        """All that a name stands for, where it is declared, imported or used."""
        row, byte = node.start_point
        declared = (
            name for name, each in file.facts.places.items() if name and (each.line - 1, each.byte) == (row, byte)
        )
        if not node.named_child_count and (own := self.evaluator.view.declaration(file, next(declared, "?"))):
            return (own,)
        reference = self._reference(file, node, _NAMING | {Mention.IMPORT})
        return self.evaluator.lookup(file, reference.expr) if reference else ()

    def is_on_an_instance(self, file: File, node: Node | None) -> bool:
        """Whether a member is looked up on an object, which then is no argument of it."""
        reference = self._reference(file, node)
        member = reference and file.nodes.get(self.evaluator.chosen(file, reference.expr))
        holders = self.evaluator.attributes.holders(file, member) if type(member) is Attribute else ()
        return bool(holders) and all(type(each) is Instance for each in holders)

    def node_of(self, symbol: Declaration) -> Node | None:
        """The node that has its name."""
        place = symbol.file.facts.places[symbol.qualified_name]
        at = place.line - 1, place.byte
        name = self.root(symbol.file.path).named_descendant_for_point_range(at, at)
        return name and name.parent

    def members(self, owner: Declaration, *kinds: str) -> list[Declaration]:
        """Those that its own body declares, in their order."""
        definitions, view = owner.file.facts.definitions.items(), self.evaluator.view
        names = (name for name, each in definitions if each.owner == owner.qualified_name and each.kind in kinds)
        return [each for name in names if (each := view.declaration(owner.file, name)) and each.is_symbol]

    def _reference(self, file: File, node: Node | None, mentions: Collection[int] = _NAMING) -> Reference | None:
        while node is not None and node.named_child_count:
            inner = next(filter(None, (field(node, name) for name in _TOWARDS_NAME)), None)
            node = node.named_children[-1] if node.type in _PATHS else inner
        found = self._references(file).get(tuple(node.start_point), ()) if node else ()
        return next((each for each in found if each.mention in mentions and not each.aliased), None)


def _by_position(file: File) -> dict[tuple[int, ...], list[Reference]]:
    references = defaultdict(list)
    for each in file.facts.references:
        references[each.line - 1, each.byte].append(each)
    return references
