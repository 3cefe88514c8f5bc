"""What Rust rejects: it converts no number by itself, and patterns and matches leave nothing out."""

from collections.abc import Iterator
from typing import ClassVar

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import ParameterKind, Trait
from ...resolver.view import Declaration, File
from ..base.calling import Fault
from ..base.checker import Checker, Misfit
from ..base.sure_types import Basic, SureType
from ..base.trees import ancestors, children, field, text_of
from .attributes import attributes_before

_INTEGERS = tuple(f"{sign}{size}" for sign in "iu" for size in (8, 16, 32, 64, 128, "size"))
_FLOATS = ("f32", "f64")
_INTEGER, _FLOAT = "an integer", "a float"
_WRAPPERS = ("Option", "Result", "Vec")


class RustChecker(Checker):
    basics: ClassVar = {name: name for name in (*_INTEGERS, *_FLOATS, "bool", "char", "String", "&str")}
    literals: ClassVar = {"integer_literal": _INTEGER, "float_literal": _FLOAT, "boolean_literal": "bool"}
    conversions: ClassVar = {_INTEGER: (*_INTEGERS, *_FLOATS), _FLOAT: _FLOATS}  # `1f32` is written as an integer
    functions = frozenset({"function_item", "closure_expression", "async_block"})
    variables = frozenset({"parameter", "let_declaration"})

    on_call_expression = Checker.check_call
    on_return_expression = Checker.check_return
    on_let_declaration = on_const_item = Checker.check_variable

    def read_compound(self, file: File, node: Node, depth: int) -> SureType | None:
        if node.type != "generic_type":
            return None
        if (symbol := self.program.named(file, head := field(node, "type"))) is not None:
            return self.read_symbol(symbol, depth)
        return [Basic(name)] if (name := text_of(head).rpartition("::")[2]) in _WRAPPERS else []

    def read_symbol(self, symbol: Declaration, depth: int) -> SureType:
        """What an associated type is depends on the impl. No trait makes one struct of another."""
        if symbol.kind in (Kind.CLASS, Kind.ENUM):
            return [Basic(symbol.name)]
        return super().read_symbol(symbol, depth) if symbol.definition.owner is None else []

    def type_of(self, node: Node | None, depth: int = 0) -> SureType:
        if node is not None and node.type == "string_literal" and text_of(node).startswith('"'):
            return [Basic("&str")]
        return super().type_of(node, depth)

    def result_of(self, function: Node | None) -> Node | None:
        return field(function, "return_type") if function else None

    def on_function_item(self, node: Node) -> Iterator[Misfit]:
        last = children(field(node, "body"))[-1:]
        if last and last[0].type != "expression_statement":
            yield from self.check_result(node, last[0])

    def on_struct_pattern(self, node: Node) -> Iterator[Misfit]:
        if (record := self._record(field(node, "type"))) is None:
            return
        self.judged.append((node, record))
        fields = {each.name: each for each in record.definition.parameters if each.kind == ParameterKind.KEYWORD_ONLY}
        given = {text_of(name).removeprefix("r#"): name for each in children(node)[1:] if (name := field(each, "name"))}
        for name in (each for each in given if each not in fields and not each.isdigit()):
            yield Misfit(given[name], Fault("unknown-field", f"`{record.name}` has no `{name}`"))
        if not _has_rest(node):
            for name in (name for name, each in fields.items() if not each.optional and name not in given):
                yield Misfit(
                    node, Fault("missing-field", f"`{record.name}` has `{name}`, and this pattern leaves it out")
                )

    def on_tuple_struct_pattern(self, node: Node) -> Iterator[Misfit]:
        if (record := self._record(field(node, "type"))) is not None and not _has_rest(node):
            count = sum(each.type not in ("(", ")", ",") and not each.is_extra for each in node.children[1:])
            yield from self.check_count(node, record, count, [each.name for each in record.definition.parameters])

    def _record(self, path: Node | None) -> Declaration | None:
        if text_of(path) == "Self" and path is not None:
            impl = next((each for each in ancestors(path) if each.type == "impl_item"), None)
            written = impl and field(impl, "type")
            path = field(written, "type") if written and written.type == "generic_type" else written
        symbol = self.program.named(self.file, path)
        return symbol if symbol and symbol.traits & Trait.RECORD else None

    def on_match_expression(self, node: Node) -> Iterator[Misfit]:
        labels, takes_the_rest = [], False
        for arm in children(field(node, "body")):
            if (pattern := field(arm, "pattern")) is None:
                return  # a macro writes arms
            for each in _alternatives(pattern.children[0]):
                if each.type == "_" or (each.type == "identifier" and not text_of(each)[:1].isupper()):
                    takes_the_rest = takes_the_rest or field(pattern, "condition") is None
                else:
                    labels.append(field(each, "type") or each)
        misfits = list(self.check_variants(node, labels, [Kind.FIELD]))
        yield from () if takes_the_rest else misfits

    def is_variant(self, member: Declaration) -> bool:
        """One under `#[cfg]` may not be built."""
        node = self.program.node_of(member)
        return node is not None and not any(each.startswith("#[cfg(") for each in attributes_before(node))


def _has_rest(pattern: Node) -> bool:
    return any(each.type == "remaining_field_pattern" for each in pattern.children)


def _alternatives(pattern: Node) -> Iterator[Node]:
    if pattern.type == "or_pattern":
        for each in (each for each in pattern.children if each.type != "|" and not each.is_extra):
            yield from _alternatives(each)
    elif pattern.type in ("reference_pattern", "captured_pattern", "ref_pattern", "mut_pattern"):
        yield from _alternatives(pattern.children[-1])
    else:
        yield pattern


CHECKER = RustChecker
