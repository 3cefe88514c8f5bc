"""What type a value has by its looks, where none is declared. Values that look alike have the same type."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from ...languages.base.trees import children
from .types import ANY, NONE, Field, Record, Type, TypeReader, named, union

FUNCTIONS = ("arrow_function", "function_expression", "generator_function", "lambda")
_SCOPES = (*FUNCTIONS, "function_declaration", "function_definition", "method_definition", "class_body")
_SCOPES += ("class_definition", "lambda_expression")
_AROUND_ONE = ("parenthesized_expression", "expression_list", "non_null_expression")
_LITERALS = {
    "string": re.compile(r"(?:concatenated_|template_)?string|\w*string_literal"),
    "number": re.compile(r"number|integer|float|iota|\w*(?:int|integer|float|number)_literal"),
    "boolean": re.compile(r"true|false|comparison_operator|not_operator"),
    "element": re.compile(r"jsx_\w+"),
    "list": re.compile(r"list(?:_comprehension)?"),
    "set": re.compile(r"set(?:_comprehension)?"),
    "generator": re.compile(r"generator_expression"),
}
_RESULTS = {
    **dict.fromkeys(("==", "===", "!=", "!==", "<", "<=", ">", ">=", "!", "in", "instanceof"), "boolean"),
    **dict.fromkeys(("-", "*", "/", "%", "**", "<<", ">>", "&", "|", "^", "~"), "number"),
}
_DEEPEST = 12


class Inference:
    def __init__(self, types: TypeReader, is_typed: bool) -> None:
        """Where no compiler checks types, only literals and constructors say anything, and all else is `ANY`."""
        self._types = types
        self._is_typed = is_typed
        self._known: dict[Node, Type] = {}
        self._bindings: dict[Node, dict[bytes | None, Node]] = {}

    def result(self, function: Node, depth: int = 0) -> Type:
        body = function.child_by_field_name("body")
        if body is None or not body.type.endswith(("block", "compound_statement")):
            return self.value(body, depth)
        inside = list(_within(body))
        returned = [
            self.value(parts[0], depth) if (parts := children(each)) else frozenset({NONE})
            for each in inside
            if each.type == "return_statement"
        ]
        if yields := [each for each in inside if each.type in ("yield", "yield_expression") and each.is_named]:
            return named("generator", self._union([self.value(each, depth) for y in yields for each in children(y)]))
        if not returned and any(each.type in ("raise_statement", "throw_statement", "ellipsis") for each in inside):
            return ANY  # a stub
        return self._union(returned) if returned else frozenset({NONE})

    def value(self, node: Node | None, depth: int = 0) -> Type:
        if node is None or depth > _DEEPEST:
            return ANY
        if node not in self._known:
            self._known[node] = ANY  # for a variable that is defined by itself
            self._known[node] = self._value(node, depth + 1)
        return self._known[node]

    def _union(self, types: list[Type]) -> Type:
        return union(types) if all(types) or self._is_typed else ANY

    def _value(self, node: Node, depth: int) -> Type:
        kind, parts = node.type, children(node)
        if kind in _AROUND_ONE and len(parts) == 1:
            return self.value(parts[0], depth)
        if kind in ("none", "undefined"):
            return frozenset({NONE})
        if literal := next((name for name, kinds in _LITERALS.items() if kinds.fullmatch(kind)), None):
            return named(literal)
        if kind in ("object", "dictionary"):
            return self._object(parts, depth)
        if kind in ("tuple", "expression_list"):
            return self._tuple(node, parts, depth)
        if (
            kind == "array"
            and node.parent is not None
            and node.parent.type == "as_expression"
            and _is_returned(node.parent)
        ):
            return named("tuple", *(self.value(each, depth) for each in parts))
        if kind == "array":
            return named("Array", self._union([self.value(each, depth) for each in parts]))
        if kind in ("ternary_expression", "conditional_expression"):
            options = (each for each in parts if each != (node.child_by_field_name("condition") or parts[1]))
            return self._union([self.value(each, depth) for each in options])
        if kind == "identifier":
            return self._variable(node, depth)
        callee = node.child_by_field_name("function") or node.child_by_field_name("constructor")
        if not self._is_typed:
            made = self._types.text(callee).rpartition(".")[2]
            return named(made) if made[:1].isupper() else named("null") if kind == "null" else ANY
        return self._compound(node, parts, depth)

    def _tuple(self, node: Node, items: list[Node], depth: int) -> Type:
        """A tuple that a function gives is unpacked, so its length counts. Any other is mostly a list of things."""
        if _is_returned(node):
            return named("tuple", *(self.value(each, depth) for each in items))
        return named("list")

    def _object(self, entries: list[Node], depth: int) -> Type:
        fields = {}
        for entry in entries:
            key = entry.child_by_field_name("key") or entry.child_by_field_name("name")
            if key is None and not self._is_typed and entry.type != "shorthand_property_identifier":
                return ANY  # what is spread may have any key
            name = self._types.text(key or entry).strip('"')
            if entry.type == "pair":
                fields[name] = self.value(entry.child_by_field_name("value"), depth)
            else:
                # A method is a symbol, and is compared as one.
                fields[name] = ANY if key else self._variable(entry, depth)
        known = (Field(name, type_ if self._is_typed else ANY) for name, type_ in sorted(fields.items()))
        return frozenset({Record(tuple(known))})

    def _compound(self, node: Node, parts: list[Node], depth: int) -> Type:
        kind, written = node.type, self._types.written
        if kind in ("as_expression", "satisfies_expression"):
            is_cast = kind == "as_expression" and len(parts) > 1
            return written(parts[1]) if is_cast else self.value(parts[0], depth)
        if kind == "composite_literal":
            return written(node.child_by_field_name("type"))
        if kind in FUNCTIONS or kind == "func_literal":
            declared = node.child_by_field_name("return_type") or node.child_by_field_name("result")
            types = (each.child_by_field_name("type") for each in children(node.child_by_field_name("parameters")))
            taken = ",".join(self._types.text(each) for each in types if each)
            return named(f"({taken})=>", written(declared) if declared else self.result(node, depth))
        operator = node.child_by_field_name("operator")
        if operator is not None and operator.type in _RESULTS and (len(parts) > 1 or operator.type in "!-~"):
            return named(_RESULTS[operator.type])
        if not parts or kind.endswith(("_type", "type_arguments")):
            return named(self._types.text(node))
        inner = [self.value(each, depth) for each in parts]
        if operator is not None and operator.type == "+":
            return named("string") if named("string") in inner else union(inner)
        if operator is not None and operator.type in ("??", "||", "&&"):
            return inner[-1] if operator.type == "&&" and inner[0] == named("boolean") else union(inner)
        return named(kind, *inner)

    def _variable(self, name: Node, depth: int) -> Type:
        """As the nearest function around it declares it. Any other name stands for itself."""
        scope = name.parent
        while scope is not None and (scope.type not in _SCOPES or name.text not in self._bound_in(scope)):
            scope = scope.parent
        if scope is None or not self._is_typed:
            return named(self._types.text(name)) if self._is_typed else ANY
        binding = self._bound_in(scope)[name.text]
        declared, value = binding.child_by_field_name("type"), binding.child_by_field_name("value")
        whole = self._types.written(declared) if declared else self.value(value, depth)
        target = binding.child_by_field_name("name") or binding.child_by_field_name("pattern")
        return whole if target is None or target.type == "identifier" else named(self._types.text(name), whole)

    def _bound_in(self, scope: Node) -> dict[bytes | None, Node]:
        if scope not in self._bindings:
            self._bindings[scope] = {
                each.text: binding
                for binding in _within(scope)
                if binding.type in ("variable_declarator", "required_parameter", "optional_parameter")
                if (target := binding.child_by_field_name("name") or binding.child_by_field_name("pattern"))
                for each in (target, *_within(target))
                if each.type in ("identifier", "shorthand_property_identifier_pattern")
            }
        return self._bindings[scope]


def _is_returned(node: Node) -> bool:
    return node.parent is not None and node.parent.type == "return_statement"


def _within(node: Node) -> Iterator[Node]:
    """Its descendants, but for those of an inner function."""
    todo = list(node.named_children)
    while todo:
        yield (each := todo.pop())
        if each.type not in _SCOPES:
            todo += each.named_children
