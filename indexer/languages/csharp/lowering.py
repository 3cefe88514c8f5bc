"""What the parts of the lowering of C# share while they read a file."""

from abc import abstractmethod

from tree_sitter import Node

from ...facts.expressions import Expr, Self, Shared, Tuple
from ..base.lowering import Callee, Lowering

_SURROUNDINGS = "<surroundings>"


class CSharpLowering(Lowering):
    """Types have names of their own, so a scope keeps aliases and type variables under `type NAME`."""

    is_prelude = False

    @property
    def places(self) -> tuple[Expr, ...]:
        variable = self.scope.find(_SURROUNDINGS)
        return node.items if variable and type(node := self.nodes[variable.value]) is Tuple else ()

    @places.setter
    def places(self, places: tuple[Expr, ...]) -> None:
        self.scope.declare(_SURROUNDINGS).value = self.expr(Tuple(places))

    @property
    def outer_places(self) -> tuple[Expr, ...]:
        return tuple(each for each in self.places if type(self.nodes[each]) is not Self)

    @property
    def namespace(self) -> str:
        return next(node.namespace for node in map(self.nodes.get, self.places) if type(node) is Shared)

    @abstractmethod
    def typed(self, node: Node | None, expected: Expr) -> Expr: ...

    @abstractmethod
    def read_attributes(self, node: Node) -> list[Expr]: ...

    @abstractmethod
    def result_of(self, function: Expr) -> Expr: ...

    @abstractmethod
    def read_callee(self, node: Node) -> Callee: ...

    @abstractmethod
    def bind(self, target: Node, value: Expr) -> Expr: ...

    @abstractmethod
    def switch(self, node: Node, expected: Expr) -> Expr: ...
