"""What Go rejects: it converts no value by itself, and a literal without keys lists every field."""

import re
from collections.abc import Iterator
from typing import ClassVar

from tree_sitter import Node

from ....graph.model import Kind
from ...resolver.view import Declaration, File
from ..base.checker import Checker, Misfit
from ..base.sure_types import Basic, SureType, Written
from ..base.trees import children, descendants, field, only_child, text_of

_NUMBERS = (*(f"{sign}int{size}" for sign in ("", "u") for size in ("", 8, 16, 32, 64)), "float32", "float64")
_CONSTANT = "a number"


class GoChecker(Checker):
    basics: ClassVar = {**{name: name for name in (*_NUMBERS, "string", "bool")}, "byte": "uint8", "rune": "int32"}
    literals: ClassVar = {
        **dict.fromkeys(("int_literal", "float_literal", "rune_literal"), _CONSTANT),
        **dict.fromkeys(("interpreted_string_literal", "raw_string_literal"), "string"),
        **dict.fromkeys(("true", "false"), "bool"),
    }
    conversions: ClassVar = {_CONSTANT: _NUMBERS}
    functions = frozenset({"function_declaration", "method_declaration", "func_literal"})
    variables = frozenset({"parameter_declaration", "var_spec", "short_var_declaration"})

    on_call_expression = Checker.check_call
    on_return_statement = Checker.check_return
    on_var_spec = Checker.check_variable

    def read_compound(self, file: File, node: Node, depth: int) -> SureType | None:
        if node.type == "pointer_type":
            return [each for each in self.read(Written(file, only_child(node)), depth) if not isinstance(each, Basic)]
        return self._function_type(file, node) if node.type == "function_type" else None

    def _function_type(self, file: File, function: Node) -> SureType:
        """Two are the same only if all their parts are, so they are compared as they are written."""
        lists = [_types_in(field(function, name)) for name in ("parameters", "result")]
        names = (
            each for types in lists for part in types for each in descendants(part) if each.type == "type_identifier"
        )
        for name in names:
            symbol = self.program.named(file, name)
            declaration = symbol and self.program.node_of(symbol)
            if (declaration and declaration.type == "type_alias") or len(text_of(name)) == 1:  # or a type parameter
                return []
        taken, given = (", ".join(self._erased(each) for each in types) for types in lists)
        return [Basic(f"func({taken}) ({given})".removesuffix(" ()"))] if "func" not in taken + given else []

    def _erased(self, written: Node) -> str:
        text = re.sub(r"\w+\.(?=\w)|\s", "", text_of(written)).replace("interface{}", "any")
        is_variadic = written.parent is not None and written.parent.type.startswith("variadic")
        return ("..." if is_variadic else "") + re.sub(r"\w+", lambda word: self.basics.get(word[0], word[0]), text)

    def is_nominal(self, declaration: Node) -> bool:
        return (written := field(declaration, "type")) is not None and written.type == "struct_type"

    def callee(self, call: Node) -> Declaration | None:
        symbol = super().callee(call)
        return symbol if symbol and symbol.kind != Kind.CLASS else None  # that is a conversion

    def type_of(self, node: Node | None, depth: int = 0) -> SureType:
        if node is not None and node.type == "func_literal":
            return self._function_type(self.file, node)
        is_name = node is not None and node.type in ("identifier", "selector_expression")
        symbol = self.program.named(self.file, node) if is_name else None
        if symbol and symbol.kind == Kind.FUNCTION and (function := self.function_of(symbol)):
            return [] if field(function, "type_parameters") else self._function_type(symbol.file, function)
        if node is not None and node.type == "composite_literal":
            return self.read(Written(self.file, field(node, "type")), depth)
        return super().type_of(node, depth)

    def on_composite_literal(self, node: Node) -> Iterator[Misfit]:
        yield from self._literal(field(node, "body"), field(node, "type"))

    def _literal(self, body: Node | None, written: Node | None) -> Iterator[Misfit]:
        """In `[]Point{{1, 2}}`, the type of the items is left out."""
        while written is not None and written.type in ("pointer_type", "generic_type"):
            written = only_child(written)
        if body is None or written is None or not (elements := children(body)):
            return
        if item := field(written, "element") or field(written, "value"):
            values = (only_child(children(each)[-1] if each.type == "keyed_element" else each) for each in elements)
            for inner in (each for each in values if each and each.type == "literal_value"):
                yield from self._literal(inner, item)
            return
        symbol = self.program.named(self.file, written)
        declaration = symbol and self.program.node_of(symbol)
        if not (symbol and declaration and self.is_nominal(declaration)):
            return
        fields = [
            (text_of(name), Written(symbol.file, field(each, "type")))
            for each in children(only_child(field(declaration, "type")))
            for name in [name for name in each.children_by_field_name("name") if name.is_named] or [field(each, "type")]
        ]
        if elements[0].type == "keyed_element":
            given = [(text_of(only_child(each)), children(each)[-1]) for each in elements]
        else:
            yield from self.check_count(body, symbol, len(elements), [name for name, _ in fields])
            given = (
                list(zip((name for name, _ in fields), elements, strict=True)) if len(fields) == len(elements) else []
            )
        for name, value in given:
            if declared := dict(fields).get(name):
                yield from self.check(only_child(value), self.read(declared), f"`{symbol.name}.{name}`")


def _types_in(listed: Node | None) -> list[Node]:
    """One for each parameter or result."""
    if listed is None or listed.type != "parameter_list":
        return [listed] if listed else []
    counts = (
        (field(each, "type"), sum(it.is_named for it in each.children_by_field_name("name")))
        for each in children(listed)
    )
    return [written for written, names in counts if written for _ in range(max(names, 1))]


CHECKER = GoChecker
