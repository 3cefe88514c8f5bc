"""What Java rejects in results, variables and switches. Arguments are judged when an overload is chosen."""

from collections.abc import Iterator
from typing import ClassVar

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Trait
from ...resolver.view import Declaration
from ..base.checker import Checker, Misfit, widenings
from ..base.trees import children, field, only_child, text_of

_NUMBERS = ("byte", "short", "int", "long", "float", "double")
_BOXES = {"Integer": "int", **{name.title(): name for name in (*_NUMBERS, "boolean") if name != "int"}}
_WANTING_A_VALUE = ("return_statement", "variable_declarator", "assignment_expression", "argument_list")
_WANTING_A_VALUE += ("yield_statement", "binary_expression", "ternary_expression", "parenthesized_expression")


class JavaChecker(Checker):
    basics: ClassVar = {**{name: name for name in (*_NUMBERS, "boolean", "String", "void")}, **_BOXES}
    literals: ClassVar = {"string_literal": "String", "true": "boolean", "false": "boolean"}
    conversions: ClassVar = widenings(_NUMBERS)
    functions = frozenset({"method_declaration", "constructor_declaration", "lambda_expression"})
    variables = frozenset({"formal_parameter", "variable_declarator"})

    on_return_statement = Checker.check_return
    on_variable_declarator = Checker.check_variable

    def on_switch_expression(self, node: Node) -> Iterator[Misfit]:
        """Only one that gives a value must cover its enum."""
        labels = [
            each for rule in children(field(node, "body")) for each in children(rule) if each.type == "switch_label"
        ]
        misfits = list(
            self.check_variants(node, [name for each in labels for name in children(each)], [Kind.CONSTANT, Kind.FIELD])
        )
        gives_a_value = node.parent is not None and node.parent.type in _WANTING_A_VALUE
        if gives_a_value and not any("default" in text_of(each).replace(",", " ").split() for each in labels):
            yield from misfits

    def is_variant(self, member: Declaration) -> bool:
        return (node := self.program.node_of(member)) is not None and node.type == "enum_constant"

    def on_record_pattern(self, node: Node) -> Iterator[Misfit]:
        record = self.program.named(self.file, only_child(node))
        if record and record.traits & Trait.RECORD and (declaration := self.program.node_of(record)):
            names = [text_of(field(each, "name")) for each in children(field(declaration, "parameters"))]
            yield from self.check_count(node, record, len(children(children(node)[-1])), names)


CHECKER = JavaChecker
