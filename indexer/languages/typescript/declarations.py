"""Declarations, which are in force from the start of their block, and assignments that act as declarations."""

from collections.abc import Sequence

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import MODULE, WHOLE_MODULE, Mention, Trait
from ...facts.builder import Draft
from ...facts.expressions import NOTHING, UNKNOWN, Call, Expr, InstanceOf, Self
from ...facts.scopes import Scope
from ..base.trees import children, field, only_child, point, rows
from .expressions import FUNCTIONS, read_call, typed, unwrapped
from .functions import bind_pattern, has_keyword, names_in, read_function
from .lowering import TypeScriptLowering
from .members import STATIC, define_member, read_class, receiver
from .types import annotation, declare_type_parameters

_KINDS = {
    **dict.fromkeys(("function_declaration", "generator_function_declaration", "function_signature"), Kind.FUNCTION),
    **dict.fromkeys(("class_declaration", "abstract_class_declaration"), Kind.CLASS),
    **dict.fromkeys(("internal_module", "module"), Kind.NAMESPACE),
    "interface_declaration": Kind.INTERFACE,
    "type_alias_declaration": Kind.TYPE,
    "enum_declaration": Kind.ENUM,
}
_VARIABLES = ("lexical_declaration", "variable_declaration")


def declaration_in(statement: Node) -> Node:
    """The declaration inside `export` and `declare`."""
    if statement.type == "export_statement":
        statement = field(statement, "declaration") or statement
    if statement.type in ("ambient_declaration", "expression_statement"):
        statement = only_child(statement) or statement
    return statement


def declared_names(declaration: Node) -> list[Node]:
    if declaration.type in _VARIABLES:
        return [name for each in children(declaration) for name in names_in(field(each, "name"))]
    name = field(declaration, "name") if declaration.type in _KINDS else None
    return [name] if name is not None else []


def read_block(low: TypeScriptLowering, statements: Sequence[Node]) -> None:
    for statement in statements:
        declaration = declaration_in(statement)
        if declaration.type in _KINDS:
            _hoist(low, declaration, statement)
        elif declaration.type in _VARIABLES:
            for declarator in children(declaration):
                _hoist_variables(low, declarator, declaration, statement)
    for statement in statements:
        low.visit(statement)


def _hoist(low: TypeScriptLowering, node: Node, statement: Node) -> None:
    name, kind = field(node, "name"), _KINDS[node.type]
    if name is None:
        return
    known = low.scope.variables.get(low.text(name))
    draft = low.drafts.get(low.dotted(known.value)) if known is not None and known.is_name else None
    # Overloads are one function. Blocks of one interface or namespace merge.
    if draft is None or draft.kind != kind or kind in (Kind.CLASS, Kind.TYPE):
        draft = low.define_at(name, kind, statement)
        draft.traits |= Trait.STRUCTURAL if kind == Kind.INTERFACE else 0
        _bind_symbol(low, draft)
    elif node.type == "function_declaration":
        draft.at = point(name)
    low.hoisted[name.start_byte] = draft


def _bind_symbol(low: TypeScriptLowering, draft: Draft) -> None:
    """A type and a value may have one name."""
    known = low.scope.variables.get(draft.name)
    symbol = known.symbol if known else None
    variable = low.bind_name(draft.name, low.union([known.value if known and known.is_name else NOTHING, draft.expr]))
    variable.symbol = draft if draft.kind in (Kind.VARIABLE, Kind.CONSTANT) else symbol


def _hoist_variables(low: TypeScriptLowering, declarator: Node, declaration: Node, statement: Node) -> None:
    pattern, value = field(declarator, "name"), unwrapped(field(declarator, "value"))
    is_constant = low.code.startswith(b"const", declaration.start_byte)
    whole = statement if declaration.named_child_count == 1 else declarator
    for name in names_in(pattern):
        if value is not None and name == pattern and (value.type in FUNCTIONS or value.type == "class"):
            kind = Kind.CLASS if value.type == "class" else Kind.FUNCTION
        elif value is not None and low.code.startswith(b"require(", value.start_byte) and _is_import(low, value):
            low.scope.declare(low.text(name)).is_name = True
            continue
        elif low.scope.owner is not None:
            kind = Kind.CONSTANT if is_constant else Kind.VARIABLE
        else:
            (low.scope if declaration.type == "lexical_declaration" else _function_level(low)).declare(low.text(name))
            continue
        draft = low.hoisted[name.start_byte] = low.define_at(name, kind, whole)
        draft.signature = low.first_line(name.start_byte, declarator.end_byte if name == pattern else name.end_byte)
        _bind_symbol(low, draft)


def _is_import(low: TypeScriptLowering, value: Node) -> bool:
    while value.type == "member_expression":
        value = value.named_children[0]
    return low.text(field(value, "function")) == "require"


