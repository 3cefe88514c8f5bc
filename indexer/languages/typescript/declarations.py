"""Declarations, which are in force from the start of their block, and assignments that act as declarations."""

from __future__ import annotations

from collections.abc import Sequence

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import MODULE, WHOLE_MODULE, Mention, Trait
from ...facts.builder import Draft
from ...facts.expressions import NOTHING, UNKNOWN, Call, Expr, InstanceOf, Self
from ...facts.scopes import Scope
from ..base.lowering import ParsedCode
from ..base.trees import children, only_child, point, rows
from .expressions import FUNCTIONS, unwrapped
from .functions import has_keyword, names_in
from .members import STATIC, TypeScriptMembers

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
        statement = statement.child_by_field_name("declaration") or statement
    if statement.type in ("ambient_declaration", "expression_statement"):
        statement = only_child(statement) or statement
    return statement


def declared_names(declaration: Node) -> list[Node]:
    if declaration.type in _VARIABLES:
        return [name for each in children(declaration) for name in names_in(each.child_by_field_name("name"))]
    name = declaration.child_by_field_name("name") if declaration.type in _KINDS else None
    return [name] if name is not None else []


class TypeScriptDeclarations(TypeScriptMembers):
    fields_are_declared = True

    def __init__(self, code: ParsedCode) -> None:
        super().__init__(code)
        self._hoisted: dict[int, Draft] = {}  # by the position of the name
        self._extensions: dict[Draft, Draft] = {}

    def read_block(self, statements: Sequence[Node]) -> None:
        for statement in statements:
            declaration = declaration_in(statement)
            if declaration.type in _KINDS:
                self._hoist(declaration, statement)
            elif declaration.type in _VARIABLES:
                for declarator in children(declaration):
                    self._hoist_variables(declarator, declaration, statement)
        for statement in statements:
            self.visit(statement)

    def _hoist(self, node: Node, statement: Node) -> None:
        name, kind = node.child_by_field_name("name"), _KINDS[node.type]
        if name is None:
            return
        known = self.scope.variables.get(self.text(name))
        draft = self.drafts.get(self.dotted(known.value)) if known is not None and known.is_name else None
        # Overloads are one function. Blocks of one interface or namespace merge.
        if draft is None or draft.kind != kind or kind in (Kind.CLASS, Kind.TYPE):
            draft = self.define_at(name, kind, statement)
            draft.traits |= Trait.STRUCTURAL if kind == Kind.INTERFACE else 0
            self._bind_symbol(draft)
        elif node.type == "function_declaration":
            draft.at = point(name)
        self._hoisted[name.start_byte] = draft

    def _bind_symbol(self, draft: Draft) -> None:
        """A type and a value may have one name."""
        known = self.scope.variables.get(draft.name)
        symbol = known.symbol if known else None
        variable = self.bind_name(
            draft.name, self.union([known.value if known and known.is_name else NOTHING, draft.expr])
        )
        variable.symbol = draft if draft.kind in (Kind.VARIABLE, Kind.CONSTANT) else symbol

    def _hoist_variables(self, declarator: Node, declaration: Node, statement: Node) -> None:
        pattern, value = declarator.child_by_field_name("name"), unwrapped(declarator.child_by_field_name("value"))
        is_constant = self.code.startswith(b"const", declaration.start_byte)
        whole = statement if declaration.named_child_count == 1 else declarator
        for name in names_in(pattern):
            if value is not None and name == pattern and (value.type in FUNCTIONS or value.type == "class"):
                kind = Kind.CLASS if value.type == "class" else Kind.FUNCTION
            elif value is not None and self.code.startswith(b"require(", value.start_byte) and self._is_import(value):
                self.scope.declare(self.text(name)).is_name = True
                continue
            elif self.scope.owner is not None:
                kind = Kind.CONSTANT if is_constant else Kind.VARIABLE
            else:
                (self.scope if declaration.type == "lexical_declaration" else self._function_level()).declare(
                    self.text(name)
                )
                continue
            draft = self._hoisted[name.start_byte] = self.define_at(name, kind, whole)
            draft.signature = self.first_line(
                name.start_byte, declarator.end_byte if name == pattern else name.end_byte
            )
            self._bind_symbol(draft)

    def _is_import(self, value: Node) -> bool:
        while value.type == "member_expression":
            value = value.named_children[0]
        return self.text(value.child_by_field_name("function")) == "require"

    def _function_level(self) -> Scope:
        scope = self.scope
        while scope.parent and scope.parent.function is scope.function and scope.parent.owner is None:
            scope = scope.parent
        return scope

    def _symbol_of(self, node: Node) -> Draft | None:
        name = node.child_by_field_name("name")
        if name is not None and name.start_byte not in self._hoisted:
            self._hoist(node, node)  # it stands where no block was read, after a syntax error for one
        return self._hoisted[name.start_byte] if name is not None else None

    def on_function_declaration(self, node: Node) -> None:
        if draft := self._symbol_of(node):
            self.read_function(draft, node, self._constructed_by(draft))

    on_generator_function_declaration = on_function_signature = on_function_declaration

    def _constructed_by(self, function: Draft) -> Expr:
        return self.expr(Self(function.expr)) if function.name[:1].isupper() else UNKNOWN

    def on_class_declaration(self, node: Node) -> None:
        if draft := self._symbol_of(node):
            self.read_class(draft, node)

    on_abstract_class_declaration = on_interface_declaration = on_class_declaration

    def on_type_alias_declaration(self, node: Node) -> None:
        if draft := self._symbol_of(node):
            outer, source = self.scope, self.source
            self.scope, self.source = Scope(outer), draft
            draft.signature = self.first_line(node.named_children[0].start_byte, node.end_byte)
            draft.type_parameters = self.declare_type_parameters(node)
            draft.declared = self.annotation(node.child_by_field_name("value"), draft.qualified_name)
            self.scope, self.source = outer, source

    def on_enum_declaration(self, node: Node) -> None:
        if draft := self._symbol_of(node):
            outer, source = self.scope, self.source
            self.scope = Scope(outer)
            for member in children(node.child_by_field_name("body")):
                key = member.child_by_field_name("name") or member
                name = self.text(key).strip("'\"")
                self.source = self.define_member(draft, name, Kind.CONSTANT, key, member, draft.qualified_name, True)
                self.source.signature = self.first_line(key.start_byte, member.end_byte)
                self.source.values.append(self.visit(member.child_by_field_name("value")))
                self.bind_name(name, self.source.expr)
            self.scope, self.source = outer, source

    def on_internal_module(self, node: Node) -> None:
        if draft := self._symbol_of(node):
            outer, source = self.scope, self.source
            self.scope, self.source = Scope(outer), draft
            self.scope.owner = draft
            self.read_block(children(node.child_by_field_name("body")))
            members = self.members(draft.qualified_name)
            members.update({STATIC + name: variable.value for name, variable in self.scope.variables.items()})
            self.scope, self.source = outer, source

    on_module = on_internal_module

    def on_variable_declarator(self, node: Node) -> None:
        pattern, value = node.child_by_field_name("name"), node.child_by_field_name("value")
        names = names_in(pattern)
        if pattern is None or not names:
            self.visit(value)
            return
        draft, source = self._hoisted.get(names[0].start_byte), self.source
        if draft is not None and names == [pattern]:
            self.source = draft
        declared = self.annotation(node.child_by_field_name("type"))
        inner = unwrapped(value)
        if draft is not None and inner is not None and draft.kind == Kind.FUNCTION:
            asserted = children(value)[1:] if value != inner else []
            self.read_function(
                draft, inner, self._constructed_by(draft), declared or self.annotation(next(iter(asserted), None))
            )
        elif draft is not None and inner is not None and draft.kind == Kind.CLASS:
            self.read_class(draft, inner)
        else:
            label = draft.qualified_name if draft else f"{source.qualified_name}.{self.text(names[0])}".lstrip(".")
            assigned = self.typed(value, declared, label) if value is not None else NOTHING
            if names == [pattern]:
                (self.scope.find(self.text(pattern)) or self.scope.declare(self.text(pattern))).declared = declared
                if draft is not None:
                    draft.declared = declared
            self.bind_pattern(pattern, self.fallback(declared, assigned))
            for name in names:
                if (each := self._hoisted.get(name.start_byte)) and name != pattern:
                    self.refer_from(each, Mention.READ, assigned, point(name))
        self.source = source

    # Assignments

    def on_assignment_expression(self, node: Node) -> Expr:
        target, value = unwrapped(node.child_by_field_name("left")), node.child_by_field_name("right")
        if target is None or value is None:
            return UNKNOWN
        if target.type == "member_expression":
            return self._assign_member(node, target, value)
        variable = self.scope.find(self.text(target)) if target.type == "identifier" else None
        result = self.typed(value, variable.declared if variable else UNKNOWN)
        if variable is not None and variable.symbol is not None:
            self.visit(target)
        self.bind_pattern(target, result)
        return result

    def on_augmented_assignment_expression(self, node: Node) -> Expr:
        if has_keyword(node, "??=") or has_keyword(node, "||="):
            return self.union([self.visit(node.child_by_field_name("left")), self.on_assignment_expression(node)])
        self.visit_all(node.named_children)
        return UNKNOWN

    def _assign_member(self, node: Node, target: Node, value: Node) -> Expr:
        of, key = target.named_children[0], target.named_children[-1]
        written, name = self.text(of), self.text(key)
        if (written, name) == ("module", "exports") or written in ("exports", "module.exports"):
            return self._export_commonjs(node, WHOLE_MODULE if written == "module" else name, key, value)
        function = unwrapped(value)
        is_function = function is not None and function.type in FUNCTIONS
        owner, static = self._extended_by(of, is_function)
        if owner is not None and name == "prototype":
            owner.bases.append(self.typed(value, UNKNOWN, owner.qualified_name))
            return owner.bases[-1]
        known = self.members(owner.qualified_name).get(STATIC + name if static else name) if owner else None
        if owner is None or (known is None and of.type == "this" and self.fields_are_declared):
            return self.typed(value, self.visit(target))
        label = owner.parent if owner.traits & Trait.ANONYMOUS else owner.qualified_name
        if known is None and function is not None and is_function:
            method = self.define_member(owner, name, Kind.METHOD, key, node, label, static)
            self.read_function(method, function, self._receiver(owner, static))
            return method.expr
        field = (
            self.drafts.get(self.dotted(known))
            if known
            else self.define_member(owner, name, Kind.FIELD, key, target, label, static)
        )
        result = self.typed(value, self.visit(target))
        if field is not None and field.kind == Kind.FIELD:
            if known is None:
                field.traits = field.traits & ~Trait.LOCAL | owner.traits & Trait.LOCAL | Trait.ASSIGNED
                field.signature = self.first_line(key.start_byte, node.end_byte)
            field.values.append(result)
        return result

    def _extended_by(self, receiver: Node, is_function: bool) -> tuple[Draft | None, bool]:
        """The type of this file that gains a member when one of the receiver is assigned, and whether it is static."""
        if receiver.type == "this":
            this = self.nodes.get(self.scope.this)
            return (self.drafts.get(self.dotted(this.type)) if type(this) is Self else None), False
        name, _, rest = self.text(receiver).partition(".")
        variable = self.scope.find(name) if rest in ("", "prototype") else None
        draft = self.drafts.get(self.dotted(variable.value)) if variable is not None and variable.is_name else None
        if draft is None or variable is None or variable.function is not self.scope.function:
            return None, False
        if draft.kind in (Kind.FUNCTION, Kind.CLASS):
            return draft, not rest
        if not is_function or variable.symbol is not draft:
            return None, False
        if draft not in self._extensions:
            extension = self._extensions[draft] = self.define_anonymous(Kind.CLASS)
            extension.parent, extension.bases = draft.qualified_name, draft.values
            draft.values = [self.expr(InstanceOf(extension.expr))]
        return self._extensions[draft], False

    def _export_commonjs(self, node: Node, name: str, key: Node, value: Node) -> Expr:
        inner = unwrapped(value)
        if inner is not None and (inner.type in FUNCTIONS or inner.type == "class"):
            result = self.named_value(inner, "default" if name == WHOLE_MODULE else name, key, node).expr
        else:
            result = self.typed(value, UNKNOWN, MODULE if name == WHOLE_MODULE else name)
        self.add_member(MODULE, name, result)
        if name == WHOLE_MODULE and self.source.kind in (Kind.VARIABLE, Kind.CONSTANT):
            self.add_member(MODULE, name, self.source.expr)  # `const app = module.exports = {}`, filled later
        return result

    def on_call_expression(self, node: Node, mention: int = Mention.CALL) -> Expr:
        arguments = (
            children(node.child_by_field_name("arguments")) if self.code.startswith(b"Object.", node.start_byte) else []
        )
        if len(arguments) < 2 or self.text(arguments[0]) not in ("exports", "module.exports"):
            return super().on_call_expression(node, mention)
        if self.code.startswith(b"Object.assign", node.start_byte):
            for each in arguments[1:]:
                self.add_member(MODULE, WHOLE_MODULE, self.typed(each, UNKNOWN, MODULE))
        elif arguments[1].type == "string":  # `defineProperty`, with a value or a getter
            described = self.visit(arguments[-1])
            held = self.union([self.attribute(described, "value"), self.expr(Call(self.attribute(described, "get")))])
            self.add_member(MODULE, self.text(arguments[1])[1:-1], held)
        return UNKNOWN

    def named_value(self, value: Node, name: str, key: Node, whole: Node) -> Draft:
        """Make a symbol of an exported function or class, under its own name if it has one."""
        own = value.child_by_field_name("name")
        kind = Kind.CLASS if value.type == "class" else Kind.FUNCTION
        draft = self.define(self.text(own) if own and name == "default" else name, kind, point(key), rows(whole))
        draft.traits |= Trait.EXPORTED
        if kind == Kind.CLASS:
            self.read_class(draft, value)
        else:
            self.read_function(draft, value, UNKNOWN)
        return draft
