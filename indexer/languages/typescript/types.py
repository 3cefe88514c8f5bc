"""TypeScript's types, lowered to the values that they describe."""

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Mention, Trait
from ...facts.expressions import (
    AWAIT,
    INDEX,
    ITERATE,
    NOTHING,
    SCALAR,
    UNKNOWN,
    Builtin,
    Call,
    Element,
    Expr,
    InstanceOf,
    Self,
    Tuple,
    TypeVariable,
)
from ..base.trees import children, field, only_child, point
from .lowering import TypeScriptLowering

_TRANSPARENT = frozenset(
    {"type_annotation", "parenthesized_type", "readonly_type", "optional_type", "constraint", "default_type"}
)
_PRIMITIVES = {"any": UNKNOWN, "unknown": UNKNOWN, "object": UNKNOWN, "void": NOTHING, "never": NOTHING}


def annotation(low: TypeScriptLowering, node: Node | None, label: str | None = None) -> Expr:
    """With a label, the members of an object type become symbols under it."""
    if node is None:
        return UNKNOWN
    kind = node.type
    if kind in _TRANSPARENT:
        return annotation(low, only_child(node), label)
    match kind:
        case "type_identifier" | "nested_type_identifier" | "member_expression":
            return low.expr(InstanceOf(type_name(low, node)))
        case "generic_type":
            return _applied(low, node, label)
        case "predefined_type" | "template_literal_type":
            for part in children(node):
                if part.type == "template_type":
                    annotation(low, only_child(part))
            name = low.text(node)
            return low.builtin("String") if name[0] == "`" or name == "string" else _PRIMITIVES.get(name, SCALAR)
        case "literal_type":
            written = low.text(node)
            return low.string(written[1:-1]) if written[0] in "'\"" else NOTHING if written[0] in "nu" else SCALAR
        case "union_type" | "intersection_type":
            return low.union([annotation(low, child, label) for child in children(node)])
        case "array_type":
            return low.builtin("Array", annotation(low, only_child(node)))
        case "tuple_type":
            return low.expr(Tuple(tuple(_tuple_item(low, child) for child in children(node))))
        case "this_type":
            return low.expr(Self(low.scope.type.expr)) if low.scope.type else UNKNOWN
        case "function_type" | "constructor_type":
            draft = low.define_anonymous(Kind.FUNCTION)
            low.read_signature(draft, node, None)
            return draft.expr
        case "object_type":
            return _object_type(low, node, label)
        case "type_query":
            inner = only_child(node)
            return annotation(low, inner) if inner and inner.type == "call_expression" else low.visit(inner)
        case "call_expression":  # `import("./module")`
            return low.expr(Element(low.visit(node), AWAIT))
        case "lookup_type":
            of, key = (annotation(low, child) for child in children(node)[:2])
            name = low.text_of(key)
            return low.attribute(of, name) if name else low.expr(Element(of, INDEX))
        case "conditional_type":
            return low.union([annotation(low, child) for child in children(node)][2:])
        case "infer_type":
            low.scope.declare(low.text(only_child(node))).value = UNKNOWN
            return UNKNOWN
        case "type_predicate_annotation" | "asserts_annotation" | "asserts" | "type_predicate" | "index_type_query":
            annotation(low, children(node)[-1])
            return SCALAR
        case _:
            return UNKNOWN


def _tuple_item(low: TypeScriptLowering, node: Node) -> Expr:
    declared = annotation(low, field(node, "type") or node)
    if node.type == "rest_type":
        declared = annotation(low, only_child(node))
    return low.expr(Element(declared, ITERATE)) if low.code.startswith(b"...", node.start_byte) else declared


def type_name(low: TypeScriptLowering, node: Node | None, mention: int = Mention.TYPE) -> Expr:
    if node is None:
        return UNKNOWN
    if node.type in ("type_identifier", "identifier"):
        expr = low.read_name(low.text(node), point(node), mention)
        if type(low.nodes.get(expr)) is TypeVariable:
            low.type_variables_used.append((low.text(node), expr))
        return expr
    if node.type in ("nested_type_identifier", "nested_identifier", "member_expression"):
        first, *_, last = children(node)
        of = low.expr(Element(low.visit(first), AWAIT)) if first.type == "call_expression" else type_name(low, first)
        expr = low.attribute(of, low.text(last))
        low.refer(mention, expr, point(last))
        return expr
    return low.visit(node)


def _applied(low: TypeScriptLowering, node: Node, label: str | None, mention: int = Mention.TYPE) -> Expr:
    named = type_name(low, field(node, "name"), mention)
    arguments = type_arguments(low, node, label)
    if arguments and type(builtin := low.nodes.get(named)) is Builtin:
        if builtin.name in ("ReturnType", "InstanceType"):
            return low.expr(Call(arguments[0], spread=True, constructs=builtin.name == "InstanceType"))
        if builtin.name == "Awaited":
            return low.expr(Element(arguments[0], AWAIT))
    return low.expr(InstanceOf(named, arguments))


def type_arguments(low: TypeScriptLowering, node: Node, label: str | None = None) -> tuple[Expr, ...]:
    return tuple(annotation(low, child, label) for child in children(field(node, "type_arguments")))


def supertype(low: TypeScriptLowering, node: Node) -> Expr:
    if node.type == "generic_type":
        return _applied(low, node, None, Mention.INHERIT)
    return low.expr(InstanceOf(type_name(low, node, Mention.INHERIT)))


def _object_type(low: TypeScriptLowering, node: Node, label: str | None) -> Expr:
    first = only_child(node)
    if first is not None and (clause := only_child(first)) is not None and clause.type == "mapped_type_clause":
        return _mapped_type(low, first, clause)
    draft = low.define_anonymous(Kind.INTERFACE)
    draft.traits |= Trait.STRUCTURAL if label else 0
    used = len(low.type_variables_used)
    low.read_members(draft, node, label)
    # It is generic in the variables of the declarations around it that it mentions.
    variables = dict(low.type_variables_used[used:])
    draft.type_parameters = list(variables)
    return low.expr(InstanceOf(draft.expr, tuple(variables.values())))


def _mapped_type(low: TypeScriptLowering, signature: Node, clause: Node) -> Expr:
    with low.inside():
        low.scope.declare(low.text(field(clause, "name"))).value = UNKNOWN
        keys = field(clause, "type")
        same_keys = keys is not None and keys.type == "index_type_query"
        mapped = annotation(low, only_child(keys) if same_keys else keys)
        annotation(low, field(clause, "alias"))
        value = annotation(low, field(signature, "type"))
    return mapped if same_keys else low.builtin("Record", UNKNOWN, value)


def declare_type_parameters(low: TypeScriptLowering, node: Node) -> list[str]:
    """Bind a declaration's type parameters in the current scope."""
    parameters = {
        low.text(field(parameter, "name")): parameter for parameter in children(field(node, "type_parameters"))
    }
    for name in parameters:
        low.scope.declare(name).value = low.expr(TypeVariable(name))
    for name, parameter in parameters.items():
        bound = annotation(low, field(parameter, "constraint"))
        default = annotation(low, field(parameter, "value"))
        low.scope.declare(name).value = low.expr(TypeVariable(name, bound or default))
    return list(parameters)
