"""Python's expressions."""

from __future__ import annotations

import re

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Mention, Point
from ...facts.builder import WIDEST_UNION
from ...facts.expressions import (
    AWAIT,
    HOLE,
    INDEX,
    ITERATE,
    NOTHING,
    SCALAR,
    UNKNOWN,
    Attribute,
    Call,
    ClassOf,
    Element,
    Expr,
    Free,
    Import,
    InstanceOf,
    Super,
    Tuple,
    TypeVariable,
)
from ...facts.scopes import Outcome, Scope
from ..base.lowering import Callee
from ..base.trees import children, only_child, point
from .annotations import PythonAnnotations

_BINARY = {
    "+": "add",
    "-": "sub",
    "*": "mul",
    "/": "truediv",
    "//": "floordiv",
    "%": "mod",
    "**": "pow",
    "@": "matmul",
    "&": "and",
    "|": "or",
    "^": "xor",
    "<<": "lshift",
    ">>": "rshift",
}
_COMPARISONS = {"==": "__eq__", "!=": "__eq__", "<": "__lt__", "<=": "__le__", ">": "__gt__", ">=": "__ge__"}
_UNARY = {"-": "__neg__", "+": "__pos__", "~": "__invert__"}
_CALLED_BY_BUILTIN = {
    **{name: f"__{name}__" for name in ("len", "str", "repr", "hash", "bool", "int", "iter", "next", "reversed")},
    **dict.fromkeys(("list", "tuple", "set", "sorted", "enumerate"), "__iter__"),
}
_SPECIAL_CALLS = frozenset(
    {"super", "type", "getattr", "setattr", "cast", "TypeVar", "import_module", *_CALLED_BY_BUILTIN}
)
_DOTTED = re.compile(r"[A-Za-z_]\w*(?:[.:][A-Za-z_]\w*)+")


