"""Argument-dependent look-up: a call or an operator also finds the functions beside the types of its operands."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...facts import NAMESPACE
from ...facts.expressions import Provided, Tuple
from ...resolver import listings
from ...resolver.memo import STEP, memoized
from ...resolver.values import EXTERNAL_NAME, Instance, Items
from ...resolver.view import FUNCTIONS, Declaration, File

if TYPE_CHECKING:
    from .linkage import Linkage

BESIDE_ARGUMENTS = "beside arguments"  # its context is a tuple of them


class DependentLookup:
    def __init__(self, linkage: Linkage) -> None:
        self.linkage = linkage
        self.evaluator = linkage.evaluator
        self.view = linkage.view
        self.memo = linkage.memo

    def functions(self, file: File, node: Provided) -> Items:
        arguments = file.nodes[node.context]
        assert type(arguments) is Tuple
        if not self.view.postings(listings.globals_named(file.language, node.name)):
            return (EXTERNAL_NAME,)
        types = [self._types(file, each) for each in arguments.items]
        namespaces = {name: None for own in types for each in own for name in self._namespaces(each)}
        found = (each for name in namespaces for each in self.linkage.find(file, name, node.name, False))
        functions = [each for each in dict.fromkeys(found) if type(each) is Declaration and each.kind in FUNCTIONS]
        if node.name.startswith("operator"):  # without one of ours, it is a built-in one
            functions = [each for each in functions if self._takes(each, types)]
        return tuple(functions) or (EXTERNAL_NAME,)

    def _types(self, file: File, argument: int) -> list[Declaration]:
        values = (each for each in self.evaluator.receivers(file, argument) if type(each) is Instance)
        mros = (self.evaluator.hierarchy.mro(each.declaration).types for each in values)
        return [each for mro in mros for each in mro if each.is_symbol]

    def _takes(self, function: Declaration, types: list[list[Declaration]]) -> bool:
        """Each parameter that is of a class gets one, and at least one is."""
        if len(function.definition.parameters) != len(types):
            return False
        verdicts = [
            each.declaration in given
            for index, given in enumerate(types)
            for each in self.evaluator.calls.parameter_type(function, index)
            if type(each) is Instance and each.declaration.is_symbol and (given or not index)
        ]
        return bool(verdicts) and all(verdicts)

    @memoized(STEP)
    def _namespaces(self, declaration: Declaration) -> tuple[str, ...]:
        if owner := self.evaluator.hierarchy.owner_of(declaration):
            return self._namespaces(owner)
        file = declaration.file
        homes = (each for each, members in file.facts.members.items() if declaration.name in members)
        return tuple(
            each.removeprefix(NAMESPACE)
            for each in homes
            if each.startswith(NAMESPACE) and self.view.member(file, each, declaration.name)
        )
