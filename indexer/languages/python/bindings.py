"""The statements that bind names in Python: assignments, imports and patterns."""

import re
from functools import partial

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import WRITTEN_VALUE, Mention, Trait
from ...facts.builder import Draft
from ...facts.expressions import (
    ITERATE,
    NOTHING,
    UNKNOWN,
    Call,
    ClassOf,
    Element,
    Expr,
    Import,
    InstanceOf,
    Keyed,
    Self,
    Text,
    Union,
)
from ...facts.scopes import LocalVariable
from ..base.parts import skip
from ..base.trees import children, field, only_child, point
from .annotations import CALLBACK, annotation, enter_type_parameters
from .expressions import on_attribute, on_subscript, operate
from .lowering import PythonLowering
from .mappings import add_entries, is_key, key_in

_SEQUENCE_TARGETS = frozenset({"pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list"})
_TYPE_NAME = re.compile(r"_*[A-Z]\w*[a-z]\w*")


def on_assignment(low: PythonLowering, node: Node) -> Expr:
    target, right = node.named_children[0], field(node, "right")
    hint = field(node, "type")
    if target.type == "identifier" and low.scope.owner is not None:
        return _assign_member(low, node, target, hint, right)
    declared = annotation(low, hint)
    value = low.visit(right) if right is not None else NOTHING
    if hint is not None and target.type == "identifier":
        low.scope.declare(low.text(target)).declared = declared
        value = low.fallback(declared, value)
    elif target.type == "attribute":
        _assign_attribute(low, target, value, UNKNOWN if _holds_callbacks(low, hint, right) else declared, node)
        return value
    assign_to(low, target, value)
    return value


def _assign_member(low: PythonLowering, node: Node, target: Node, hint: Node | None, right: Node | None) -> Expr:
    """`NAME = value` in a module or a class. The code on the right belongs to that symbol."""
    name = low.text(target)
    if name == "__all__" and low.scope is low.top:
        low.facts.public = ()
        return _publish(low, right)
    known = low.scope.variables.get(name)
    draft = known.symbol if known and known.symbol else _define_variable(low, target, node)
    with low.within(draft):
        if hint is not None:
            declared = annotation(low, hint)
            draft.declared = UNKNOWN if _holds_callbacks(low, hint, right) else declared
        if right is None:
            value = NOTHING
        elif _is_alias(low, name, hint, right):
            draft.kind = Kind.TYPE
            value = annotation(low, right)
        else:
            low.literals.clear()
            value = low.visit(right)
            for hook in low.hooks.on_assignment:
                value = hook(low, draft, value) or value
    if known is None or known.symbol is None:
        low.bind_name(name, draft.expr).symbol = draft
    draft.values.append(value)
    if draft.declared:
        note_written_value(low, draft)
    return value


def note_written_value(low: PythonLowering, draft: Draft) -> None:
    """A declared type takes the place of a symbol's value, but addresses and templates need to know more."""
    value = low.union(draft.values)
    options = getattr(low.nodes.get(value), "options", (value,))
    if any(type(node := low.nodes.get(each)) is Keyed or (type(node) is Text and node.value) for each in options):
        low.members(draft.qualified_name)[WRITTEN_VALUE] = value


def _holds_callbacks(low: PythonLowering, hint: Node | None, value: Node | None) -> bool:
    """For an empty container of functions, what is put into it says more than its type."""
    return hint is not None and low.text(value) in ("[]", "{}", "set()") and bool(CALLBACK.search(low.text(hint)))


def _is_alias(low: PythonLowering, name: str, hint: Node | None, right: Node) -> bool:
    if hint is not None:
        return low.text(hint).strip("\"'").endswith("TypeAlias")
    if right.type == "binary_operator" and low.text(field(right, "operator")) == "|":
        return bool(_TYPE_NAME.fullmatch(name))
    if right.type == "subscript" and _TYPE_NAME.fullmatch(name):
        head = low.text(right.named_children[0]).rpartition(".")[2]
        return bool(_TYPE_NAME.fullmatch(head)) or head in ("list", "dict", "set", "tuple", "type")
    return False


def _publish(low: PythonLowering, names: Node | None) -> Expr:
    """Add to `__all__`. Each name there is a use, since renaming the symbol must change it."""
    if names is None or names.type not in ("list", "tuple", "expression_list"):
        low.facts.public = None
        return low.visit(names)
    for item in children(names):
        if (name := low.text_of(low.visit(item))) and low.facts.public is not None:
            low.facts.public += (name,)
            low.refer(Mention.IMPORT, low.expr(Import("", name)), point(item))
    return UNKNOWN


def _define_variable(low: PythonLowering, name: Node, statement: Node) -> Draft:
    owner = low.scope.owner or low.module
    is_field = owner is not low.module
    kind = Kind.FIELD if is_field else Kind.CONSTANT if low.text(name).isupper() else Kind.VARIABLE
    draft = low.define_at(name, kind, statement, owner.qualified_name)
    draft.owner = owner.qualified_name if is_field else None
    draft.signature = low.first_line(name.start_byte, statement.end_byte)
    return draft


