"""The functions that a field or a variable may point at: all that any file stores in it.

A signal of Qt holds its slots in the same way.
"""

from ....graph.model import Kind
from ...facts.expressions import Provided
from ...resolver.memo import INFERENCE, memoized
from ...resolver.part import Part
from ...resolver.values import Function, Instance, Items
from ...resolver.view import Declaration, File

STORED = "stored"  # its context is the field or the variable


def stores_in(name: str) -> str:
    """Each value is two expressions: the place, and what is stored there."""
    return f"stores in {name}"


def stores_at(position: int) -> str:
    """For `{ open, close }`. Each value is two expressions: the struct, and what is stored in its field."""
    return f"stores at position {position}"


class Stores(Part):
    def stored(self, file: File, node: Provided) -> Items:
        named = (each for each in self.evaluator.lookup(file, node.context) if type(each) is Declaration)
        places = (each for each in named if each.kind in (Kind.FIELD, Kind.VARIABLE, Kind.METHOD) and each.is_symbol)
        return tuple({function: None for place in places for function in self._functions(place, file.is_test)})

    @memoized(INFERENCE)
    def _functions(self, place: Declaration, for_test: bool) -> tuple[Function, ...]:
        evaluator = self.evaluator
        stores = [
            (file, value)
            for file, target, value in self._posted(stores_in(place.name), for_test)
            if place in evaluator.lookup(file, target)
        ]
        if place.kind == Kind.FIELD:
            owner, position = evaluator.hierarchy.owner_of(place), place.definition.field_index
            stores += [
                (file, value)
                for file, whole, value in self._posted(stores_at(position), for_test)
                if any(type(each) is Instance and each.declaration is owner for each in evaluator.evaluate(file, whole))
            ]
        values = (each for file, value in stores for each in evaluator.evaluate(file, value))
        return tuple({Function(each.declaration): None for each in values if type(each) is Function})

    def _posted(self, listing: str, for_test: bool) -> list[tuple[File, int, int]]:
        posted = ((self.view.file(path), *value.split()) for path, value in self.view.postings(listing))
        return [(file, int(place), int(value)) for file, place, value in posted if for_test or not file.is_test]
