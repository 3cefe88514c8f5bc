"""What C# rejects in results, variables and initializers. Arguments are judged when an overload is chosen."""

from collections.abc import Iterator
from typing import ClassVar

from tree_sitter import Node

from ....graph.model import Kind
from ...resolver.view import Declaration
from ..base.calling import Fault
from ..base.checker import Checker, Misfit, widenings
from ..base.sure_types import SureType, Written
from ..base.trees import children, field, text_of

_INTEGERS = ("byte", "short", "int", "long")


class CSharpChecker(Checker):
    basics: ClassVar = {name: name for name in (*_INTEGERS, "float", "double", "decimal", "bool", "string", "void")}
    literals: ClassVar = {"string_literal": "string", "boolean_literal": "bool"}
    conversions: ClassVar = {
        **{name: (*wider, "float", "double", "decimal") for name, wider in widenings(_INTEGERS).items()},
        "float": ("double",),
    }
    functions = frozenset(
        {"method_declaration", "local_function_statement", "lambda_expression", "anonymous_method_expression"}
        | {"accessor_declaration", "constructor_declaration", "operator_declaration", "conversion_operator_declaration"}
    )
    variables = frozenset({"parameter"})

    on_return_statement = Checker.check_return

    def is_nominal(self, declaration: Node) -> bool:
        """Either class may declare an implicit conversion."""
        return False

    def given_by(self, function: Node) -> SureType:
        return super().given_by(function) if function.type == "method_declaration" else []

    def on_variable_declarator(self, node: Node) -> Iterator[Misfit]:
        name, *value = children(node)
        declared = Written(self.file, node.parent and field(node.parent, "type"))
        yield from self.check(value[-1] if value else None, self.read(declared), f"`{text_of(name)}`")

    def on_object_creation_expression(self, node: Node) -> Iterator[Misfit]:
        """Its initializer must set each `required` member."""
        written = field(node, "type")
        made = self.program.named(
            self.file, written.children[0] if written and written.type == "generic_name" else written
        )
        if (
            made is None
            or made.kind != Kind.CLASS
            or b"SetsRequiredMembers" in (self.program.root(made.file.path).text or b"")
        ):
            return
        given = {text_of(field(each, "left")) for each in children(field(node, "initializer"))}
        for owner in (each for each in self.program.hierarchy.mro(made).types if not each.file.is_prelude):
            self.judged.append((node, owner))
            for member in filter(self._is_required, self.program.members(owner, Kind.FIELD, Kind.PROPERTY)):
                if member.name not in given:
                    yield Misfit(node, Fault("missing-field", f"`{made.name}` needs `{member.name}`"))

    def _is_required(self, member: Declaration) -> bool:
        node = self.program.node_of(member)
        while node is not None and node.type.startswith("variable_declarat"):
            node = node.parent
        return any(each.type == "modifier" and each.text == b"required" for each in children(node))


CHECKER = CSharpChecker
