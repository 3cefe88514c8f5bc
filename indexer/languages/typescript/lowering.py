"""What the parts of the lowering of TypeScript and JavaScript share while they read a file."""

from abc import abstractmethod

from tree_sitter import Node

from ...facts.builder import Draft
from ...facts.expressions import UNKNOWN, Builtin, Expr
from ...facts.scopes import Scope
from ..base.lowering import Lowering, ParsedCode
from ..base.trees import children

_JUMPS = frozenset({"return_statement", "throw_statement", "continue_statement"})


class TypeScriptLowering(Lowering):
    items: list[Expr]  # of the array literal that was read last
    fields_are_declared = True

    def __init__(self, parsed: ParsedCode) -> None:
        super().__init__(parsed)
        self.type_variables_used: list[tuple[str, Expr]] = []
        self.without_body: set[Draft] = set()
        self.expected_results: dict[Draft, Expr] = {}
        self.hoisted: dict[int, Draft] = {}  # by the position of the name
        self.extensions: dict[Draft, Draft] = {}

    def unbound(self, name: str) -> Expr:
        """Declarations are hoisted, so no name is bound later."""
        return self.expr(Builtin(name))

    def never_ends(self, body: Node) -> bool:
        while body.type in ("else_clause", "statement_block") and (statements := children(body)):
            body = statements[-1]
        return body.type in _JUMPS

    @abstractmethod
    def read_signature(self, draft: Draft, node: Node, this: Expr | None, expected: Expr = UNKNOWN) -> Scope: ...

    @abstractmethod
    def read_members(self, owner: Draft, body: Node | None, label: str | None) -> None: ...

    @abstractmethod
    def function_value(self, node: Node, expected: Expr, this: Expr = UNKNOWN) -> Expr: ...

    @abstractmethod
    def object_value(self, node: Node, expected: Expr, label: str | None) -> Expr: ...

    @abstractmethod
    def parameter_property(self, parameter: Node, name: Node, declared: Expr) -> None: ...


class JavaScriptLowering(TypeScriptLowering):
    fields_are_declared = False
