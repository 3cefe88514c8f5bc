"""What a type checker rejects in Python, as far as annotations say it outright."""

import re
from collections.abc import Iterator
from typing import ClassVar

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Trait
from ...resolver.view import Declaration, File
from ..base.calling import Fault
from ..base.checker import Checker, KeyedValue, Misfit
from ..base.sure_types import Basic, Key, Keyed, ListOf, SureType, Written, union_of
from ..base.trees import ancestors, children, descendants, field, only_child, text_of
from .frameworks.click_options import misnamed_parameters

_CONTAINERS = ("list", "dict", "set", "tuple")
_TRANSPARENT = ("Annotated", "Final", "ClassVar", "Required", "NotRequired", "ReadOnly")
_PLAIN_STRING = re.compile(r"""(["'])([^"'\\{}]*)\1""")
_FIXED_TUPLE = re.compile(r"(?:\w+\.)?[tT]uple\[(?!.*(?:\.\.\.|\*|Unpack|\(\))).*\]", re.DOTALL)
_LEAVES_CALLS_ALONE = re.compile(r"@(?:\w+\.)*(?:(?:static|class|abstract)method|override|final|dataclass\b.*)")


class PythonChecker(Checker):
    basics: ClassVar = {name: name for name in ("str", "bytes", "int", "float", "bool", "None", *_CONTAINERS)}
    literals: ClassVar = {
        **{"string": "str", "integer": "int", "float": "float", "true": "bool", "false": "bool", "none": "None"},
        **{"list": "list", "list_comprehension": "list", "dictionary_comprehension": "dict", "tuple": "tuple"},
    }
    conversions: ClassVar = {"bool": ("int", "float"), "int": ("float",)}
    nulls = ("None",)
    functions = frozenset({"function_definition", "lambda"})
    variables = frozenset({"assignment", "typed_parameter", "typed_default_parameter"})

    on_call = Checker.check_call
    on_return_statement = Checker.check_return

    def read_compound(self, file: File, node: Node, depth: int) -> SureType | None:
        parts = children(node)
        if node.type in ("binary_operator", "union_type"):
            return self.read_all(file, parts, depth)
        if node.type not in ("generic_type", "subscript"):
            return None
        name, arguments = text_of(parts[0]).rpartition(".")[2], _type_arguments(node)
        if name in _TRANSPARENT:
            return self.read_all(file, arguments[:1], depth)
        if name in ("Optional", "Union"):
            options = self.read_all(file, arguments, depth)
            return union_of([options, [Basic("None")]]) if name == "Optional" else options
        if name == "Literal":
            values = [only_child(each) if each.type == "type" else each for each in arguments]
            return union_of([self.type_of(each) if each and each.type in self.literals else [] for each in values])
        if name.lower() == "list" and any(isinstance(each, Keyed) for each in self.read_all(file, arguments, depth)):
            return [ListOf(Written(file, arguments[0]))]
        return [Basic(name.lower())] if name.lower() in _CONTAINERS else []

    def read_symbol(self, symbol: Declaration, depth: int) -> SureType:
        types = self.program.hierarchy.model_types(symbol) if symbol.kind == Kind.CLASS else ()
        if not any(each.traits & Trait.STRUCTURAL for each in types):
            return super().read_symbol(symbol, depth)
        fields = (each for owner in reversed(types) for each in self.program.members(owner, Kind.FIELD))
        keys = {each.name: Key(bool(each.traits & Trait.REQUIRED), self._annotation_of(each)) for each in fields}
        return [Keyed(symbol.name, keys, False, types)]

    def _annotation_of(self, member: Declaration) -> Written:
        node = self.program.node_of(member)
        return Written(member.file, node and field(node, "type"))

    def type_of(self, node: Node | None, depth: int = 0) -> SureType:
        if node is not None and node.type == "string" and "b" in text_of(node.child(0)).lower():
            return [Basic("bytes")]
        named = self.program.named(self.file, node) if node and node.type in ("identifier", "attribute") else None
        if named and named.kind == Kind.CLASS and not self.is_wrapped(named):
            return [Basic("type")]
        return super().type_of(node, depth)

    def literal(self, node: Node) -> str | None:
        return f'"{found[2]}"' if (found := _PLAIN_STRING.fullmatch(text_of(node))) else None

    def is_wrapped(self, function: Declaration) -> bool:
        node = self.program.node_of(function) if function.definition.decorators else None
        decorators = children(node.parent)[:-1] if node else []
        is_remade = function.kind == Kind.CLASS and self.program.hierarchy.member(function, "__new__")
        return bool(is_remade) or not all(_LEAVES_CALLS_ALONE.fullmatch(text_of(each)) for each in decorators)

    def taken_by(self, declared: Written, parameter: Node) -> SureType:
        has_none = text_of(field(parameter, "value")) == "None"
        return union_of([self.read(declared), [Basic("None")]]) if has_none else self.read(declared)

    def entries(self, literal: Node) -> tuple[list[KeyedValue], bool] | None:
        if literal.type != "dictionary":
            return None
        keys = [(field(each, "key"), field(each, "value")) for each in children(literal)]
        found = [KeyedValue(text[1:-1], key, value) for key, value in keys if key and (text := self.literal(key))]
        return found, len(found) == len(keys)

    def on_assignment(self, node: Node) -> Iterator[Misfit]:
        if field(node, "type"):
            yield from self.check_variable(node)
        elif (target := field(node, "left")) and target.type in ("pattern_list", "tuple_pattern"):
            yield from self._unpacking(target, field(node, "right"))
        elif target and target.type == "identifier" and not self._functions_around(node):
            yield from self._overriding(target, field(node, "right"))

    def _overriding(self, name: Node, value: Node | None) -> Iterator[Misfit]:
        """An attribute of a class keeps the type that a base declares."""
        for own in (each for each in self.program.meaning(self.file, name) if isinstance(each, Declaration)):
            inherited = (each for each in self.program.hierarchy.overridden(own) if each.kind == Kind.FIELD)
            if base := next((each for each in inherited if self._annotation_of(each).node), None):
                yield from self.check(value, self.read(self._annotation_of(base)), f"`{base.qualified_name}`")

    def _unpacking(self, target: Node, call: Node | None) -> Iterator[Misfit]:
        callee = self.callee(call) if call and "*" not in text_of(target) else None
        if callee is None or callee.traits & Trait.ASYNC:
            return
        result, taken = only_child(self.result_of(self.function_of(callee))), len(children(target))
        record = callee if callee.kind == Kind.CLASS else self.program.named(callee.file, result)
        if record and "NamedTuple" in record.file.facts.places[record.qualified_name].signature:
            yield from self.check_count(target, record, taken, [each.name for each in record.definition.parameters])
        elif (
            result
            and result.type in ("generic_type", "subscript")
            and _FIXED_TUPLE.fullmatch(text_of(result))
            and (count := len(_type_arguments(result))) != taken
        ):
            yield Misfit(target, Fault("results", f"`{callee.name}()` gives {count} values, and this takes {taken}"))

    def on_subscript(self, node: Node) -> Iterator[Misfit]:
        key, shapes = field(node, "subscript"), self.type_of(field(node, "value"))
        name = (self.literal(key) or "")[1:-1] if key else ""
        if key and name and len(shapes) == 1 and isinstance(shape := shapes[0], Keyed) and name not in shape.keys:
            yield Misfit(key, Fault("unknown-field", f"`{shape.name}` has no `{name}`"))

    def on_expression_statement(self, node: Node) -> Iterator[Misfit]:
        """`assert_never` says that the cases before it leave nothing out."""
        if not re.match(rb"(?:\w+\.)?assert_never\(", node.text or b""):
            return
        choice = next((each for each in ancestors(node) if each.type in ("match_statement", "if_statement")), None)
        clauses = children(field(choice, "body")) if choice and choice.type == "match_statement" else []
        tests = [part for each in clauses for part in children(each) if part.type == "case_pattern"]
        if choice and choice.type == "if_statement":
            tests = list(filter(None, (field(each, "condition") for each in (choice, *children(choice)))))
        paths = (each for test in tests for each in descendants(test) if each.type in ("dotted_name", "attribute"))
        members = [each for each in paths if (named := self.program.named(self.file, each)) and self._is_case(named)]
        if choice and members:
            yield from self.check_variants(choice, members, [Kind.FIELD])

    def _is_case(self, member: Declaration) -> bool:
        owner = self.program.hierarchy.owner_of(member)
        return member.kind == Kind.FIELD and owner is not None and owner.kind == Kind.ENUM

    def is_variant(self, member: Declaration) -> bool:
        """An alias such as `CRIMSON = RED` is none."""
        value = (node := self.program.node_of(member)) and field(node, "right")
        is_own = value is not None and value.type != "identifier"
        return is_own and not member.name.startswith("_") and not member.traits & Trait.ASSIGNED

    def on_decorated_definition(self, node: Node) -> Iterator[Misfit]:
        for at, reason in misnamed_parameters(node):
            yield Misfit(at, Fault("option", reason))


def _type_arguments(node: Node) -> list[Node]:
    parts = children(node)
    return parts[1:] if node.type == "subscript" else children(parts[-1])


CHECKER = PythonChecker