def assign_to(low: PythonLowering, target: Node | None, value: Expr) -> None:
    if target is None:
        return
    kind = target.type
    if kind == "identifier":
        variable = low.scope.declare(low.text(target))
        if low.scope.owner is not None and variable.symbol is None:
            symbol = _define_variable(low, target, target)
            low.bind_name(symbol.name, symbol.expr).symbol = symbol
        elif variable.symbol is not None and low.scope.owner is None:
            low.refer(Mention.READ, variable.value, point(target))
        low.assign(variable, low.fallback(value, variable.declared))
    elif kind == "attribute":
        _assign_attribute(low, target, value, UNKNOWN, target)
    elif kind in _SEQUENCE_TARGETS:
        position = 0
        for item in children(target):
            if item.type in ("list_splat_pattern", "list_splat"):
                assign_to(low, only_child(item), low.builtin("list", low.expr(Element(value, ITERATE))))
                position = -1
            else:
                assign_to(low, item, low.expr(Element(value, ITERATE, position)))
                position += position >= 0
    elif kind == "subscript":
        on_subscript(low, target, "__setitem__", value)
        container, key = target.named_children[0], target.named_children[-1]
        store_into(low, container, low.builtin("dict", NOTHING, value))
        if is_key(low, key):
            add_entries(low, container, [(key_in(low, key).text, value)], ())
    elif kind in ("as_pattern_target", "parenthesized_expression"):
        assign_to(low, only_child(target), value)
    else:
        low.visit(target)


def _own_field(low: PythonLowering, target: Node) -> tuple[Draft, dict[str, Expr], str] | None:
    """For `self.name` or `cls.name`: the class, its members and the name."""
    parts = target.named_children
    variable = low.scope.find(low.text(parts[0])) if parts[0].type == "identifier" else None
    node = low.nodes.get(variable.value) if variable else None
    if type(node) is ClassOf:
        node = low.nodes.get(node.instance)
    if type(node) is not Self:
        return None
    owner = low.drafts[low.dotted(node.type)]
    return owner, low.members(owner.qualified_name), low.text(parts[-1])


def _assign_attribute(low: PythonLowering, target: Node, value: Expr, declared: Expr, statement: Node) -> None:
    if found := _own_field(low, target):
        owner, members, name = found
        if name not in members:
            field = low.define_at(target.named_children[-1], Kind.FIELD, target, owner.qualified_name)
            field.owner, field.traits = owner.qualified_name, owner.traits & Trait.LOCAL | Trait.ASSIGNED
            field.signature = low.first_line(target.named_children[-1].start_byte, statement.end_byte)
            members[name] = field.expr
        field = low.drafts.get(low.dotted(members[name]))
        if field is not None and field.kind == Kind.FIELD:
            field.values.append(value)
            field.declared = field.declared or declared
    # `save.alters_data = True` in a class is about that method, and does not make the class use it.
    is_in_class = low.scope.owner is not None and low.scope is not low.top
    holder = low.scope.variables.get(low.text(target.named_children[0])) if is_in_class else None
    member = low.drafts.get(low.dotted(holder.value)) if holder else None
    with low.within(member if member and member.owner else None):
        on_attribute(low, target)


def store_into(low: PythonLowering, container: Node, filled: Expr) -> None:
    """A container that starts empty has the type of what is put into it."""
    if container.type == "identifier":
        variable = low.scope.find(low.text(container))
        if variable is not None and variable.symbol is not None:
            _fill(low, variable.symbol, filled)
        elif variable is not None and not variable.declared and _is_literal(low, variable.value):
            variable.value = _with_value(low, variable.value, filled)
    elif container.type == "subscript":  # `self.handlers[event].append(handler)`
        store_into(low, container.named_children[0], low.builtin("dict", NOTHING, filled))
    elif (
        container.type == "call" and low.text(field(method := container.named_children[0], "attribute")) == "setdefault"
    ):
        store_into(low, method.named_children[0], low.builtin("dict", NOTHING, filled))
    elif container.type == "attribute" and (found := _own_field(low, container)):
        _, members, name = found
        if name in members and (member := low.drafts.get(low.dotted(members[name]))):
            _fill(low, member, filled)


def _with_value(low: PythonLowering, container: Expr, filled: Expr) -> Expr:
    if type(node := low.nodes.get(container)) is Keyed:
        return low.expr(Keyed(low.union([node.value, filled]), node.entries, node.rest))
    return low.union([container, filled])


def _fill(low: PythonLowering, symbol: Draft, filled: Expr) -> None:
    if symbol.kind != Kind.PROPERTY and any(map(partial(_is_literal, low), symbol.values)):
        symbol.values.append(filled)


def _is_literal(low: PythonLowering, value: Expr) -> bool:
    node = low.nodes.get(value)
    if type(node) is Keyed:
        return _is_literal(low, node.value)
    if type(node) is Union:
        return _is_literal(low, node.options[0])
    if type(node) is Call and low.last_name(node.callee) == "defaultdict":
        return True
    return type(node) is InstanceOf and low.dotted(node.type) in ("list", "set", "dict")


