"""Go's types, lowered to the values that they describe. A pointer is taken for what it points at."""

from __future__ import annotations

import re

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Mention, Parameter, ParameterKind, Result, Trait, Visibility
from ...facts.builder import Draft
from ...facts.expressions import SCALAR, UNKNOWN, Expr, InstanceOf, Tuple, TypeVariable
from ...facts.scopes import Scope
from ..base.lowering import Lowering
from ..base.trees import children, only_child, point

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


class GoTypes(Lowering):
    def annotation(self, node: Node | None, mention: int = Mention.TYPE) -> Expr:
        if node is None:
            return UNKNOWN
        match node.type:
            case "type_identifier" | "identifier":
                name = self.text(node)
                if name == "any" or _SCALARS.fullmatch(name):
                    return UNKNOWN if name == "any" else SCALAR
                return self.expr(InstanceOf(self.type_name(node, mention)))
            case "qualified_type" | "selector_expression":
                return self.expr(InstanceOf(self.type_name(node, mention)))
            case "generic_type":
                arguments = children(node.child_by_field_name("type_arguments"))
                named = self.type_name(node.child_by_field_name("type"), mention)
                return self.expr(InstanceOf(named, tuple(self.annotation(each) for each in arguments)))
            case "pointer_type" | "parenthesized_type" | "negated_type" | "unary_expression":
                return self.annotation(only_child(node), mention)
            case "type_elem" | "type_constraint":
                return self.union([self.annotation(child, mention) for child in children(node)])
            case "map_type":
                return self.builtin("mapping", *[self.annotation(child) for child in children(node)])
            case "function_type":
                draft = self.define_anonymous(Kind.FUNCTION)
                self.read_signature(draft, node, self.function_scope(draft, self.scope))
                return draft.expr
            case "struct_type" | "interface_type" if node.end_byte - node.start_byte > len("interface{}"):
                draft = self.define_anonymous(Kind.CLASS if node.type == "struct_type" else Kind.INTERFACE)
                self.read_members(draft, node)
                return self.expr(InstanceOf(draft.expr))
            case kind if kind in _CONTAINERS:
                self.visit(node.child_by_field_name("length"))
                return self.builtin(_CONTAINERS[kind], self.annotation(children(node)[-1]))
            case _:
                return UNKNOWN

    def type_name(self, node: Node | None, mention: int) -> Expr:
        if node is None:
            return UNKNOWN
        if node.type not in ("qualified_type", "selector_expression"):
            return self.read_name(self.text(node), point(node), mention)
        package, name = children(node)[0], children(node)[-1]
        expr = self.attribute(self.read_name(self.text(package), point(package), Mention.READ), self.text(name))
        self.refer(mention, expr, point(name))
        return expr

    def read_members(self, owner: Draft, node: Node) -> None:
        owner.traits |= Trait.STRUCTURAL if node.type == "interface_type" else 0
        for member in children(only_child(node) if node.type == "struct_type" else node):
            if member.type == "method_elem":
                self._method_requirement(owner, member)
            elif member.type == "field_declaration":
                self._fields(owner, member)
            else:
                owner.bases.append(self.annotation(member, Mention.INHERIT))

    def define_member(self, owner: Draft, name: Node, kind: str, whole: Node) -> Draft:
        draft = self.define_at(name, kind, whole, None if owner.traits & Trait.ANONYMOUS else owner.qualified_name)
        draft.owner, draft.signature = owner.qualified_name, self.first_line(whole.start_byte, whole.end_byte)
        draft.visibility = visibility_of(draft.name)
        self.members(owner.qualified_name)[draft.name] = draft.expr
        return draft

    def _method_requirement(self, owner: Draft, node: Node) -> None:
        source = self.source
        draft = self.source = self.define_member(owner, node.named_children[0], Kind.METHOD, node)
        self.read_signature(draft, node, self.function_scope(draft, self.scope))
        self.source = source

    def _fields(self, owner: Draft, node: Node) -> None:
        written, source = node.child_by_field_name("type"), self.source
        names = node.children_by_field_name("name")
        if not names and written is not None:
            owner.bases.append(embedded := self.annotation(written, Mention.INHERIT))
            name = self.text(written).partition("[")[0].rpartition(".")[2]
            self.members(owner.qualified_name)[name] = embedded
        for name in names:
            if owner.traits & Trait.ANONYMOUS:  # the rows of a table test, for one
                self.members(owner.qualified_name)[self.text(name)] = self.annotation(written)
            elif name.is_named:
                self.source = self.define_member(owner, name, Kind.FIELD, node)
                self.source.declared = self.annotation(written)
        self.source = source

    def declare_type_parameters(self, node: Node) -> list[str]:
        names = []
        for declaration in children(node.child_by_field_name("type_parameters")):
            group = [self.text(name) for name in declaration.children_by_field_name("name") if name.is_named]
            for name in group:
                self.scope.declare(name).value = self.expr(TypeVariable(name))
            bound = self.annotation(declaration.child_by_field_name("type"))
            for name in group:
                self.scope.declare(name).value = self.expr(TypeVariable(name, bound))
            names += group
        return names

    def read_signature(self, draft: Draft, node: Node, scope: Scope) -> None:
        """Read parameters and results, and declare the named ones in `scope`."""
        outer, self.scope = self.scope, scope
        draft.type_parameters += self.declare_type_parameters(node)
        parameters = self._declarations(node.child_by_field_name("parameters"))
        result = node.child_by_field_name("result")
        if result is not None and result.type != "parameter_list":
            results = [("", self.annotation(result), self.text(result))]
        else:
            results = self._declarations(result)
        for name, declared, written in parameters:
            is_rest = written.startswith("...")
            kind = ParameterKind.REST if is_rest else ParameterKind.POSITIONAL_ONLY
            draft.parameters.append(Parameter(name, kind, is_rest, declared, erased=_erased(written)))
        for name, declared, written in [*parameters, *results]:
            variable = scope.declare(name)
            variable.value = variable.declared = (
                self.builtin("slice", declared) if written.startswith("...") else declared
            )
        types = tuple(declared for _, declared, _ in results)
        draft.declared = self.expr(Tuple(types)) if len(types) > 1 else next(iter(types), UNKNOWN)
        draft.results = tuple(Result(declared, _erased(written)) for _, declared, written in results)
        draft.is_erased = True
        self.scope = outer

    def _declarations(self, listed: Node | None) -> list[tuple[str, Expr, str]]:
        """The name, type and written type of each parameter."""
        found = []
        for declaration in children(listed):
            written = declaration.child_by_field_name("type")
            declared = self.annotation(written)
            prefix = "..." if declaration.type == "variadic_parameter_declaration" else ""
            names = [self.text(name) for name in declaration.children_by_field_name("name") if name.is_named]
            found += [(name, declared, prefix + self.text(written)) for name in names or ["_"]]
        return found
