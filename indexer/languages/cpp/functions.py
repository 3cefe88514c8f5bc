"""Functions. A prototype is no symbol: it stands for its definition, and is a use of it."""

from __future__ import annotations

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Mention, Receiver, Trait
from ...facts.builder import Draft
from ...facts.expressions import UNKNOWN, Call, Expr, Provided, Self
from ..base.lowering import ParsedCode
from ..base.trees import children, only_child, point, rows
from . import CONSTRUCTOR
from .classes import CppClasses
from .declarators import Declarator, bare, last_name, qualified_parts, taken_apart
from .frameworks import gtest
from .linkage import CONSTRUCTED, DEFINITION
from .names import CONST

_ENTRY_POINTS = ("main", "wmain", "WinMain", "wWinMain", "DllMain", "LLVMFuzzerTestOneInput")
_BODIES = ("compound_statement", "try_statement")


class CppFunctions(CppClasses):
    def __init__(self, code: ParsedCode) -> None:
        super().__init__(code)
        self.namespaces = {"std"}  # the names that are known to be no classes
        self._internal: set[str] = set()  # a definition need not repeat its prototype's `static`

    def on_function_definition(self, node: Node) -> None:
        declarator = taken_apart(node.child_by_field_name("declarator"))
        written, inner = node.child_by_field_name("type"), node.child_by_field_name("declarator")
        self.read_unparsed(node.start_byte)
        if written and inner and inner.type == "parenthesized_declarator" and declarator.function is None:
            self.macro_with_block(node, written, inner)  # as the grammar of C reads `NAME(argument) {`
        elif declarator.name is None or declarator.function is None:
            self.visit_all(children(node))
        elif self.is_macro_call(node, declarator):
            self.macro_with_block(node, declarator.name, declarator.function)
        elif self.scope.function is not None and self.context.owner is None:
            with self.inside(source=self.module):  # the function before it lacks a brace
                self.scope.function = None
                self.function(node, declarator)
        else:
            self.function(node, declarator)

    def is_macro_call(self, node: Node, declarator: Declarator) -> bool:
        """Only constructors and their like are declared without a type."""
        name, owner = declarator.name, self.context.owner
        is_plain = name is not None and name.type == "identifier" and node.child_by_field_name("type") is None
        return is_plain and (owner is None or owner.name != self.text(name))

    def macro_with_block(self, node: Node, name: Node, function: Node) -> None:
        arguments = children(function.child_by_field_name("parameters") or function)
        title = gtest.title(self.text(name), [self.text(each) for each in arguments])
        with self.inside(self.context._replace(owner=None)):
            if title:
                test = self.source = self.scope.function = self.define_as(title, title, Kind.TEST)
                test.at, (test.first_row, test.last_row), test.traits = point(name), rows(node), Trait.TEST
                if gtest.has_fixture(self.text(name)):
                    fixture = self.use(only_child(arguments[0]) or arguments[0], Mention.TYPE)
                    self.context = self.context._replace(
                        classes=(self.expr(Self(self.expr(Provided(CONSTRUCTED, "", fixture)))),)
                    )
                    gtest.refer_to_fixture(
                        self, self.context.classes[0], (CONSTRUCTOR, f"~{self.text(arguments[0])}"), test.at
                    )
            else:
                if self.scope.function is None and node.child_by_field_name("body") is not None:
                    self._define_block(name, function.end_byte, node)
                self.scope.function = self.scope.function or self.define_anonymous(Kind.FUNCTION)
                self.call(self.meaning(name), name, self.misread_arguments(arguments), arguments)
            self.visit(node.child_by_field_name("body"))

    def enter_stray_block(self, body: Node) -> None:
        """The grammar reads `TEST_CASE("adds") {` as a statement and a block."""
        call = only_child(body.prev_named_sibling)
        if call is not None and call.type == "call_expression":
            self._define_block(call.named_children[0], call.end_byte, body)
        else:
            self.scope.function = self.define_anonymous(Kind.FUNCTION)

    def _define_block(self, macro: Node, end: int, whole: Node) -> None:
        """A function whose head a macro writes is named as that is spelled."""
        title, is_test = self.heading(macro.start_byte, end), "TEST" in self.text(macro).split("_")
        draft = self.source = self.scope.function = self.define_as(
            title, title, Kind.TEST if is_test else Kind.FUNCTION
        )
        draft.at, draft.first_row, draft.last_row = point(macro), macro.start_point[0], whole.end_point[0]
        draft.traits = Trait.TEST * is_test

    def misread_arguments(self, entries: list[Node]) -> list[Expr]:
        """In `Lock lock(mutex);`, the grammar takes the arguments for parameters."""
        values = []
        for entry in entries:
            written, inner = entry.child_by_field_name("type"), entry.child_by_field_name("declarator")
            if entry.type == "identifier":
                values.append(UNKNOWN)  # a macro may make anything of it
            elif written is None or not written.type.endswith(("identifier", "template_type")):
                values.append(self.visit(entry))
            elif inner is not None and inner.type == "abstract_function_declarator":
                nodes = children(inner.child_by_field_name("parameters"))
                last, aliased = qualified_parts(written)[-1], self.is_local(written)
                values.append(self.call(self.meaning(written), last, self.misread_arguments(nodes), (), "", aliased))
            else:
                value = self.use(written, Mention.READ)
                self.visit(inner)
                values.append(value if inner is None else UNKNOWN)
        return values

    def function(self, node: Node, declarator: Declarator) -> None:
        assert declarator.name is not None and declarator.function is not None
        *qualifiers, last = qualified_parts(declarator.name)
        listed, type_parameters = declarator.function.child_by_field_name("parameters"), self.take_template_parameters()
        context = self.context_of(qualifiers, declarator.name) if qualifiers else self.context
        if qualifiers and self.text(qualifiers[-1]) in self.namespaces:
            context = context._replace(owner=None, classes=())
        context = context._replace(is_const=self.has_word(declarator.function, "const"))
        with self.inside(context):
            draft = self._declare(node, bare(last), declarator)
            if not (qualifiers and qualifiers[-1].type == "template_type"):
                draft.type_parameters = type_parameters
            if qualifiers and context.owner is not None and node.child_by_field_name("type") is not None:
                self.share(context.namespace, draft.name, draft.expr)  # the qualifier may be a namespace
            if not draft.traits & Trait.ANONYMOUS:
                self.source = draft
            self.scope.function, self.context = draft, context._replace(owner=None)
            result = self.annotation(node.child_by_field_name("type"))
            self.read_parameters(draft, listed)
            draft.declared = self.trailing_type(declarator.function) or self.layered(result, declarator.layers[:-1])
            for part in children(node):
                if part.type in (*_BODIES, "field_initializer_list", "declaration"):
                    self.visit(part)
            self.read_unparsed(node.end_byte)
            draft.values = draft.values or [UNKNOWN]

    def _declare(self, node: Node, name: Node, declarator: Declarator) -> Draft:
        owner, spelled = self.context.owner, self.spelling(name)
        kind = Kind.METHOD if owner else Kind.FUNCTION
        is_pure = node.child_by_field_name("default_value") is not None or any(
            each.type == "pure_virtual_clause" for each in node.children
        )
        if node.type == "function_definition" or is_pure:
            draft = self.define_member(name, kind, node)
            draft.signature = self.heading(name.start_byte, (declarator.function or node).end_byte)
            draft.traits |= Trait.ABSTRACT * is_pure | Trait.SOLE * self.is_c
        else:
            outline = self.outline((declarator.function or node).child_by_field_name("parameters"))
            draft = self.prototype(name, kind, f"{outline},const" if self.context.is_const else outline)
        draft.is_erased = True
        is_static = self.has_word(node, "static")
        if owner is None:
            self._internal |= {spelled} if is_static else set()
            if spelled in _ENTRY_POINTS and not self.context.namespace:
                draft.entry_point = spelled
        elif is_static or not (owner.bases or owner.extends or self.has_word(node, "virtual")):
            draft.traits |= Trait.SEALED | Trait.STATIC * is_static
        if owner is not None and spelled.lstrip("~") == owner.name:
            # It is spelled with the name of its class.
            this = self.nodes[self.context.classes[0]]
            assert type(this) is Self
            self.refer(Mention.TYPE, this.type, point(only_child(name) or name))
        key = CONSTRUCTOR if owner is not None and spelled == owner.name else spelled
        self.publish(key, draft, is_static=spelled in self._internal)
        if owner is not None and self.context.is_const:
            draft.receiver = Receiver.READ_ONLY
            self.add_member(owner.qualified_name, CONST + key, draft.expr)
        return draft

    def prototype(self, name: Node, kind: str, outline: str = "") -> Draft:
        """It is named by its parameters, so that the member is another one when they change."""
        owner, spelled = self.context.owner, self.spelling(name)
        draft = self.define_as(f"{owner.qualified_name if owner else ''}<>{spelled}({outline})", spelled, kind)
        draft.traits = Trait.ANONYMOUS | Trait.PROTOTYPE
        definition = self.expr(Provided(DEFINITION, spelled, draft.expr))
        self.refer(Mention.IMPORT, definition, point(name), draft.expr, outline)
        return draft

    def on_field_initializer(self, node: Node) -> None:
        """The name is that of a field, of a base, or of the class itself."""
        written, *_, values = children(node) * 2
        named, arguments = self.meaning(written), tuple(self.visit_all(children(values)))
        self.template_arguments(qualified_parts(written)[-1])
        name = last_name(written)
        if written.type == "field_identifier" and self.context.classes:
            with self.inside():
                self.scope.parent = None  # a parameter of the same name does not hide it
                named = self.unqualified(self.text(written))
        self.refer(Mention.READ, named, point(name))
        made = self.expr(Provided(CONSTRUCTED, "", named))
        self.refer(Mention.CALL, made, point(name), self.expr(Call(made, arguments)), aliased=True)

    def on_friend_declaration(self, node: Node) -> None:
        with self.inside(self.context._replace(owner=None)):
            for part in children(node):
                name = taken_apart(part.child_by_field_name("declarator")).name
                if part.type == "declaration" and name is not None and name.type == "qualified_identifier":
                    self.use(name, Mention.READ)
                else:
                    self.visit(part)