def on_augmented_assignment(low: PythonLowering, node: Node) -> None:
    target, right = node.named_children[0], field(node, "right")
    if low.scope is low.top and low.text(target) == "__all__":
        _publish(low, right)
        return
    left, added = low.visit(target), low.visit(right)
    result = operate(low, left, field(node, "operator"), added)
    # Strings are, and conditions such as `query |= Q(...)`.
    is_followed = (
        low.text_of(left) is not None or low.text_of(added) or low.text(field(node, "operator")) in ("|=", "&=")
    )
    if _is_literal(low, left):
        store_into(low, target, added)
    elif is_followed and target.type == "identifier" and low.scope.owner is None:
        assign_to(low, target, result)


def on_delete_statement(low: PythonLowering, node: Node) -> None:
    target = only_child(node)
    if target is not None and target.type == "subscript":
        on_subscript(low, target, "__delitem__")
    else:
        low.visit(target)


def on_global_statement(low: PythonLowering, node: Node) -> None:
    outer = low.top if node.type == "global_statement" else low.scope.parent
    for name in map(low.text, children(node)):
        if outer is not None and (variable := outer.find(name)):
            low.scope.variables[name] = variable


on_nonlocal_statement = on_global_statement


def on_type_alias_statement(low: PythonLowering, node: Node) -> None:
    left = only_child(field(node, "left"))
    if left is None:
        return
    name, *parameters = children(left) if left.type == "generic_type" else [left]
    draft = low.define_at(name, Kind.TYPE, node)
    draft.signature = low.first_line(name.start_byte, node.end_byte)
    low.bind_name(draft.name, draft.expr)
    with low.within(draft):
        draft.type_parameters = enter_type_parameters(low, parameters[0] if parameters else None)
        draft.values.append(annotation(low, field(node, "right")))


# Imports


def _dotted_name(low: PythonLowering, node: Node | None) -> str:
    return "".join(low.text(node).replace("\\", "").split())


def on_import_statement(low: PythonLowering, node: Node) -> None:
    for item in node.children_by_field_name("name"):
        alias = field(item, "alias")
        module = _dotted_name(low, field(item, "name") or item)
        whole = low.expr(Import(module))
        low.refer(Mention.IMPORT, whole, point(item))
        first = module.partition(".")[0]
        low.bind_name(low.text(alias) or first, whole if alias else low.expr(Import(first)))


def on_import_from_statement(low: PythonLowering, node: Node) -> None:
    origin = field(node, "module_name") or node
    module = _dotted_name(low, origin)
    low.refer(Mention.IMPORT, low.expr(Import(module)), point(origin))
    names = node.children_by_field_name("name")
    if not names:
        low.facts.stars = (module, *low.facts.stars)
    for item in names:
        name = low.text(field(item, "name") or item)
        imported = low.expr(Import(module, name))
        low.refer(Mention.IMPORT, imported, point(item))
        hook = low.hooks.on_import.get(f"{module}.{name}")
        low.bind_name(low.text(field(item, "alias")) or name, hook(low, imported) if hook else imported)


on_future_import_statement = skip


# Patterns


def match_pattern(low: PythonLowering, node: Node, subject: Expr) -> Expr:
    """Bind a pattern's captures, and give what it shows the subject to be."""
    parts = children(node)
    match node.type:
        case "dotted_name" if len(parts) == 1:
            assign_to(low, parts[0], subject)
        case "dotted_name":
            _pattern_name(low, parts)
        case "class_pattern":
            instance = low.expr(InstanceOf(_pattern_name(low, children(parts[0]))))
            for part in parts[1:]:
                inner = only_child(part)
                is_keyword = inner is not None and inner.type == "keyword_pattern"
                match_pattern(low, part, instance if is_keyword else UNKNOWN)
            return instance
        case "keyword_pattern":
            field = low.attribute(subject, low.text(parts[0]))
            low.refer(Mention.READ, field, point(parts[0]))
            for part in parts[1:]:
                match_pattern(low, part, field)
        case "as_pattern":
            matched = match_pattern(low, parts[0], subject)
            assign_to(low, parts[-1], matched)
            return matched
        case "case_pattern" | "union_pattern" if parts:
            return low.union([match_pattern(low, part, subject) for part in parts])
        case "identifier":
            assign_to(low, node, UNKNOWN)
        case _:
            for part in parts:
                match_pattern(low, part, low.expr(Element(subject, ITERATE)))
    return subject


def _pattern_name(low: PythonLowering, parts: list[Node]) -> Expr:
    expr = low.visit(parts[0])
    for part in parts[1:]:
        expr = low.attribute(expr, low.text(part))
        low.refer(Mention.READ, expr, point(part))
    return expr


def local_variable(low: PythonLowering, node: Node | None) -> LocalVariable | None:
    variable = low.scope.find(low.text(node)) if node is not None and node.type == "identifier" else None
    return variable if variable is not None and not variable.is_name else None
