"""Names and types, as far as one file can tell what they mean."""

from functools import partial

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Mention, Point
from ...facts.expressions import UNKNOWN, Builtin, ClassOf, Expr, InstanceOf, Provided, Shared, Tuple, TypeVariable
from ..base.trees import children, field, only_child, point
from .lowering import CSharpLowering
from .vocabulary import INNER_TYPE, NAME, TYPE
from .words import PREDEFINED

SIMPLE_NAMES = ("identifier", "generic_name")
_WRAPPED = ("nullable_type", "ref_type", "scoped_type", "pointer_type")


def name_of(node: Node) -> Node:
    """The identifier that a name ends in."""
    while node.type != "identifier" and node.named_child_count:
        node = field(node, "name") or node.named_children[0]
    return node


def part(node: Node, kind: str) -> Node | None:
    return next((each for each in node.named_children if each.type == kind), None)


def type_arguments(node: Node) -> Node | None:
    return part(node if node.type in SIMPLE_NAMES else field(node, "name") or node, "type_argument_list")


def arity_of(node: Node) -> int:
    listed = type_arguments(node)
    return 1 + sum(each.type == "," for each in listed.children) if listed else 0


def word_of(low: CSharpLowering, node: Node | None) -> str:
    return low.text(node).removeprefix("@")


def point_of(low: CSharpLowering, name: Node) -> Point:
    row, column = point(name)
    return Point(row, column + low.code.startswith(b"@", name.start_byte))


def looked_up(low: CSharpLowering, provider: str, name: str, where: Expr, arity: int) -> Expr:
    return low.expr(Provided(provider, name, low.expr(InstanceOf(where, (UNKNOWN,) * arity))))


def simple_type(low: CSharpLowering, name: str, arity: int = 0) -> Expr:
    if not arity and (variable := low.scope.find(f"type {name}")):
        return variable.value
    declared = looked_up(low, TYPE, name, low.expr(Tuple(low.places)), arity)
    return low.first([declared, low.expr(Builtin(name))])


def simple_name(low: CSharpLowering, name: str, arity: int = 0) -> Expr:
    """One that is no local variable, where a value may stand."""
    alias = None if arity else low.scope.find(f"type {name}")
    if alias and type(low.nodes.get(alias.value)) is TypeVariable:
        return low.expr(ClassOf(alias.value))
    members = [low.attribute(each, name) for each in enclosing_types(low)]
    if alias:
        return low.first([*members, alias.value])
    declared = looked_up(low, NAME, name, low.expr(Tuple(low.outer_places)), arity)
    return low.first([*members, declared, low.expr(Builtin(name))])


def enclosing_types(low: CSharpLowering) -> list[Expr]:
    """What a member is looked up on in each: `this`, or in a static class that class."""
    found, scope = [], low.scope
    while scope is not None:
        if scope.owner is not None and scope.this:
            found.append(scope.this)
        scope = scope.parent
    return found


def type_name(low: CSharpLowering, node: Node, mention: int | None = Mention.TYPE, suffix: str = "") -> Expr:
    """The type or namespace itself, without its arguments. `suffix` is a part of its name that is not written."""
    name = name_of(node)
    word = word_of(low, name) + suffix
    if node.type in SIMPLE_NAMES:
        expr = simple_type(low, word, arity_of(node))
    else:
        declared = looked_up(low, INNER_TYPE, word, _qualifier(low, node), arity_of(node))
        expr = or_external(low, [declared], low.text(node), word)
    if mention is not None and type(low.nodes.get(expr)) is not TypeVariable:
        low.refer(mention, expr, point_of(low, name))
    return expr


def or_external(low: CSharpLowering, options: list[Expr], qualified: str, name: str) -> Expr:
    """The prelude has no namespaces, and stands for those of `System`."""
    is_standard = qualified.removeprefix("global::").startswith("System.")
    return low.first([*options, low.expr(Builtin(name if is_standard else "External"))])


def _qualifier(low: CSharpLowering, node: Node) -> Expr:
    written = field(node, "qualifier") or field(node, "expression")
    if written is None:
        alias = low.scope.find(f"type {low.text(node.child_by_field_name('alias'))}")
        return alias.value if alias else low.expr(Shared(""))
    arguments_of(low, written)
    return type_name(low, written)


def arguments_of(low: CSharpLowering, name: Node) -> tuple[Expr, ...]:
    return tuple(map(partial(annotation, low), children(type_arguments(name))))


def annotation(low: CSharpLowering, node: Node | None, mention: int = Mention.TYPE) -> Expr:
    if node is None:
        return UNKNOWN
    match node.type:
        case "predefined_type":
            return low.builtin(PREDEFINED.get(low.text(node), "Object"))
        case "identifier" if low.text(node) in ("var", "dynamic"):
            return UNKNOWN
        case "identifier" | "generic_name" | "qualified_name" | "alias_qualified_name" | "member_access_expression":
            return instance(low, node, type_name(low, node, mention))
        case "array_type":
            low.visit(field(node, "rank"))
            name = "Matrix" if "," in low.text(field(node, "rank")) else "Array"
            return low.builtin(name, annotation(low, field(node, "type")))
        case "tuple_type":
            elements = children(node)
            names = [word_of(low, field(each, "name")) for each in elements]
            return tuple_of(low, names, [annotation(low, field(each, "type")) for each in elements])
        case kind if kind in _WRAPPED:
            return annotation(low, field(node, "type") or only_child(node), mention)
        case _:
            return UNKNOWN


def instance(low: CSharpLowering, written: Node, named: Expr) -> Expr:
    arguments = arguments_of(low, written)
    if written.type == "identifier" and (alias := low.scope.find(f"type {word_of(low, written)}")):
        return alias.declared
    if len(arguments) == 1 and low.text(name_of(written)) in ("Expression", "Nullable"):
        return arguments[0]  # each is written as the function or the value that it wraps
    return low.expr(InstanceOf(named, arguments))


def tuple_of(low: CSharpLowering, names: list[str], items: list[Expr]) -> Expr:
    plain = low.builtin("ValueTuple", *items)
    return object_of(low, names, items, plain) if any(names) else plain


def object_of(low: CSharpLowering, names: list[str], values: list[Expr], base: Expr = UNKNOWN) -> Expr:
    """A value of a type without a name. Its members are its type arguments, so they follow a generic's own."""
    draft = low.define_anonymous(Kind.CLASS)
    draft.type_parameters = [f"<{at}>" for at in range(len(values))]
    variables = [low.expr(TypeVariable(each)) for each in draft.type_parameters]
    draft.bases.append(low.builtin("ValueTuple", *variables) if base else low.builtin("Anonymous"))
    low.members(draft.qualified_name).update((name, each) for name, each in zip(names, variables, strict=True))
    return low.expr(InstanceOf(draft.expr, tuple(values)))


def declare_type_parameters(low: CSharpLowering, node: Node) -> list[str]:
    names = [word_of(low, field(each, "name")) for each in children(part(node, "type_parameter_list"))]
    for name in names:
        _bind_type_variable(low, name, UNKNOWN)
    for clause in (each for each in node.named_children if each.type == "type_parameter_constraints_clause"):
        written = [field(each, "type") for each in children(clause)[1:]]
        bounds = [each for each in map(partial(annotation, low), written) if each]
        if bounds and (name := word_of(low, only_child(clause))) in names:
            _bind_type_variable(low, name, low.union(bounds))
    return names


def _bind_type_variable(low: CSharpLowering, name: str, bound: Expr) -> None:
    variable = low.scope.declare(f"type {name}")
    variable.value = variable.declared = low.expr(TypeVariable(name, bound))
