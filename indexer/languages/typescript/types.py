"""TypeScript's types, lowered to the values that they describe."""

from __future__ import annotations

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Mention, Trait
from ...facts.builder import Draft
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
from ...facts.scopes import Scope
from ..base.lowering import Lowering, ParsedCode
from ..base.trees import children, only_child, point

_TRANSPARENT = frozenset(
    {"type_annotation", "parenthesized_type", "readonly_type", "optional_type", "constraint", "default_type"}
)
_PRIMITIVES = {"any": UNKNOWN, "unknown": UNKNOWN, "object": UNKNOWN, "void": NOTHING, "never": NOTHING}


class TypeScriptTypes(Lowering):
    def unbound(self, name: str) -> Expr:
        """Declarations are hoisted, so no name is bound later."""
        return self.expr(Builtin(name))

    def __init__(self, code: ParsedCode) -> None:
        super().__init__(code)
        self._type_variables_used: list[tuple[str, Expr]] = []

    def read_signature(self, draft: Draft, node: Node, this: Expr | None, expected: Expr = UNKNOWN) -> Scope:
        raise NotImplementedError

    def read_members(self, owner: Draft, body: Node | None, label: str | None) -> None:
        raise NotImplementedError

    def annotation(self, node: Node | None, label: str | None = None) -> Expr:
        """With a label, the members of an object type become symbols under it."""
        if node is None:
            return UNKNOWN
        kind = node.type
        if kind in _TRANSPARENT:
            return self.annotation(only_child(node), label)
        match kind:
            case "type_identifier" | "nested_type_identifier" | "member_expression":
                return self.expr(InstanceOf(self.type_name(node)))
            case "generic_type":
                return self._applied(node, label)
            case "predefined_type" | "template_literal_type":
                for part in children(node):
                    if part.type == "template_type":
                        self.annotation(only_child(part))
                name = self.text(node)
                return self.builtin("String") if name[0] == "`" or name == "string" else _PRIMITIVES.get(name, SCALAR)
            case "literal_type":
                written = self.text(node)
                return self.string(written[1:-1]) if written[0] in "'\"" else NOTHING if written[0] in "nu" else SCALAR
            case "union_type" | "intersection_type":
                return self.union([self.annotation(child, label) for child in children(node)])
            case "array_type":
                return self.builtin("Array", self.annotation(only_child(node)))
            case "tuple_type":
                return self.expr(Tuple(tuple(self._tuple_item(child) for child in children(node))))
            case "this_type":
                return self.expr(Self(self.scope.type.expr)) if self.scope.type else UNKNOWN
            case "function_type" | "constructor_type":
                draft = self.define_anonymous(Kind.FUNCTION)
                self.read_signature(draft, node, None)
                return draft.expr
            case "object_type":
                return self._object_type(node, label)
            case "type_query":
                inner = only_child(node)
                return self.annotation(inner) if inner and inner.type == "call_expression" else self.visit(inner)
            case "call_expression":  # `import("./module")`
                return self.expr(Element(self.visit(node), AWAIT))
            case "lookup_type":
                of, key = (self.annotation(child) for child in children(node)[:2])
                name = self.text_of(key)
                return self.attribute(of, name) if name else self.expr(Element(of, INDEX))
            case "conditional_type":
                return self.union([self.annotation(child) for child in children(node)][2:])
            case "infer_type":
                self.scope.declare(self.text(only_child(node))).value = UNKNOWN
                return UNKNOWN
            case "type_predicate_annotation" | "asserts_annotation" | "asserts" | "type_predicate" | "index_type_query":
                self.annotation(children(node)[-1])
                return SCALAR
            case _:
                return UNKNOWN

    def _tuple_item(self, node: Node) -> Expr:
        declared = self.annotation(node.child_by_field_name("type") or node)
        if node.type == "rest_type":
            declared = self.annotation(only_child(node))
        return self.expr(Element(declared, ITERATE)) if self.code.startswith(b"...", node.start_byte) else declared

    def type_name(self, node: Node | None, mention: int = Mention.TYPE) -> Expr:
        if node is None:
            return UNKNOWN
        if node.type in ("type_identifier", "identifier"):
            expr = self.read_name(self.text(node), point(node), mention)
            if type(self.nodes.get(expr)) is TypeVariable:
                self._type_variables_used.append((self.text(node), expr))
            return expr
        if node.type in ("nested_type_identifier", "nested_identifier", "member_expression"):
            first, *_, last = children(node)
            of = (
                self.expr(Element(self.visit(first), AWAIT))
                if first.type == "call_expression"
                else self.type_name(first)
            )
            expr = self.attribute(of, self.text(last))
            self.refer(mention, expr, point(last))
            return expr
        return self.visit(node)

    def _applied(self, node: Node, label: str | None, mention: int = Mention.TYPE) -> Expr:
        named = self.type_name(node.child_by_field_name("name"), mention)
        arguments = self.type_arguments(node, label)
        if arguments and type(builtin := self.nodes.get(named)) is Builtin:
            if builtin.name in ("ReturnType", "InstanceType"):
                return self.expr(Call(arguments[0], spread=True, constructs=builtin.name == "InstanceType"))
            if builtin.name == "Awaited":
                return self.expr(Element(arguments[0], AWAIT))
        return self.expr(InstanceOf(named, arguments))

    def type_arguments(self, node: Node, label: str | None = None) -> tuple[Expr, ...]:
        return tuple(self.annotation(child, label) for child in children(node.child_by_field_name("type_arguments")))

    def supertype(self, node: Node) -> Expr:
        if node.type == "generic_type":
            return self._applied(node, None, Mention.INHERIT)
        return self.expr(InstanceOf(self.type_name(node, Mention.INHERIT)))

    def _object_type(self, node: Node, label: str | None) -> Expr:
        first = only_child(node)
        if first is not None and (clause := only_child(first)) is not None and clause.type == "mapped_type_clause":
            return self._mapped_type(first, clause)
        draft = self.define_anonymous(Kind.INTERFACE)
        draft.traits |= Trait.STRUCTURAL if label else 0
        used = len(self._type_variables_used)
        self.read_members(draft, node, label)
        # It is generic in the variables of the declarations around it that it mentions.
        variables = dict(self._type_variables_used[used:])
        draft.type_parameters = list(variables)
        return self.expr(InstanceOf(draft.expr, tuple(variables.values())))

    def _mapped_type(self, signature: Node, clause: Node) -> Expr:
        outer = self.scope
        self.scope = Scope(outer)
        self.scope.declare(self.text(clause.child_by_field_name("name"))).value = UNKNOWN
        keys = clause.child_by_field_name("type")
        same_keys = keys is not None and keys.type == "index_type_query"
        mapped = self.annotation(only_child(keys) if same_keys else keys)
        self.annotation(clause.child_by_field_name("alias"))
        value = self.annotation(signature.child_by_field_name("type"))
        self.scope = outer
        return mapped if same_keys else self.builtin("Record", UNKNOWN, value)

    def declare_type_parameters(self, node: Node) -> list[str]:
        """Bind a declaration's type parameters in the current scope."""
        parameters = {
            self.text(parameter.child_by_field_name("name")): parameter
            for parameter in children(node.child_by_field_name("type_parameters"))
        }
        for name in parameters:
            self.scope.declare(name).value = self.expr(TypeVariable(name))
        for name, parameter in parameters.items():
            bound = self.annotation(parameter.child_by_field_name("constraint"))
            default = self.annotation(parameter.child_by_field_name("value"))
            self.scope.declare(name).value = self.expr(TypeVariable(name, bound or default))
        return list(parameters)
