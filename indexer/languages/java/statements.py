"""Java's statements and patterns: the scopes that they open, and the variables that they declare."""

from __future__ import annotations

from tree_sitter import Node

from ...facts import Mention
from ...facts.expressions import ITERATE, NOTHING, UNKNOWN, Element, Expr, InstanceOf, Provided
from ..base.lowering import ParsedCode
from ..base.trees import children, only_child, point
from .expressions import JavaExpressions
from .providers import COMPONENT, HAVING_FIELD
from .types import child_of, dimensions_of


class JavaStatements(JavaExpressions):
    def __init__(self, code: ParsedCode) -> None:
        super().__init__(code)
        self._yields: list[list[Expr]] = []  # of each switch around

    def on_block(self, node: Node) -> None:
        with self.inside():
            self.visit_all(node.named_children)

    on_for_statement = on_catch_clause = on_try_with_resources_statement = on_constructor_body = on_block

    def on_labeled_statement(self, node: Node) -> None:
        self.visit_all(children(node)[1:])

    def on_break_statement(self, node: Node) -> None:
        """Its label is no variable."""

    on_continue_statement = on_break_statement

    def on_expression_statement(self, node: Node) -> Expr:
        return (self.visit_all(node.named_children) or [UNKNOWN])[0]

    def on_return_statement(self, node: Node) -> None:
        function = self.scope.function
        value = self.visit_as(only_child(node), function.declared or self.results.get(function, 0) if function else 0)
        if function is not None and function in self.results and only_child(node):
            function.values.append(UNKNOWN if value == NOTHING else value)

    # Variables

    def _declare(self, declarator: Node, written: Expr, inferred: Expr = UNKNOWN) -> Expr:
        variable = self.scope.declare(self.text(declarator.child_by_field_name("name")))
        variable.value = self.array_of(written, dimensions_of(declarator)) or inferred
        return variable.value

    def _initialize(self, declarator: Node, written: Expr) -> Expr:
        value = self.visit_as(declarator.child_by_field_name("value"), self._declare(declarator, written))
        return self._declare(declarator, UNKNOWN if self.is_text(written, value) else written, value)

    def is_text(self, declared: Expr, value: Expr) -> bool:
        """Whether a variable may stand for its first value, which frameworks read as an address."""
        node = self.nodes.get(declared)
        return type(node) is InstanceOf and self.text_of(value) is not None and self.last_name(node.type) == "String"

    def on_local_variable_declaration(self, node: Node) -> None:
        self.read_annotations(node)
        written = self.annotation(node.child_by_field_name("type"))
        for declarator in node.children_by_field_name("declarator"):
            self._initialize(declarator, written)

    def on_resource(self, node: Node) -> None:
        if (written := node.child_by_field_name("type")) is None:
            value = self.visit(only_child(node))
        else:
            value = self._initialize(node, self.annotation(written))
        self.refer_implicitly(value, "close", point(node))

    def on_enhanced_for_statement(self, node: Node) -> None:
        items = self.visit(listed := node.child_by_field_name("value"))
        self.refer_implicitly(items, "iterator", point(listed or node))
        with self.inside():
            self.read_annotations(node)
            self._declare(node, self.annotation(node.child_by_field_name("type")), self.expr(Element(items, ITERATE)))
            self.visit(node.child_by_field_name("body"))

    def on_catch_formal_parameter(self, node: Node) -> None:
        self._declare(node, self.union(map(self.annotation, children(child_of(node, "catch_type")))))

    # Patterns

    def on_instanceof_expression(self, node: Node) -> Expr:
        self.visit(node.child_by_field_name("left"))
        tested = self.annotation(node.child_by_field_name("right"))
        if node.child_by_field_name("name"):
            self._declare(node, tested)
        self.visit(node.child_by_field_name("pattern"))
        return self.primitive("boolean")

    def on_type_pattern(self, node: Node, inferred: Expr = UNKNOWN) -> None:
        if len(parts := children(node)) > 1:
            self.scope.declare(self.text(parts[-1])).value = self.annotation(parts[-2]) or inferred

    def on_record_pattern(self, node: Node) -> None:
        record = self.annotation(only_child(node))
        for at, part in enumerate(children(child_of(node, "record_pattern_body"))):
            if part.type == "record_pattern":
                self.on_record_pattern(part)
            else:
                self.on_type_pattern(part, self.expr(Provided(COMPONENT, str(at), record)))

    def on_switch_expression(self, node: Node) -> Expr:
        subject = self.visit(node.child_by_field_name("condition"))
        self._yields.append([])
        with self.inside():
            for case in children(node.child_by_field_name("body")):
                for part in children(case):
                    if part.type == "switch_label":
                        self._label(part, subject)
                    elif (value := self.visit(part)) and case.type == "switch_rule":
                        self._yields[-1].append(value)
        return self.union(self._yields.pop() or [UNKNOWN])

    def _label(self, label: Node, subject: Expr) -> None:
        """The constants of an enum stand there without its name."""
        for entry in children(label):
            if entry.type != "identifier" or self.local(name := self.text(entry)) is not None:
                self.visit(entry)
            else:
                constant = self.attribute(self.expr(Provided(HAVING_FIELD, name, subject)), name)
                self.refer(Mention.READ, self.first([constant, self.field_named(name)[0]]), point(entry))

    def on_yield_statement(self, node: Node) -> None:
        value = self.visit(only_child(node))
        if self._yields:
            self._yields[-1].append(value)
