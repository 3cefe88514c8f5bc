"""Rust's modules and blocks."""

from collections.abc import Sequence

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Mention, Trait
from ...facts.expressions import NOTHING, UNKNOWN, Expr, Import
from ...facts.scopes import Scope
from ..base.trees import children, field, point
from .attributes import ItemAttributes, with_attributes
from .crates import RUST_FILES
from .declarations import declare
from .doctests import read_doctests
from .locator import stem_of
from .lowering import RustLowering
from .names import item_holders, name_of, publish
from .vocabulary import ENCLOSING, declarers_of

# These may mention any other item of their module, and are read after them.
_LATE = {"use_declaration": 1, "impl_item": 2}
_DECLARING = frozenset(
    {"use_declaration", "extern_crate_declaration", "macro_definition"}
    | {f"{each}_item" for each in ("function", "struct", "enum", "union", "trait", "type", "const", "static", "mod")}
)


def read_module(low: RustLowering, statements: Sequence[Node]) -> None:
    low.offer(RUST_FILES, "")
    read_items(low, statements)
    read_doctests(low)


def read_items(low: RustLowering, statements: Sequence[Node]) -> Expr:
    """Give the value of the last statement."""
    inner = [each for each in statements if each.type == "inner_attribute_item"]
    low.source.traits |= Trait.TEST_CODE if inner and ItemAttributes(inner, low.text).is_for_tests else 0
    value, items = UNKNOWN, with_attributes(statements, low.text)
    for each, low.attributes in sorted(items, key=lambda item: _LATE.get(item[0].type, 0)):
        result = low.visit(each)
        value = value if each.type in _LATE else result
    return value


def on_block(low: RustLowering, node: Node) -> Expr:
    statements = node.named_children
    with low.inside():
        if any(each.type in _DECLARING for each in statements):
            block = low.define_anonymous(Kind.NAMESPACE)
            low.members(block.qualified_name)[ENCLOSING] = item_holders(low)[0].expr
            low.scope.owner = block
        return read_items(low, statements) if statements else NOTHING


def on_foreign_mod_item(low: RustLowering, node: Node) -> None:
    read_items(low, children(field(node, "body")))


def on_mod_item(low: RustLowering, node: Node) -> None:
    name, body = field(node, "name") or node, field(node, "body")
    module, paths = item_holders(low)[-1].qualified_name, low.attributes.paths
    folder = low.folders.get(module, "")
    addresses = [(folder or "./") + each for each in paths] or [folder + name_of(low, name)]
    if body is not None:
        draft = declare(low, node, Kind.NAMESPACE)
        draft.signature = f"mod {draft.name}"
        low.folders[draft.qualified_name] = addresses[0] + "/"
        with low.inside(Scope(None)):
            low.source = low.scope.owner = draft
            read_items(low, body.named_children)
        return
    for address in addresses:
        low.offer(declarers_of(stem_of(address)), f"{module}\t{address}")
        publish(low, name_of(low, name), loaded := low.expr(Import(address)), node)
        low.refer(Mention.IMPORT, loaded, point(name))
