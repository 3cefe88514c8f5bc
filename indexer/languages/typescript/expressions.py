"""The expressions of TypeScript and JavaScript."""

from __future__ import annotations

from tree_sitter import Node

from ...facts import WHOLE_MODULE, Mention, Point
from ...facts.builder import LONGEST_TEXT
from ...facts.expressions import (
    AWAIT,
    HOLE,
    INDEX,
    ITERATE,
    NOTHING,
    SCALAR,
    UNKNOWN,
    Attribute,
    Builtin,
    Call,
    ClassOf,
    Element,
    Expected,
    Expr,
    Import,
    InstanceOf,
    ParameterOf,
    Super,
    Tuple,
)
from ...facts.scopes import Outcome
from ..base.lowering import Callee
from ..base.trees import children, only_child, point
from .types import TypeScriptTypes

FUNCTIONS = frozenset({"arrow_function", "function_expression", "generator_function"})
_WRAPPERS = frozenset({"parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression"})
_TYPED_BY_CONTEXT = FUNCTIONS | _WRAPPERS | {"object", "array", "ternary_expression"}


def unwrapped(node: Node | None) -> Node | None:
    while node is not None and node.type in _WRAPPERS:
        node = only_child(node)
    return node


class TypeScriptExpressions(TypeScriptTypes):
    _items: list[Expr]  # of the array literal that was read last

    def function_value(self, node: Node, expected: Expr, this: Expr = UNKNOWN) -> Expr:
        raise NotImplementedError

    def object_value(self, node: Node, expected: Expr, label: str | None) -> Expr:
        raise NotImplementedError

    def typed(self, node: Node | None, expected: Expr, label: str | None = None) -> Expr:
        """Read an expression where a value of a known type is expected, which types its callbacks and objects."""
        if node is None or node.type not in _TYPED_BY_CONTEXT:
            return self.visit(node)
        if node.type in FUNCTIONS:
            return self.function_value(node, expected)
        if node.type == "object":
            return self.object_value(node, expected, label)
        parts = children(node)
        if node.type == "array":
            element = self.expr(Element(expected, ITERATE)) if expected else UNKNOWN
            self._items = [self.typed(part, element) for part in parts]
            return self.builtin("Array", self.union(self._items))
        if node.type == "ternary_expression":
            self.visit(parts[0])
            return self.union([self.typed(part, expected, label) for part in parts[1:]])
        asserted = self.annotation(parts[1]) if len(parts) > 1 else UNKNOWN
        value = self.typed(only_child(node), asserted or expected, label)
        return self.fallback(asserted, value) if node.type == "as_expression" else value

    def on_object(self, node: Node) -> Expr:
        return self.typed(node, UNKNOWN)

    on_array = on_ternary_expression = on_parenthesized_expression = on_non_null_expression = on_object
    on_as_expression = on_satisfies_expression = on_object
    on_arrow_function = on_function_expression = on_generator_function = on_object

    def on_type_assertion(self, node: Node) -> Expr:
        types, value = children(node)[0], children(node)[-1]
        return self.fallback(self.annotation(only_child(types)), self.visit(value))

    def on_instantiation_expression(self, node: Node) -> Expr:
        self.type_arguments(node)
        return self.visit(only_child(node))

    def on_type_annotation(self, node: Node) -> Expr:
        return self.annotation(node)

    def on_identifier(self, node: Node) -> Expr:
        return self.read_name(self.text(node), point(node), Mention.READ)

    on_shorthand_property_identifier = on_identifier

    def on_this(self, node: Node) -> Expr:
        return self.scope.this

    def on_super(self, node: Node) -> Expr:
        if self.scope.type is None:
            return UNKNOWN
        expr = self.expr(Super(self.scope.type.expr))
        return self.expr(ClassOf(expr)) if type(self.nodes.get(self.scope.this)) is ClassOf else expr

    def on_number(self, node: Node) -> Expr:
        return SCALAR

    on_true = on_false = on_number

    def on_null(self, node: Node) -> Expr:
        return NOTHING

    on_undefined = on_comment = on_null

    def on_regex(self, node: Node) -> Expr:
        return self.builtin("RegExp")

    def on_string(self, node: Node) -> Expr:
        return self.spelled(self.text(node)[1:-1] if node.end_byte - node.start_byte < 400 else "", node)

    def on_template_string(self, node: Node) -> Expr:
        parts = [
            self.text_of(self.visit(only_child(part))) or HOLE
            if part.type == "template_substitution"
            else self.text(part)
            for part in node.named_children
        ]
        return self.string("".join(parts))

    def on_member_expression(self, node: Node) -> Expr:
        of, name, at, receiver = self._split_member(node)
        if name in ("prototype", "constructor"):
            return self.expr(InstanceOf(of) if name == "prototype" else ClassOf(of))
        expr = self.expr(Attribute(of, name))
        is_import = self.code.startswith(b"require(", node.start_byte) and type(self.nodes.get(of)) is Import
        self.refer(Mention.IMPORT if is_import else Mention.READ, expr, at, UNKNOWN, receiver)
        return expr

    def _split_member(self, node: Node) -> tuple[Expr, str, Point, str]:
        parts = node.named_children
        first, last = parts[0], parts[-1]
        written = first if first.type == "identifier" else first.child_by_field_name("property")
        return self.visit(first), self.text(last), point(last), self.text(written)

    def on_subscript_expression(self, node: Node, is_called: bool = False) -> Expr:
        of, index = self.visit(node.child_by_field_name("object")), node.child_by_field_name("index")
        name = self.text_of(self.visit(index))
        if index is not None and name and HOLE not in name:
            expr = self.attribute(of, name)
            self.refer(Mention.STRING, expr, point(index))
            return expr
        if index is not None and (of == self.scope.this or name or (is_called and index.type != "number")):
            self.refer(Mention.DYNAMIC, self.attribute(of, name or HOLE), point(index), aliased=is_called)
        written = self.text(index) if index is not None and index.type == "number" else ""
        return self.expr(Element(of, INDEX, int(written) if written.isdecimal() and len(written) < 3 else -1))

    def callee(self, node: Node) -> Callee:
        while node.type == "non_null_expression":
            node = node.named_children[0]
        if node.type == "identifier":
            return self.named_callee(node)
        if node.type == "member_expression":
            of, name, at, receiver = self._split_member(node)
            return self.expr(ClassOf(of) if name == "constructor" else Attribute(of, name)), name, at, receiver, False
        if node.type == "subscript_expression":
            return self.on_subscript_expression(node, True), "", point(node), "", True
        if node.type == "super":
            return self.attribute(self.on_super(node), "constructor"), "super", point(node), "", True
        # `test.each(rows)("title", ...)` goes by the name `each`.
        inner = node.child_by_field_name("function") if node.type == "call_expression" else None
        return self.visit(node), self.text(inner and inner.child_by_field_name("property")), point(node), "", True

    def on_call_expression(self, node: Node, mention: int = Mention.CALL) -> Expr:
        function, listed = node.named_children[0], node.child_by_field_name("arguments")
        nodes = [listed] if listed is not None and listed.type != "arguments" else children(listed)
        if function.type == "await_expression":
            # The grammar reads `await f<T>(x)` as a call of `await f`.
            return self.expr(Element(self._call(node, only_child(function) or function, nodes, mention), AWAIT))
        if nodes and nodes[0].type == "string" and self.text(function) in ("import", "require"):
            module = self.text(nodes[0])[1:-1]
            self.refer(Mention.IMPORT, whole := self.expr(Import(module)), point(nodes[0]))
            return (
                self.builtin("Promise", whole) if function.type == "import" else self.expr(Import(module, WHOLE_MODULE))
            )
        return self._call(node, function, nodes, mention)

    on_new_expression = on_call_expression

    def _call(self, node: Node, function: Node, nodes: list[Node], mention: int) -> Expr:
        callee, name, at, receiver, aliased = self.callee(function)
        source = self.source
        if name in self.hooks.blocks and (
            len(nodes) > 1 or (nodes and not receiver and function.type == "member_expression")
        ):
            title = " ".join(self.text(nodes[0]).strip("'\"`").split())[:LONGEST_TEXT]
            is_written = nodes[0].type in ("string", "template_string")
            has_callback = any(each.type in FUNCTIONS for each in nodes)
            self.open_block(name, callee, title if is_written else f"${{{title}}}", has_callback, node)
        arguments: list[Expr] = []
        spread = False
        for position, argument in enumerate(nodes):
            spread = spread or argument.type == "spread_element"
            if argument.type in _TYPED_BY_CONTEXT:
                value = self.typed(argument, self.expr(Expected(callee, position, len(nodes))))
            else:
                value = self.visit(argument)
            if not spread:
                arguments.append(value)
        call = Call(callee, tuple(arguments), (), spread, node.type == "new_expression", self.type_arguments(node))
        expr = result = self.expr(call)
        if name in self.hooks.on_call:
            result = self.after_call(expr, call, name, at, nodes)
        self.source = source
        if callee != UNKNOWN:
            self.refer(mention, callee, at, expr, receiver, aliased)
        if name in ("call", "apply", "bind") and not aliased and type(member := self.nodes.get(callee)) is Attribute:
            return self._through_function_method(member, function, result)
        if name == "all" and receiver == "Promise" and len(nodes) == 1 and nodes[0].type == "array":
            return self.builtin(
                "Promise", self.expr(Tuple(tuple(self.expr(Element(each, AWAIT)) for each in self._items)))
            )
        if name == "push" and arguments and function.type == "member_expression":
            self._push(function.named_children[0], arguments[0])
        return result

    def _through_function_method(self, method: Attribute, written: Node, result: Expr) -> Expr:
        """`f.call(...)` calls `f`, and `f.bind(...)` stands for it."""
        if method.name == "bind":
            return self.fallback(result, method.of)
        function = written.named_children[0]
        call = self.expr(Call(method.of, spread=True))
        self.refer(Mention.IMPLICIT, method.of, point(function.child_by_field_name("property") or function), call)
        return self.fallback(result, call)

    def _push(self, array: Node, item: Expr) -> None:
        variable = self.scope.find(self.text(array)) if array.type == "identifier" else None
        if variable is not None and not variable.declared and variable.value == self.builtin("Array", NOTHING):
            variable.value = self.builtin("Array", item)

    def on_await_expression(self, node: Node) -> Expr:
        return self.expr(Element(self.visit(only_child(node)), AWAIT))

    def on_spread_element(self, node: Node) -> Expr:
        return self.expr(Element(self.visit(only_child(node)), ITERATE))

    def on_sequence_expression(self, node: Node) -> Expr:
        return self.visit_all(node.named_children)[-1]

    def on_yield_expression(self, node: Node) -> None:
        value = self.visit(only_child(node))
        if self.code.startswith(b"yield*", node.start_byte):
            value = self.expr(Element(value, ITERATE))
        if self.scope.function is not None:
            self.scope.function.yields.append(value)

    def on_unary_expression(self, node: Node) -> Expr:
        self.visit(only_child(node))
        return SCALAR

    def on_binary_expression(self, node: Node) -> Expr:
        left, right = self.visit(node.child_by_field_name("left")), self.visit(node.child_by_field_name("right"))
        operator = self.text(node.child_by_field_name("operator"))
        if operator in ("||", "??"):
            return self.union([left, right])
        if operator == "+" and (self.text_of(left) is not None or self.text_of(right) is not None):
            return self.string((self.text_of(left) or HOLE) + (self.text_of(right) or HOLE))
        return right if operator == "&&" else SCALAR

    def narrowing(self, condition: Node | None) -> tuple[Outcome, Outcome]:
        """What `instanceof` shows about variables where the condition is true, and where it is false."""
        condition = unwrapped(condition)
        if condition is None or self.code.find(b"instanceof", condition.start_byte, condition.end_byte) < 0:
            return {}, {}
        left, right = condition.child_by_field_name("left"), condition.child_by_field_name("right")
        match self.text(condition.child_by_field_name("operator")):
            case "!":
                if_false, if_true = self.narrowing(only_child(condition))
                return if_true, if_false
            case "&&":
                return self.narrowing(left)[0] | self.narrowing(right)[0], {}
            case "||":
                return {}, self.narrowing(left)[1] | self.narrowing(right)[1]
            case "instanceof":
                variable, named = self.scope.find(self.text(left)), self.scope.find(self.text(right))
                if variable is not None and not variable.is_name:
                    shown = named.value if named else self.expr(Builtin(self.text(right)))
                    return {variable: self.expr(InstanceOf(shown))}, {}
        return {}, {}

    def on_jsx_opening_element(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        # A tag in lower case is an element of the platform, whatever is in scope.
        if name is not None and (name.type == "member_expression" or not self.text(name)[:1].islower()):
            callee, _, at, receiver, aliased = self.callee(name)
            self.refer(Mention.CALL, callee, at, self.expr(Call(callee, spread=True)), receiver, aliased)
            properties = self.expr(ParameterOf(callee, 0))
            for key in filter(None, map(only_child, node.children_by_field_name("attribute"))):
                if key.type == "property_identifier":
                    self.refer(Mention.KEY, self.attribute(properties, self.text(key)), point(key))
        self.visit_all(node.children_by_field_name("attribute"))

    on_jsx_self_closing_element = on_jsx_opening_element

    def on_jsx_closing_element(self, node: Node) -> None:
        pass
