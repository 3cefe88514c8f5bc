"""Rust's modules and blocks, and the macros that they define."""

from __future__ import annotations

from collections.abc import Sequence

import tree_sitter_rust
from tree_sitter import Language as Grammar
from tree_sitter import Node

from ....graph.model import Kind
from ...expressions import NOTHING, UNKNOWN, Expr, Import
from ...facts import Mention, Parameter, Passing, Trait
from ...frameworks.framework import Hooks
from ...scopes import Scope
from ..lowering import children, point, rows
from .attributes import Attributes
from .crates import RUST_FILES
from .declarations import RustDeclarations
from .locator import stem_of
from .tokens import MACROS
from .vocabulary import ENCLOSING, declarers_of, macro_key

# These may mention any other item of their module, and are read after them.
_LATE = ("use_declaration", "impl_item")
_DECLARING = frozenset(
    {"use_declaration", "extern_crate_declaration", "macro_definition"}
    | {f"{each}_item" for each in ("function", "struct", "enum", "union", "trait", "type", "const", "static", "mod")}
)


class RustLowering(RustDeclarations):
    hooks = Hooks()
    imports = frozenset({"use_declaration"})
    declaration_start = rb"(?:pub|fn|async|unsafe|struct|enum|trait|impl|type|const|static|mod|use|macro_rules)\b"

    def __init__(self, code: bytes) -> None:
        super().__init__(code)
        self._folders: dict[str, str] = {}  # where the files of each inline module are
        self._test_makers: set[str] = set()  # the macros of this file that write tests

    @staticmethod
    def grammar() -> Grammar:
        return Grammar(tree_sitter_rust.language())

    def read_module(self, statements: Sequence[Node]) -> None:
        self.offer(RUST_FILES, "")
        self.read_items(statements)

    def read_items(self, statements: Sequence[Node]) -> Expr:
        """Give the value of the last statement."""
        items: list[tuple[Node, Attributes]] = []
        pending: list[Node] = []
        for each in statements:
            if each.type == "attribute_item":
                pending.append(each)
            elif each.type == "inner_attribute_item":
                self.source.traits |= Trait.TEST_CODE * Attributes([each], self.text).is_for_tests
            elif not each.is_extra or each.is_error:
                items.append((each, Attributes(pending, self.text)))
                pending = []
        value = UNKNOWN
        for each, self.attributes in sorted(items, key=lambda item: item[0].type in _LATE):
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

    def on_macro_definition(self, node: Node) -> None:
        name = node.child_by_field_name("name") or node
        draft = self.define_at(name, Kind.FUNCTION, node)
        draft.signature = f"{draft.name}!"
        draft.parameters.append(Parameter("_", Passing.REST, True))
        draft.traits |= self.source.traits & Trait.TEST_CODE | Trait.TEST_CODE * self.attributes.is_for_tests
        draft.traits |= Trait.EXPORTED * self.attributes.has("macro_export")
        self.add_member(self.holders()[0].qualified_name, macro_key(draft.name), draft.expr)
        if not draft.traits & Trait.LOCAL:
            self.share(MACROS, draft.name, draft.expr)
        if b"test]" in self.code[node.start_byte : node.end_byte]:
            self._test_makers.add(draft.name)
        with self.inner_scope():
            self.source = draft
            for rule in children(node):
                if expansion := rule.child_by_field_name("right"):
                    self.scan(expansion.children)

    def on_macro_invocation(self, node: Node) -> Expr:
        """`case!(name, ...)` is a test of that name, if the macro is known to write tests or is named so."""
        macro, tokens = self.text(node.named_children[0]), node.named_children[-1].children
        makes_tests = self.scope.function is None and (macro in self._test_makers or macro.endswith("test"))
        if not makes_tests or [each.type for each in tokens[1:3]] != ["identifier", ","]:
            return super().on_macro_invocation(node)
        test = self.define(self.name_of(tokens[1]), Kind.FUNCTION, point(tokens[1]), rows(node))
        test.traits |= Trait.TEST | Trait.TEST_CODE
        test.signature = f"{macro}!({test.name}, ...)"
        with self.inner_scope(self.function_scope(test, self.scope)):
            self.source = test
            self.scope.declare(test.name).value = UNKNOWN
            return super().on_macro_invocation(node)