def _function_level(low: TypeScriptLowering) -> Scope:
    scope = low.scope
    while scope.parent and scope.parent.function is scope.function and scope.parent.owner is None:
        scope = scope.parent
    return scope


def _symbol_of(low: TypeScriptLowering, node: Node) -> Draft | None:
    name = field(node, "name")
    if name is not None and name.start_byte not in low.hoisted:
        _hoist(low, node, node)  # it stands where no block was read, after a syntax error for one
    return low.hoisted[name.start_byte] if name is not None else None


def on_function_declaration(low: TypeScriptLowering, node: Node) -> None:
    if draft := _symbol_of(low, node):
        read_function(low, draft, node, _constructed_by(low, draft))


on_generator_function_declaration = on_function_signature = on_function_declaration


def _constructed_by(low: TypeScriptLowering, function: Draft) -> Expr:
    return low.expr(Self(function.expr)) if function.name[:1].isupper() else UNKNOWN


def on_class_declaration(low: TypeScriptLowering, node: Node) -> None:
    if draft := _symbol_of(low, node):
        read_class(low, draft, node)


on_abstract_class_declaration = on_interface_declaration = on_class_declaration


def on_type_alias_declaration(low: TypeScriptLowering, node: Node) -> None:
    if draft := _symbol_of(low, node):
        with low.inside(source=draft):
            draft.signature = low.first_line(node.named_children[0].start_byte, node.end_byte)
            draft.type_parameters = declare_type_parameters(low, node)
            draft.declared = annotation(low, field(node, "value"), draft.qualified_name)


def on_enum_declaration(low: TypeScriptLowering, node: Node) -> None:
    if draft := _symbol_of(low, node):
        with low.inside():
            for member in children(field(node, "body")):
                key = field(member, "name") or member
                name = low.text(key).strip("'\"")
                low.source = define_member(low, draft, name, Kind.CONSTANT, key, member, draft.qualified_name, True)
                low.source.signature = low.first_line(key.start_byte, member.end_byte)
                low.source.values.append(low.visit(field(member, "value")))
                low.bind_name(name, low.source.expr)


def on_internal_module(low: TypeScriptLowering, node: Node) -> None:
    if draft := _symbol_of(low, node):
        with low.inside(source=draft):
            low.scope.owner = draft
            read_block(low, children(field(node, "body")))
            members = low.members(draft.qualified_name)
            members.update({STATIC + name: variable.value for name, variable in low.scope.variables.items()})


on_module = on_internal_module


def on_variable_declarator(low: TypeScriptLowering, node: Node) -> None:
    pattern, value = field(node, "name"), field(node, "value")
    names = names_in(pattern)
    if pattern is None or not names:
        low.visit(value)
        return
    draft, source = low.hoisted.get(names[0].start_byte), low.source
    with low.within(draft if names == [pattern] else None):
        declared = annotation(low, field(node, "type"))
        inner = unwrapped(value)
        if draft is not None and inner is not None and draft.kind == Kind.FUNCTION:
            asserted = children(value)[1:] if value != inner else []
            read_function(
                low, draft, inner, _constructed_by(low, draft), declared or annotation(low, next(iter(asserted), None))
            )
        elif draft is not None and inner is not None and draft.kind == Kind.CLASS:
            read_class(low, draft, inner)
        else:
            label = draft.qualified_name if draft else f"{source.qualified_name}.{low.text(names[0])}".lstrip(".")
            assigned = typed(low, value, declared, label) if value is not None else NOTHING
            if names == [pattern]:
                (low.scope.find(low.text(pattern)) or low.scope.declare(low.text(pattern))).declared = declared
                if draft is not None:
                    draft.declared = declared
            bind_pattern(low, pattern, low.fallback(declared, assigned))
            for name in names:
                if (each := low.hoisted.get(name.start_byte)) and name != pattern:
                    low.refer_from(each, Mention.READ, assigned, point(name))


# Assignments


def on_assignment_expression(low: TypeScriptLowering, node: Node) -> Expr:
    target, value = unwrapped(field(node, "left")), field(node, "right")
    if target is None or value is None:
        return UNKNOWN
    if target.type == "member_expression":
        return _assign_member(low, node, target, value)
    variable = low.scope.find(low.text(target)) if target.type == "identifier" else None
    result = typed(low, value, variable.declared if variable else UNKNOWN)
    if variable is not None and variable.symbol is not None:
        low.visit(target)
    bind_pattern(low, target, result)
    return result


def on_augmented_assignment_expression(low: TypeScriptLowering, node: Node) -> Expr:
    if has_keyword(node, "??=") or has_keyword(node, "||="):
        return low.union([low.visit(field(node, "left")), on_assignment_expression(low, node)])
    low.visit_all(node.named_children)
    return UNKNOWN


