"""Rust's modules and blocks."""

from __future__ import annotations

from collections.abc import Sequence

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Mention, Trait
from ...facts.expressions import NOTHING, UNKNOWN, Expr, Import
from ...facts.scopes import Scope
from ..base.lowering import ParsedCode
from ..base.trees import children, point
from .attributes import Attributes, with_attributes
from .crates import RUST_FILES
from .doctests import RustDoctests
from .locator import stem_of
from .vocabulary import ENCLOSING, declarers_of

# These may mention any other item of their module, and are read after them.
_LATE = {"use_declaration": 1, "impl_item": 2}
_DECLARING = frozenset(
    {"use_declaration", "extern_crate_declaration", "macro_definition"}
    | {f"{each}_item" for each in ("function", "struct", "enum", "union", "trait", "type", "const", "static", "mod")}
)


class RustLowering(RustDoctests):
    def __init__(self, code: ParsedCode) -> None:
        super().__init__(code)
        self._folders: dict[str, str] = {}  # where the files of each inline module are

    def read_module(self, statements: Sequence[Node]) -> None:
        self.offer(RUST_FILES, "")
        self.read_items(statements)
        self.read_doctests()

    def read_items(self, statements: Sequence[Node]) -> Expr:
        """Give the value of the last statement."""
        inner = [each for each in statements if each.type == "inner_attribute_item"]
        self.source.traits |= Trait.TEST_CODE * bool(inner and Attributes(inner, self.text).is_for_tests)
        value, items = UNKNOWN, with_attributes(statements, self.text)
        for each, self.attributes in sorted(items, key=lambda item: _LATE.get(item[0].type, 0)):
            result = self.visit(each)
            value = value if each.type in _LATE else result
        return value

    def on_block(self, node: Node) -> Expr:
        statements = node.named_children
        with self.inner_scope():
            if any(each.type in _DECLARING for each in statements):
                block = self.define_anonymous(Kind.NAMESPACE)
                self.members(block.qualified_name)[ENCLOSING] = self.holders()[0].expr
                self.scope.owner = block
            return self.read_items(statements) if statements else NOTHING

    def on_foreign_mod_item(self, node: Node) -> None:
        self.read_items(children(node.child_by_field_name("body")))

    def on_mod_item(self, node: Node) -> None:
        name, body = node.child_by_field_name("name") or node, node.child_by_field_name("body")
        module, paths = self.holders()[-1].qualified_name, self.attributes.paths
        folder = self._folders.get(module, "")
        addresses = [(folder or "./") + each for each in paths] or [folder + self.name_of(name)]
        if body is not None:
            draft = self.declare(node, Kind.NAMESPACE)
            draft.signature = f"mod {draft.name}"
            self._folders[draft.qualified_name] = addresses[0] + "/"
            with self.inner_scope(Scope(None)):
                self.source = self.scope.owner = draft
                self.read_items(body.named_children)
            return
        for address in addresses:
            self.offer(declarers_of(stem_of(address)), f"{module}\t{address}")
            self.publish(self.name_of(name), loaded := self.expr(Import(address)), node)
            self.refer(Mention.IMPORT, loaded, point(name))
