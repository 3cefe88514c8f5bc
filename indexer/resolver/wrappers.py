"""Decorators that put a function of their own around the one that they are given."""

from collections.abc import Iterator

from ...graph.evidence import Rule
from ...graph.model import Use
from ..facts import WRAPPER, Reference, Trait
from .flows import Flows
from .listings import wrapped_by
from .memo import INFERENCE, memoized
from .part import Part
from .targets import Target
from .values import Function
from .view import FUNCTIONS, Declaration, File

MOST_WRAPPED = 200


class Wrappers(Part):
    def around(self, targets: list[Target]) -> list[Target]:
        """A call of a decorated function runs its wrappers."""
        return [
            Target(Use.IMPLICIT, wrapper, 0, Rule.WRAPPED)
            for each in targets
            if each.declaration.definition.decorators and each.kind in (Use.CALL, Use.DECORATE)
            for _, wrapper in self._applied(each.declaration)
            if wrapper is not None
        ]

    def made_by(self, factory: Declaration) -> Declaration | None:
        """The inner function that a function returns."""
        expr = self.view.member(factory.file, factory.qualified_name, WRAPPER)
        found = self.evaluator.lookup(factory.file, expr) if expr else ()
        return next((each for each in found if type(each) is Declaration and each.is_symbol), None)

    def postings(self, file: File, flows: Flows) -> Iterator[tuple[str, str]]:
        """A decorator without a wrapper may keep the function for later, as with any argument."""
        for name, definition in file.facts.definitions.items():
            if definition.decorators and not definition.traits & Trait.ANONYMOUS and definition.kind in FUNCTIONS:
                function = self.view.declaration(file, name)
                for decorator, wrapper in self._applied(function) if function else ():
                    if wrapper is None and function:
                        yield from flows.decoration(decorator, function)
                    elif file.is_test == decorator.file.is_test:
                        yield wrapped_by(decorator.id), name

    def wrapped(self, file: File, reference: Reference) -> list[Target]:
        """What a wrapper calls, when it calls the first parameter of the decorator around it."""
        decorators = (each for each in self.evaluator.lookup(file, reference.expr) if type(each) is Declaration)
        found = [each for decorator in decorators for each in self.view.posted(wrapped_by(decorator.id))]
        return [Target(Use.WRAP, each, 0, Rule.WRAPPED) for each in found[:MOST_WRAPPED]]

    @memoized(INFERENCE)
    def _applied(self, function: Declaration) -> tuple[tuple[Declaration, Declaration | None], ...]:
        """Each function of the repository that is called with this one, and the wrapper that it gives back."""
        file, found = function.file, []
        for expr in function.definition.decorators if function.kind in FUNCTIONS else ():
            factory = getattr(file.nodes.get(expr), "callee", None)
            for value in self.evaluator.evaluate(file, factory or expr):
                if type(value) is Function and value.declaration.is_symbol:
                    decorator = self.made_by(value.declaration) if factory else value.declaration
                    found += [(decorator, self.made_by(decorator))] if decorator else []
        return tuple(found)