class PythonExpressions(PythonAnnotations):
    def assign_to(self, target: Node | None, value: Expr) -> None:
        raise NotImplementedError

    def on_identifier(self, node: Node) -> Expr:
        return self.read_name(self.text(node), point(node), Mention.READ)

    def on_integer(self, node: Node) -> Expr:
        return SCALAR

    on_float = on_true = on_false = on_integer

    def on_none(self, node: Node) -> Expr:
        return NOTHING

    def on_comment(self, node: Node) -> None:
        pass

    def on_string(self, node: Node) -> Expr:
        text = ""
        for part in node.named_children[1:-1]:
            if part.type == "interpolation":
                self.visit_all(part.named_children)
                text += HOLE
            elif part.end_byte - part.start_byte < 400:
                text += self.text(part)
        is_dotted = "." in text and _DOTTED.fullmatch(text)
        if is_dotted and node.parent and node.parent.type != "concatenated_string":  # else it is a part of a message
            for hook in self.hooks.on_dotted_string:
                hook(self, text, point(node))
        return self.spelled(text, node)

    def on_concatenated_string(self, node: Node) -> Expr:
        return self.string("".join([self.text_of(part) or "" for part in self.visit_all(node.named_children)]))

    def on_parenthesized_expression(self, node: Node) -> Expr:
        return self.visit(only_child(node))

    def on_attribute(self, node: Node) -> Expr:
        of, name, at, receiver = self._split_attribute(node)
        if name == "__class__":
            return self.expr(ClassOf(of))
        expr = self.expr(Attribute(of, name))
        self.refer(Mention.READ, expr, at, UNKNOWN, receiver)
        hook = self.hooks.on_attribute.get(name)
        return hook(self, of, expr) if hook else expr

    def _split_attribute(self, node: Node) -> tuple[Expr, str, Point, str]:
        parts = node.named_children
        first, last = parts[0], parts[-1]
        written = first if first.type == "identifier" else first.child_by_field_name("attribute")
        return self.visit(first), self.text(last), point(last), self.text(written)

    def callee(self, node: Node) -> Callee:
        if node.type == "identifier":
            return self.named_callee(node)
        if node.type == "attribute":
            of, name, at, receiver = self._split_attribute(node)
            return self.expr(ClassOf(of) if name == "__class__" else Attribute(of, name)), name, at, receiver, False
        return self.visit(node), "", point(node), "", True

    def on_call(self, node: Node, mention: int = Mention.CALL) -> Expr:
        function, listed = node.named_children[0], node.child_by_field_name("arguments")
        callee, name, at, receiver, aliased = self.callee(function)
        nodes = [listed] if listed is not None and listed.type != "argument_list" else children(listed)
        if name in _SPECIAL_CALLS and (special := self._special_call(name, callee, nodes, at)) is not None:
            return special
        source = self.source
        if name in self.hooks.blocks and len(nodes) > 1 and nodes[0].type == "string":
            self.open_block(name, callee, self.text_of(self.visit(nodes[0])), True, node)
        call = self._with_arguments(callee, nodes)
        expr = result = self.expr(call)
        if name in self.hooks.on_call:
            result = self.after_call(expr, call, name, at, nodes)
        self.source = source
        if callee != UNKNOWN:
            self.refer(mention, callee, at, expr, receiver, aliased)
        if name in ("append", "add") and call.arguments and function.type == "attribute":
            self.store_into(function.named_children[0], self.builtin("list", call.arguments[0]))
        return result

    def _with_arguments(self, callee: Expr, nodes: list[Node]) -> Call:
        arguments: list[Expr] = []
        keywords: list[tuple[str, Expr]] = []
        spread = False
        for node in nodes:
            kind = node.type
            if kind == "keyword_argument":
                parts = node.named_children
                keywords.append((self.text(parts[0]), self.visit(parts[-1])))
            elif kind in ("list_splat", "dictionary_splat") or spread:
                self.visit(node)
                spread = True
            else:
                arguments.append(self.visit(node))
        return Call(callee, tuple(arguments), tuple(keywords), spread)

    def _special_call(self, name: str, callee: Expr, nodes: list[Node], at: Point) -> Expr | None:
        """Calls that are really syntax. None for an ordinary call."""
        if name == "import_module" and len(nodes) == 1 and nodes[0].type == "string":
            if not _DOTTED.fullmatch(f"{(module := self.text(nodes[0])[1:-1])}.x"):
                return None
            self.refer(Mention.IMPORT, imported := self.expr(Import(module)), at)
            return imported
        if name == "cast" and len(nodes) == 2 and self.dotted(callee).startswith(("typing", "cast")):
            return self.fallback(self.annotation(nodes[0]), self.visit(nodes[1]))
        if name == "TypeVar" and nodes:
            bounds = [node.named_children[-1] if node.type == "keyword_argument" else node for node in nodes[1:]]
            bound = self.union([self.annotation(node) for node in bounds if node.type not in ("true", "false")])
            return self.expr(TypeVariable(self.text(nodes[0]).strip("\"'"), UNKNOWN if bound == NOTHING else bound))
        if type(self.nodes.get(callee)) is not Free:
            return None
        if name == "super":
            named = self.visit_all(nodes)
            own = self.scope.type.expr if self.scope.type else UNKNOWN
            return self.expr(Super(named[0] if named else own))
        if name == "type":
            return self.expr(ClassOf(self.visit(nodes[0]))) if len(nodes) == 1 else None
        call = self._with_arguments(callee, nodes)
        self.refer(Mention.CALL, callee, at, expr := self.expr(call))
        if name in _CALLED_BY_BUILTIN:
            if call.arguments:
                self.refer_implicitly(call.arguments[0], _CALLED_BY_BUILTIN[name], at)
            return expr
        if len(call.arguments) < 2:
            return UNKNOWN
        spelled = self.text_of(call.arguments[1]) or HOLE
        attribute = self.attribute(call.arguments[0], spelled)
        if HOLE not in spelled:
            self.refer(Mention.STRING, attribute, point(nodes[1]), aliased=len(nodes) > 2)
        else:
            self.refer(
                Mention.DYNAMIC, attribute, point(nodes[1]), aliased=name == "getattr" and self.is_parameter(nodes[1])
            )
        return attribute if HOLE in spelled else self.union([attribute, *call.arguments[2:]])

    def store_into(self, container: Node, filled: Expr) -> None:
        raise NotImplementedError

    def on_subscript(self, node: Node, method: str = "__getitem__") -> Expr:
        head, *inside = children(node)
        of = self.visit(head)
        self.visit_all([each for each in inside if not self._is_key(each)])
        self.refer_implicitly(of, method, point(inside[0] if inside else node))
        if len(inside) == 1 and inside[0].type == "slice":
            return of
        index = self.text(inside[0]) if len(inside) == 1 and inside[0].type == "integer" else ""
        return self.expr(Element(of, INDEX, int(index) if index.isdecimal() and len(index) < 3 else -1))

    def _is_key(self, node: Node) -> bool:
        """A plain string as a key is data, and spells no symbol."""
        return node.type == "string" and self.code[node.start_byte] in b"\"'"

    def on_binary_operator(self, node: Node) -> Expr:
        parts = children(node)
        return self.operate(self.visit(parts[0]), node.child_by_field_name("operator"), self.visit(parts[-1]))

    def operate(self, left: Expr, operator: Node | None, right: Expr) -> Expr:
        symbol = self.text(operator).rstrip("=")
        if operator is None or symbol not in _BINARY or left in (SCALAR, UNKNOWN):
            return left
        if (text := self.text_of(left)) is not None:
            joined = text + (self.text_of(right) or HOLE) if symbol == "+" else re.sub(r"%\w", HOLE, text)
            return self.string(joined)
        method = f"__{_BINARY[symbol]}__"
        self.refer_implicitly(left, method, point(operator))
        return self.fallback(self.expr(Call(self.attribute(left, method), (right,))), left)

    def on_unary_operator(self, node: Node) -> Expr:
        operand = self.visit(only_child(node))
        self.refer_implicitly(operand, _UNARY.get(self.text(node.child(0)), ""), point(node))
        return operand

    def on_comparison_operator(self, node: Node) -> Expr:
        operands = self.visit_all(node.named_children)
        for left, operator, right in zip(
            operands, node.children_by_field_name("operators"), operands[1:], strict=False
        ):
            if method := _COMPARISONS.get(operator.type):
                self.refer_implicitly(left, method, point(operator))
            elif operator.type in ("in", "not in"):
                self.refer_implicitly(right, "__contains__", point(operator))
        return SCALAR

    def on_not_operator(self, node: Node) -> Expr:
        self.visit(only_child(node))
        return SCALAR

    def on_boolean_operator(self, node: Node) -> Expr:
        parts = children(node)
        left = self.visit(parts[0])
        if_true, if_false = self.narrowing(parts[0])
        if self.text(node.child_by_field_name("operator")) == "or":
            return self.union([left, self._given(if_false, parts[-1])])
        return self._given(if_true, parts[-1])

    def on_conditional_expression(self, node: Node) -> Expr:
        parts = children(node)
        if len(parts) != 3:
            return self.union(self.visit_all(parts))
        self.visit(parts[1])
        if_true, if_false = self.narrowing(parts[1])
        return self.union([self._given(if_true, parts[0]), self._given(if_false, parts[2])])

    def _given(self, narrowed: Outcome, node: Node) -> Expr:
        before = {variable: variable.value for variable in narrowed}
        for variable, value in narrowed.items():
            variable.value = value
        result = self.visit(node)
        for variable, value in before.items():
            variable.value = value
        return result

    def narrowing(self, condition: Node | None) -> tuple[Outcome, Outcome]:
        """What `isinstance` shows about variables where the condition is true, and where it is false."""
        if condition is None or self.code.find(b"isinstance", condition.start_byte, condition.end_byte) < 0:
            return {}, {}
        parts = children(condition)
        match condition.type:
            case "parenthesized_expression":
                return self.narrowing(parts[0])
            case "not_operator":
                if_false, if_true = self.narrowing(parts[0])
                return if_true, if_false
            case "boolean_operator":
                left, right = self.narrowing(parts[0]), self.narrowing(parts[-1])
                if self.text(condition.child_by_field_name("operator")) == "and":
                    return left[0] | right[0], {}
                return {}, left[1] | right[1]
            case "call" if self.text(parts[0]) == "isinstance" and len(arguments := children(parts[-1])) == 2:
                variable = self.scope.find(self.text(arguments[0]))
                if variable is not None and not variable.is_name:
                    noted = len(self.facts.references)
                    types = self.instance_of(arguments[1])
                    del self.facts.references[noted:]  # they were noted when the condition was read
                    return {variable: self.fallback(types, variable.value)}, {}
        return {}, {}

    def instance_of(self, classes: Node) -> Expr:
        if classes.type in ("tuple", "binary_operator", "parenthesized_expression"):
            return self.union([self.instance_of(child) for child in children(classes)])
        return self.expr(InstanceOf(self.visit(classes)))

    def on_await(self, node: Node) -> Expr:
        return self.expr(Element(self.visit(only_child(node)), AWAIT))

    def on_yield(self, node: Node) -> None:
        value = self.visit(inner) if (inner := only_child(node)) else NOTHING
        if self.text(node.child(1) if node.child_count > 1 else None) == "from":
            self.refer_implicitly(value, "__iter__", point(node))
            value = self.expr(Element(value, ITERATE))
        if self.scope.function is not None:
            self.scope.function.yields.append(value)

    def on_named_expression(self, node: Node) -> Expr:
        value = self.visit(node.child_by_field_name("value"))
        self.assign_to(node.child_by_field_name("name"), value)
        return value

    def on_keyword_argument(self, node: Node) -> Expr:
        return self.visit(node.child_by_field_name("value"))

    def on_list_splat(self, node: Node) -> Expr:
        return self.expr(Element(self.visit(only_child(node)), ITERATE))

    def on_list(self, node: Node) -> Expr:
        return self.builtin(node.type, self.union(self.visit_all(node.named_children)))

    on_set = on_list

    def on_tuple(self, node: Node) -> Expr:
        items = self.visit_all(node.named_children)
        return self.expr(Tuple(tuple(items[:WIDEST_UNION])))

    on_expression_list = on_tuple

    def on_pair(self, node: Node) -> Expr:
        return self.on_tuple(node)

    def on_dictionary(self, node: Node) -> Expr:
        keys, values = [], []
        for entry in children(node):
            parts = [
                self.string("") if entry.type == "pair" and at == 0 and self._is_key(each) else self.visit(each)
                for at, each in enumerate(children(entry))
            ]
            if entry.type == "pair" and len(parts) == 2:
                keys.append(self.builtin("str") if self.text_of(parts[0]) is not None else parts[0])
                values.append(parts[1])
            elif parts:
                values.append(self.expr(Element(parts[0], INDEX)))
        return self.builtin("dict", self.union(keys), self.union(values))

    def on_list_comprehension(self, node: Node) -> Expr:
        body, *clauses = children(node)
        outer = self.scope
        self.scope = Scope(outer)
        for clause in clauses:
            if clause.type == "for_in_clause":
                self.loop_over(clause)
            else:
                self.visit(clause)
                for variable, value in self.narrowing(only_child(clause))[0].items():
                    if variable in self.scope.variables.values():
                        variable.value = value
        item = self.visit(body)
        self.scope = outer
        if type(pair := self.nodes.get(item)) is Tuple and node.type == "dictionary_comprehension":
            return self.builtin("dict", *pair.items)
        return self.builtin("set" if node.type == "set_comprehension" else "list", item)

    on_set_comprehension = on_dictionary_comprehension = on_generator_expression = on_list_comprehension

    def loop_over(self, node: Node) -> None:
        source = node.child_by_field_name("right")
        iterable = self.visit(source)
        is_async = self.code.startswith(b"async", node.start_byte)
        self.refer_implicitly(iterable, "__aiter__" if is_async else "__iter__", point(source or node))
        element = self.expr(Element(iterable, "async iterate" if is_async else ITERATE))
        self.assign_to(node.child_by_field_name("left"), element)

    def on_lambda(self, node: Node) -> Expr:
        draft = self.define_anonymous(Kind.FUNCTION)
        scope = self.function_scope(draft, self.scope)
        for parameter in children(node.child_by_field_name("parameters")):
            name = parameter.child_by_field_name("name") or parameter
            default = self.visit(parameter.child_by_field_name("value"))
            scope.declare(self.text(name).lstrip("*")).value = default
        self.defer(lambda: draft.values.append(self.visit(node.child_by_field_name("body"))), scope, self.source)
        return draft.expr
