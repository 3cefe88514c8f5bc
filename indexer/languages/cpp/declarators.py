"""Takes declarators and qualified names apart."""

from typing import NamedTuple

from tree_sitter import Node

from ..base.trees import children

TEMPLATES = ("template_type", "template_function", "template_method")
PARAMETERS = ("parameter_declaration", "optional_parameter_declaration", "variadic_parameter_declaration")


class CDeclarator(NamedTuple):
    name: Node | None
    function: Node | None  # the part with the parameters, if it is a function that is declared
    layers: str  # from the type to the name: `*` for a pointer, `[` for an array and `(` for a function
    value: Node | None


def taken_apart(node: Node | None) -> CDeclarator:
    layers, function, value = "", None, None
    while node is not None and node.type.endswith("declarator") and node.type != "structured_binding_declarator":
        kind = node.type.removeprefix("abstract_")
        if kind == "init_declarator":
            value = node.child_by_field_name("value")
        elif kind == "function_declarator":
            layers, function = layers + "(", node
        elif kind in ("pointer_declarator", "array_declarator"):
            layers, function = layers + ("*" if kind == "pointer_declarator" else "["), None
        inner = node.child_by_field_name("declarator")
        if inner is None and kind.startswith(("reference", "parenthesized", "variadic", "attributed")):
            inner = next((each for each in children(node) if not each.type.startswith(("attribute_", "ms_"))), None)
        node = inner
    if node is not None and (last := qualified_parts(node)[-1]).type == "operator_cast":
        return CDeclarator(node, taken_apart(last.child_by_field_name("declarator")).function, "(", None)
    return CDeclarator(None if node is None or node.is_missing else node, function, layers, value)


def qualified_parts(node: Node) -> list[Node]:
    """`a::B<T>::c` gives `a`, `B<T>` and `c`."""
    parts: list[Node] = []
    while node.type in ("qualified_identifier", "dependent_name", "dependent_type", "nested_namespace_specifier"):
        if not (inner := children(node)):
            break
        parts, node = parts + inner[:-1], inner[-1]
    return [*parts, node]


def bare(part: Node) -> Node:
    """A name without its template arguments."""
    return part.named_children[0] if part.type in TEMPLATES else part


def last_name(node: Node) -> Node:
    return bare(qualified_parts(node)[-1])