def _assign_member(low: TypeScriptLowering, node: Node, target: Node, value: Node) -> Expr:
    of, key = target.named_children[0], target.named_children[-1]
    written, name = low.text(of), low.text(key)
    if (written, name) == ("module", "exports") or written in ("exports", "module.exports"):
        return _export_commonjs(low, node, WHOLE_MODULE if written == "module" else name, key, value)
    function = unwrapped(value)
    is_function = function is not None and function.type in FUNCTIONS
    owner, static = _extended_by(low, of, is_function)
    if owner is not None and name == "prototype":
        owner.bases.append(typed(low, value, UNKNOWN, owner.qualified_name))
        return owner.bases[-1]
    known = low.members(owner.qualified_name).get(STATIC + name if static else name) if owner else None
    if owner is None or (known is None and of.type == "this" and low.fields_are_declared):
        return typed(low, value, low.visit(target))
    label = owner.parent if owner.traits & Trait.ANONYMOUS else owner.qualified_name
    if known is None and function is not None and is_function:
        method = define_member(low, owner, name, Kind.METHOD, key, node, label, static)
        read_function(low, method, function, receiver(low, owner, static))
        return method.expr
    field = (
        low.drafts.get(low.dotted(known))
        if known
        else define_member(low, owner, name, Kind.FIELD, key, target, label, static)
    )
    result = typed(low, value, low.visit(target))
    if field is not None and field.kind == Kind.FIELD:
        if known is None:
            field.traits = field.traits & ~Trait.LOCAL | owner.traits & Trait.LOCAL | Trait.ASSIGNED
            field.signature = low.first_line(key.start_byte, node.end_byte)
        field.values.append(result)
    return result


def _extended_by(low: TypeScriptLowering, receiver: Node, is_function: bool) -> tuple[Draft | None, bool]:
    """The type of this file that gains a member when one of the receiver is assigned, and whether it is static."""
    if receiver.type == "this":
        this = low.nodes.get(low.scope.this)
        return (low.drafts.get(low.dotted(this.type)) if type(this) is Self else None), False
    name, _, rest = low.text(receiver).partition(".")
    variable = low.scope.find(name) if rest in ("", "prototype") else None
    draft = low.drafts.get(low.dotted(variable.value)) if variable is not None and variable.is_name else None
    if draft is None or variable is None or variable.function is not low.scope.function:
        return None, False
    if draft.kind in (Kind.FUNCTION, Kind.CLASS):
        return draft, not rest
    if not is_function or variable.symbol is not draft:
        return None, False
    if draft not in low.extensions:
        extension = low.extensions[draft] = low.define_anonymous(Kind.CLASS)
        extension.parent, extension.bases = draft.qualified_name, draft.values
        draft.values = [low.expr(InstanceOf(extension.expr))]
    return low.extensions[draft], False


def _export_commonjs(low: TypeScriptLowering, node: Node, name: str, key: Node, value: Node) -> Expr:
    inner = unwrapped(value)
    if inner is not None and (inner.type in FUNCTIONS or inner.type == "class"):
        result = named_value(low, inner, "default" if name == WHOLE_MODULE else name, key, node).expr
    else:
        result = typed(low, value, UNKNOWN, MODULE if name == WHOLE_MODULE else name)
    low.add_member(MODULE, name, result)
    if name == WHOLE_MODULE and low.source.kind in (Kind.VARIABLE, Kind.CONSTANT):
        low.add_member(MODULE, name, low.source.expr)  # `const app = module.exports = {}`, filled later
    return result


def on_call_expression(low: TypeScriptLowering, node: Node) -> Expr:
    arguments = children(field(node, "arguments")) if low.code.startswith(b"Object.", node.start_byte) else []
    if len(arguments) < 2 or low.text(arguments[0]) not in ("exports", "module.exports"):
        return read_call(low, node)
    if low.code.startswith(b"Object.assign", node.start_byte):
        for each in arguments[1:]:
            low.add_member(MODULE, WHOLE_MODULE, typed(low, each, UNKNOWN, MODULE))
    elif arguments[1].type == "string":  # `defineProperty`, with a value or a getter
        described = low.visit(arguments[-1])
        held = low.union([low.attribute(described, "value"), low.expr(Call(low.attribute(described, "get")))])
        low.add_member(MODULE, low.text(arguments[1])[1:-1], held)
    return UNKNOWN


def named_value(low: TypeScriptLowering, value: Node, name: str, key: Node, whole: Node) -> Draft:
    """Make a symbol of an exported function or class, under its own name if it has one."""
    own = field(value, "name")
    kind = Kind.CLASS if value.type == "class" else Kind.FUNCTION
    draft = low.define(low.text(own) if own and name == "default" else name, kind, point(key), rows(whole))
    draft.traits |= Trait.EXPORTED
    if kind == Kind.CLASS:
        read_class(low, draft, value)
    else:
        read_function(low, draft, value, UNKNOWN)
    return draft
