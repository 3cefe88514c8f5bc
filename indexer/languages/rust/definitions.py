"""`macro_rules!`, and the items that are written among a macro's tokens."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Parameter, ParameterKind, Trait, Visibility
from ...facts.builder import Draft
from ...facts.expressions import NOTHING, UNKNOWN, Expr, InstanceOf, Provided
from ..base.lowering import ParsedCode
from ..base.parsing import blanked
from ..base.trees import children, point, rows
from .declarations import RustDeclarations
from .formatting import split
from .tokens import MACROS, opening
from .vocabulary import FRAGMENT, fragment_key, macro_key

_DECLARES = re.compile(rb"\b(?:fn|struct|enum|trait|impl|mod|static|type|macro_rules)\b|\bconst\s+[$\w]+\s*:")
_FRAGMENT = re.compile(r"\s*(\$\w+)\s*:\s*(\w+)\s*")
_MOST_RULES = 8
_KINDS = {"struct": Kind.CLASS, "enum": Kind.ENUM}


class RustDefinitions(RustDeclarations):
    def __init__(self, code: ParsedCode) -> None:
        super().__init__(code)
        self._test_makers: set[str] = set()  # the macros of this file that write tests

    def on_macro_definition(self, node: Node) -> None:
        name = node.child_by_field_name("name") or node
        draft = self.define_at(name, Kind.FUNCTION, node)
        draft.signature = f"{draft.name}!"
        draft.parameters.append(Parameter("_", ParameterKind.REST, True))
        draft.traits |= self.source.traits & Trait.TEST_CODE | Trait.TEST_CODE * self.attributes.is_for_tests
        draft.traits |= Trait.MACRO
        draft.set_visibility(Visibility.PUBLIC if self.attributes.has("macro_export") else Visibility.PRIVATE, None)
        self.add_member(self.holders()[0].qualified_name, macro_key(draft.name), draft.expr)
        if not draft.traits & Trait.LOCAL:
            self.share(MACROS, draft.name, draft.expr)
        if b"test]" in self.code[node.start_byte : node.end_byte]:
            self._test_makers.add(draft.name)
        rules = [
            (each.named_children[0], right) for each in children(node) if (right := each.child_by_field_name("right"))
        ]
        with self.inner_scope():
            self.source = draft
            for _, expansion in rules:
                self.scan(expansion.children)
            draft.declared = self.any_of([self._value_of_rule(draft, *each) for each in rules[:_MOST_RULES]])

    def _value_of_rule(self, macro: Draft, pattern: Node, expansion: Node) -> Expr:
        """It is read as a block without its repetitions. That miscounts arguments, so its uses are not kept."""
        if expansion.child_count <= 2 or _DECLARES.search(self.code, *expansion.byte_range):
            return UNKNOWN
        patches = {each.start_byte: blanked(self.code[slice(*each.byte_range)]) for each in _repetitions(expansion)}
        patches |= {expansion.start_byte: b"{", expansion.end_byte - 1: b"}"}
        block, known = self.reparsed(expansion, expansion, patches=patches), len(self.facts.references)
        with self.inner_scope(self.function_scope(macro, self.scope)):
            written = map(_FRAGMENT.fullmatch, self.text(pattern)[1:-1].replace("$(,)?", "").split(","))
            for position, match in enumerate(itertools.takewhile(bool, written)):
                if match and match[2] in ("expr", "ident", "literal", "tt"):
                    value = self.scope.declare(match[1]).value = self.expr(Provided(FRAGMENT, str(position)))
                    self.members(macro.qualified_name)[fragment_key(position)] = value
            value = self.visit(block)
        del self.facts.references[known:]
        return UNKNOWN if value == NOTHING else value

    def on_metavariable(self, node: Node) -> Expr:
        return variable.value if (variable := self.scope.find(self.text(node))) else UNKNOWN

    def on_macro_invocation(self, node: Node) -> Expr:
        """`case!(name, ...)` is a test of that name, if the macro is known to write tests or is named so."""
        macro, tokens = self.text(node.named_children[0]), node.named_children[-1].children
        makes_tests = self.scope.function is None and (macro in self._test_makers or macro.endswith("test"))
        if not makes_tests or [each.type for each in tokens[1:3]] != ["identifier", ","]:
            return super().on_macro_invocation(node)
        test = self.define(self.name_of(tokens[1]), Kind.FUNCTION, point(tokens[1]), rows(node))
        test.traits |= Trait.TEST | Trait.TEST_CODE
        test.signature = f"{macro}!({test.name}, ...)"
        with self.inner_scope(self.function_scope(test, self.scope)):
            self.source = test
            self.scope.declare(test.name).value = UNKNOWN
            return super().on_macro_invocation(node)

    def declare_among(self, tokens: Sequence[Node]) -> None:
        """A type in a syntax of the macro's own, as in `bitflags!`. It has whatever members the macro gives it."""
        holder = self.holders()[0].qualified_name
        for at, (keyword, name) in enumerate(itertools.pairwise(tokens)):
            if keyword.type not in _KINDS or name.type != "identifier" or self.name_of(name) in self.members(holder):
                continue
            body = next((each for each in tokens[at:] if opening(each) == "{" or each.type == ";"), name)
            draft = self.define(self.name_of(name), _KINDS[keyword.type], point(name), (rows(name)[0], rows(body)[1]))
            draft.signature, draft.bases = draft.name, [UNKNOWN]
            draft.traits |= self.source.traits & Trait.TEST_CODE
            self.add_member(holder, draft.name, draft.expr)
            for piece in split(body.children[1:-1]) if draft.kind == Kind.ENUM else ():
                if first := next((each for each in piece if each.type == "identifier"), None):
                    self._variant(draft, first)

    def _variant(self, enum: Draft, name: Node) -> None:
        variant = self.define(self.name_of(name), Kind.FIELD, point(name), rows(name), enum.qualified_name)
        variant.owner, variant.signature = enum.qualified_name, variant.name
        variant.declared = self.expr(InstanceOf(enum.expr))
        self.add_member(enum.qualified_name, variant.name, variant.expr)


def _repetitions(tree: Node) -> Iterator[Node]:
    for each in tree.named_children:
        yield from [each] if each.type == "token_repetition" else _repetitions(each)
