"""What the parts of the lowering of Python share while they read a file."""

import unicodedata
from abc import abstractmethod
from collections.abc import Sequence

from tree_sitter import Node

from ...facts import Point, Visibility
from ...facts.builder import Draft
from ...facts.expressions import Expr
from ..base.lowering import Lowering
from ..base.trees import children, field, point

_JUMPS = frozenset({"return_statement", "raise_statement", "continue_statement"})


class PythonLowering(Lowering):
    def normalized(self, text: str) -> str:
        return unicodedata.normalize("NFKC", text)

    def define_as(self, wanted: str, name: str, kind: str) -> Draft:
        draft = super().define_as(wanted, name, kind)
        if name.startswith("_") and not name.endswith("__"):
            is_mangled = name.startswith("__") and "." in wanted
            draft.visibility = Visibility.FILE if is_mangled else Visibility.INTERNAL
        return draft

    def keywords_in(self, arguments: Sequence[Node]) -> dict[str, Point]:
        return {self.text(each.child(0)): point(each) for each in arguments if each.type == "keyword_argument"}

    def never_ends(self, body: Node) -> bool:
        statements = children(field(body, "body") or body) if body.type in ("block", "else_clause") else []
        return bool(statements) and statements[-1].type in _JUMPS

    @abstractmethod
    def assign_to(self, target: Node | None, value: Expr) -> None: ...

    @abstractmethod
    def store_into(self, container: Node, filled: Expr) -> None: ...
