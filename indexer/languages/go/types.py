"""Go's types, lowered to the values that they describe. A pointer is taken for what it points at."""

import re

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Mention, Parameter, ParameterKind, Result, Trait, Visibility
from ...facts.builder import Draft
from ...facts.expressions import SCALAR, UNKNOWN, Expr, InstanceOf, Tuple, TypeVariable
from ...facts.scopes import Scope
from ..base.lowering import Lowering
from ..base.trees import children, field, only_child, point

_SCALARS = re.compile(r"u?int(?:8|16|32|64|ptr)?|float(?:32|64)|complex(?:64|128)|bool|byte|rune")
_SPELLING = re.compile(r"\w+\.|\s+")  # a package qualifier depends on who writes it
_CONTAINERS = {
    "slice_type": "slice",
    "array_type": "slice",
    "implicit_length_array_type": "slice",
    "channel_type": "channel",
}


def visibility_of(name: str) -> Visibility:
    return Visibility.PUBLIC if name[:1].isupper() else Visibility.INTERNAL


def _erased(written: str) -> str:
    return _SPELLING.sub("", written).replace("interface{}", "any")


def annotation(low: Lowering, node: Node | None, mention: int = Mention.TYPE) -> Expr:
    if node is None:
        return UNKNOWN
    match node.type:
        case "type_identifier" | "identifier":
            name = low.text(node)
            if name == "any" or _SCALARS.fullmatch(name):
                return UNKNOWN if name == "any" else SCALAR
            return low.expr(InstanceOf(type_name(low, node, mention)))
        case "qualified_type" | "selector_expression":
            return low.expr(InstanceOf(type_name(low, node, mention)))
        case "generic_type":
            arguments = children(field(node, "type_arguments"))
            named = type_name(low, field(node, "type"), mention)
            return low.expr(InstanceOf(named, tuple(annotation(low, each) for each in arguments)))
        case "pointer_type" | "parenthesized_type" | "negated_type" | "unary_expression":
            return annotation(low, only_child(node), mention)
        case "type_elem" | "type_constraint":
            return low.union([annotation(low, child, mention) for child in children(node)])
        case "map_type":
            return low.builtin("mapping", *[annotation(low, child) for child in children(node)])
        case "function_type":
            draft = low.define_anonymous(Kind.FUNCTION)
            read_signature(low, draft, node, low.function_scope(draft, low.scope))
            return draft.expr
        case "struct_type" | "interface_type" if node.end_byte - node.start_byte > len("interface{}"):
            draft = low.define_anonymous(Kind.CLASS if node.type == "struct_type" else Kind.INTERFACE)
            read_members(low, draft, node)
            return low.expr(InstanceOf(draft.expr))
        case kind if kind in _CONTAINERS:
            low.visit(field(node, "length"))
            return low.builtin(_CONTAINERS[kind], annotation(low, children(node)[-1]))
        case _:
            return UNKNOWN


def type_name(low: Lowering, node: Node | None, mention: int) -> Expr:
    if node is None:
        return UNKNOWN
    if node.type not in ("qualified_type", "selector_expression"):
        return low.read_name(low.text(node), point(node), mention)
    package, name = children(node)[0], children(node)[-1]
    expr = low.attribute(low.read_name(low.text(package), point(package), Mention.READ), low.text(name))
    low.refer(mention, expr, point(name))
    return expr


def read_members(low: Lowering, owner: Draft, node: Node) -> None:
    owner.traits |= Trait.STRUCTURAL if node.type == "interface_type" else 0
    for member in children(only_child(node) if node.type == "struct_type" else node):
        if member.type == "method_elem":
            _method_requirement(low, owner, member)
        elif member.type == "field_declaration":
            _fields(low, owner, member)
        else:
            owner.bases.append(annotation(low, member, Mention.INHERIT))


def define_member(low: Lowering, owner: Draft, name: Node, kind: str, whole: Node) -> Draft:
    draft = low.define_at(name, kind, whole, None if owner.traits & Trait.ANONYMOUS else owner.qualified_name)
    draft.owner, draft.signature = owner.qualified_name, low.first_line(whole.start_byte, whole.end_byte)
    draft.visibility = visibility_of(draft.name)
    low.members(owner.qualified_name)[draft.name] = draft.expr
    return draft


def _method_requirement(low: Lowering, owner: Draft, node: Node) -> None:
    with low.within():
        draft = low.source = define_member(low, owner, node.named_children[0], Kind.METHOD, node)
        read_signature(low, draft, node, low.function_scope(draft, low.scope))


def _fields(low: Lowering, owner: Draft, node: Node) -> None:
    written = field(node, "type")
    with low.within():
        names = node.children_by_field_name("name")
        if not names and written is not None:
            owner.bases.append(embedded := annotation(low, written, Mention.INHERIT))
            name = low.text(written).partition("[")[0].rpartition(".")[2]
            low.members(owner.qualified_name)[name] = embedded
        for name in names:
            if owner.traits & Trait.ANONYMOUS:  # the rows of a table test, for one
                low.members(owner.qualified_name)[low.text(name)] = annotation(low, written)
            elif name.is_named:
                low.source = define_member(low, owner, name, Kind.FIELD, node)
                low.source.declared = annotation(low, written)


def declare_type_parameters(low: Lowering, node: Node) -> list[str]:
    names = []
    for declaration in children(field(node, "type_parameters")):
        group = [low.text(name) for name in declaration.children_by_field_name("name") if name.is_named]
        for name in group:
            low.scope.declare(name).value = low.expr(TypeVariable(name))
        bound = annotation(low, field(declaration, "type"))
        for name in group:
            low.scope.declare(name).value = low.expr(TypeVariable(name, bound))
        names += group
    return names


def read_signature(low: Lowering, draft: Draft, node: Node, scope: Scope) -> None:
    """Read parameters and results, and declare the named ones in `scope`."""
    with low.inside(scope):
        draft.type_parameters += declare_type_parameters(low, node)
        parameters = _declarations(low, field(node, "parameters"))
        result = field(node, "result")
        if result is not None and result.type != "parameter_list":
            results = [("", annotation(low, result), low.text(result))]
        else:
            results = _declarations(low, result)
        for name, declared, written in parameters:
            is_rest = written.startswith("...")
            kind = ParameterKind.REST if is_rest else ParameterKind.POSITIONAL_ONLY
            draft.parameters.append(Parameter(name, kind, is_rest, declared, erased=_erased(written)))
        for name, declared, written in [*parameters, *results]:
            variable = scope.declare(name)
            variable.value = variable.declared = (
                low.builtin("slice", declared) if written.startswith("...") else declared
            )
        types = tuple(declared for _, declared, _ in results)
        draft.declared = low.expr(Tuple(types)) if len(types) > 1 else next(iter(types), UNKNOWN)
        draft.results = tuple(Result(declared, _erased(written)) for _, declared, written in results)
        draft.is_erased = True


def _declarations(low: Lowering, listed: Node | None) -> list[tuple[str, Expr, str]]:
    """The name, type and written type of each parameter."""
    found = []
    for declaration in children(listed):
        written = field(declaration, "type")
        declared = annotation(low, written)
        prefix = "..." if declaration.type == "variadic_parameter_declaration" else ""
        names = [low.text(name) for name in declaration.children_by_field_name("name") if name.is_named]
        found += [(name, declared, prefix + low.text(written)) for name in names or ["_"]]
    return found
