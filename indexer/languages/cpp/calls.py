"""Calls, constructions and initializers, and the functions that they store for later calls."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec.structs import replace
from tree_sitter import Node

from ...facts import FileFacts, Mention
from ...facts.expressions import INDEX, UNKNOWN, Argument, Attribute, Call, Element, Expr, First, InstanceOf, Provided
from ...facts.scopes import Variable
from ..base.lowering import ParsedCode
from ..base.trees import children, only_child, point
from .declarators import TEMPLATES, bare, last_name, qualified_parts
from .expressions import CppExpressions
from .stores import STORED, stores_at, stores_in

_NAMES = ("identifier", "type_identifier", "field_identifier", "qualified_identifier", *TEMPLATES)
_CASTS = ("static_cast", "dynamic_cast", "reinterpret_cast", "const_cast")
_MAKERS = ("make_unique", "make_shared")
_AROUND_A_FUNCTION = ("pointer_expression", "parenthesized_expression", "cast_expression")


class CppCalls(CppExpressions):
    def __init__(self, code: ParsedCode) -> None:
        super().__init__(code)
        self._held: dict[Variable, list[Expr]] = {}  # the names that a local was given, which may be functions
        self._stores: dict[tuple[str, str], None] = {}

    def finish(self) -> FileFacts:
        self.facts.offers += tuple(self._stores)
        return super().finish()

    def on_call_expression(self, node: Node) -> Expr:
        function, nodes = node.named_children[0], children(node.child_by_field_name("arguments"))
        while function.type in ("parenthesized_expression", "pointer_expression") and (inner := only_child(function)):
            function = inner
        if function.type == "primitive_type":
            self.visit_all(nodes)
            return self.annotation(function)
        if function.type == "field_expression":
            callee, last, receiver = self.member(function)
            arguments = self.visit_all(nodes)
            self._call_stored(callee, last, arguments)
            callee = self.read_only(callee) if self.is_constant(function) else callee
            return self.call(callee, last, arguments, nodes, receiver=receiver)
        if function.type not in _NAMES:
            return self.call(self.visit(function), function, self.visit_all(nodes), nodes, aliased=True)
        last, name = qualified_parts(function)[-1], self.text(last_name(function))
        if name in _CASTS:
            self.visit_all(nodes)
            return next(iter(self.template_arguments(last)), UNKNOWN)
        callee = self.meaning(function)
        if name in _MAKERS and (made := only_child(last.child_by_field_name("arguments"))):
            value = self.construct_from(made.child_by_field_name("type") or made, node.child_by_field_name("arguments"))
            return self.expr(Call(callee, type_arguments=(value,)))
        arguments = self.visit_all(nodes)
        if self.is_local(bare(function)):
            return self.call(self._pointed_at(name, callee), last, arguments, nodes, aliased=True)
        if name.isupper() or "_of" in name or "_entry" in name:
            self._note_field(nodes, arguments)
        if not name.isupper():
            self._call_stored(callee, last, arguments)
            callee = self.read_only(callee) if self.context.is_const else callee
            if arguments and not self.is_c and last == function:
                callee = self.first([callee, self.beside(name, arguments)])
        return self.call(callee, last, arguments, nodes)

    def _note_field(self, nodes: Sequence[Node], values: Sequence[Expr]) -> None:
        """A macro may take a type and one of its fields, as `container_of(pointer, struct task, link)` does."""
        if [each.type for each in nodes[-2:]] == ["identifier"] * 2 and not self.is_local(nodes[-2]):
            field = self.attribute(self.expr(InstanceOf(values[-2])), self.text(nodes[-1]))
            self.refer(Mention.KEY, field, point(nodes[-1]))

    def _pointed_at(self, name: str, declared: Expr) -> Expr:
        """A local that is called runs what it was given. A parameter runs what callers pass."""
        variable, function = self.scope.find(name), self.scope.function
        assert variable is not None
        for at, parameter in enumerate(function.parameters if function and variable.function is function else ()):
            if function and parameter.name == name:
                function.parameters[at] = replace(parameter, follows_arguments=True)
                return self.union([declared, self.expr(Argument(function.qualified_name, name))])
        return self.fallback(self.union(self._held.get(variable, ())), declared)

    def _call_stored(self, callee: Expr, name: Node, arguments: Sequence[Expr]) -> None:
        stored = self.expr(Provided(STORED, self.text(bare(name)), callee))
        self.refer(Mention.CALL, stored, point(name), self.expr(Call(stored, tuple(arguments))), aliased=True)

    def may_name_function(self, node: Node | None) -> bool:
        while node is not None and node.type in _AROUND_A_FUNCTION:
            node = node.named_children[-1]
        if node is not None and node.type == "conditional_expression":
            return any(map(self.may_name_function, children(node)[1:]))
        is_name = node is not None and node.type in ("identifier", "qualified_identifier")
        return node is not None and is_name and not self.is_local(node) and not self.text(node).isupper()

    def hold(self, local: str, value: Node) -> None:
        if self.may_name_function(value) and (variable := self.scope.find(local)) is not None:
            self._held.setdefault(variable, []).append(self.unqualified(self.text(value)))

    def on_assignment_expression(self, node: Node) -> Expr:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        target, value = self.visit(left), self.visit(right)
        self.operate(left, self.text(operator := node.child_by_field_name("operator") or node), operator, target, value)
        if left is not None and self.may_name_function(right):
            if (variable := self.scope.find(self.text(left))) is not None:
                self._held.setdefault(variable, []).append(value)
            else:
                self._store(target, value)
        return target

    def _store(self, target: Expr, value: Expr) -> None:
        node = self.nodes.get(target)
        node = self.nodes.get(node.options[0]) if type(node) is First else node
        if type(node) is Attribute or type(node) is Provided:
            self._stores[stores_in(node.name), f"{target} {value}"] = None

    def call(
        self,
        callee: Expr,
        name: Node,
        arguments: Sequence[Expr],
        nodes: Sequence[Node],
        receiver: str = "",
        aliased: bool = False,
    ) -> Expr:
        spread = _ends_in_pack(nodes)
        counted = tuple(arguments[: len(arguments) - spread])
        expr = self.expr(Call(callee, counted, (), spread, False, self.template_arguments(name)))
        if callee != UNKNOWN:
            self.refer(Mention.CALL, callee, point(name), expr, receiver, aliased)
        return expr

    def construct(self, written: Node | None, arguments: Sequence[Expr], spread: bool = False) -> Expr:
        if written is None or written.type not in _NAMES or self.is_local(written):
            return self.annotation(written)
        named, last = self.meaning(written), qualified_parts(written)[-1]
        self.refer(Mention.CALL, named, point(last), self.expr(Call(named, tuple(arguments), (), spread)))
        return self.expr(InstanceOf(named, self.template_arguments(last)))

    def construct_from(self, written: Node | None, listed: Node | None) -> Expr:
        nodes = children(listed)
        spread = _ends_in_pack(nodes)
        return self.construct(written, self.visit_all(nodes)[: len(nodes) - spread], spread)

    def on_macro_type_specifier(self, node: Node) -> None:
        name, *arguments = children(node)
        self.call(self.meaning(name), name, self.visit_all(arguments), arguments)

    def on_new_expression(self, node: Node) -> Expr:
        self.visit_all(filter(None, map(node.child_by_field_name, ("placement", "declarator"))))
        return self.construct_from(node.child_by_field_name("type"), node.child_by_field_name("arguments"))

    def on_compound_literal_expression(self, node: Node) -> Expr:
        written, values = node.child_by_field_name("type"), node.child_by_field_name("value")
        if written is not None and written.type in _NAMES and not is_designated(values):
            return self.construct_from(written, values)
        self.initialize(value := self.annotation(written), values)
        return value

    def initialize(self, target: Expr, node: Node | None) -> Expr:
        """Reads the value that something is given. Its type tells which fields `.name = value` means."""
        if node is None or node.type != "initializer_list":
            return self.visit(node)
        for position, item in enumerate(children(node)):
            is_pair = item.type == "initializer_pair"
            part = target if is_pair else self.expr(Element(target, INDEX))
            for designator in item.children_by_field_name("designator"):
                if designator.type == "field_designator" and (name := only_child(designator)):
                    self.refer(Mention.KEY, part := self.attribute(part, self.text(name)), point(name))
                else:
                    self.visit(designator)
                    part = self.expr(Element(part, INDEX))
            value = self.initialize(part, written := item.child_by_field_name("value") if is_pair else item)
            if target != UNKNOWN and self.may_name_function(written):
                if is_pair:
                    self._store(part, value)
                else:
                    self._stores[stores_at(position), f"{target} {value}"] = None
        return UNKNOWN

    def on_return_statement(self, node: Node) -> None:
        if (function := self.scope.function) is not None:
            function.values.append(self.initialize(function.declared, only_child(node)))


def _ends_in_pack(arguments: Sequence[Node]) -> bool:
    return bool(arguments) and arguments[-1].type == "parameter_pack_expansion"


def is_designated(values: Node | None) -> bool:
    return any(each.type == "initializer_pair" for each in children(values))
