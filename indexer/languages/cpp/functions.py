"""Functions. A prototype is no symbol: it stands for its definition, and is a use of it."""

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Mention, Receiver, Trait
from ...facts.builder import Draft
from ...facts.expressions import UNKNOWN, Call, Expr, Provided, Self
from ..base.trees import children, field, only_child, point, rows
from . import CONSTRUCTOR
from .calls import call
from .classes import context_of, define_member
from .declarators import CDeclarator, bare, last_name, qualified_parts, taken_apart
from .expressions import trailing_type
from .frameworks import gtest
from .linkage import CONSTRUCTED, DEFINITION
from .lowering import CppLowering
from .names import CONST, has_word, in_context, is_local, meaning, publish, spelling, unqualified, use
from .preprocessor import read_unparsed
from .types import annotation, layered, outline_of, read_parameters, take_template_parameters, template_arguments

_ENTRY_POINTS = ("main", "wmain", "WinMain", "wWinMain", "DllMain", "LLVMFuzzerTestOneInput")
_BODIES = ("compound_statement", "try_statement")


def on_function_definition(low: CppLowering, node: Node) -> None:
    declarator = taken_apart(field(node, "declarator"))
    written, inner = field(node, "type"), field(node, "declarator")
    read_unparsed(low, node.start_byte)
    if written and inner and inner.type == "parenthesized_declarator" and declarator.function is None:
        macro_with_block(low, node, written, inner)  # as the grammar of C reads `NAME(argument) {`
    elif declarator.name is None or declarator.function is None:
        low.visit_all(children(node))
    elif is_macro_call(low, node, declarator):
        macro_with_block(low, node, declarator.name, declarator.function)
    elif low.scope.function is not None and low.context.owner is None:
        with in_context(low, source=low.module):  # the function before it lacks a brace
            low.scope.function = None
            function(low, node, declarator)
    else:
        function(low, node, declarator)


def is_macro_call(low: CppLowering, node: Node, declarator: CDeclarator) -> bool:
    """Only constructors and their like are declared without a type."""
    name, owner = declarator.name, low.context.owner
    is_plain = name is not None and name.type == "identifier" and field(node, "type") is None
    return is_plain and (owner is None or owner.name != low.text(name))


def macro_with_block(low: CppLowering, node: Node, name: Node, function: Node) -> None:
    arguments = children(field(function, "parameters") or function)
    title = gtest.title(low.text(name), [low.text(each) for each in arguments])
    with in_context(low, low.context._replace(owner=None)):
        if title:
            test = low.source = low.scope.function = low.define_as(title, title, Kind.TEST)
            test.at, (test.first_row, test.last_row), test.traits = point(name), rows(node), Trait.TEST
            if gtest.has_fixture(low.text(name)):
                fixture = use(low, only_child(arguments[0]) or arguments[0], Mention.TYPE)
                low.context = low.context._replace(
                    classes=(low.expr(Self(low.expr(Provided(CONSTRUCTED, "", fixture)))),)
                )
                gtest.refer_to_fixture(
                    low, low.context.classes[0], (CONSTRUCTOR, f"~{low.text(arguments[0])}"), test.at
                )
        else:
            if low.scope.function is None and field(node, "body") is not None:
                _define_block(low, name, function.end_byte, node)
            low.scope.function = low.scope.function or low.define_anonymous(Kind.FUNCTION)
            call(low, meaning(low, name), name, misread_arguments(low, arguments), arguments)
        low.visit(field(node, "body"))


def enter_stray_block(low: CppLowering, body: Node) -> None:
    """The grammar reads `TEST_CASE("adds") {` as a statement and a block."""
    call = only_child(body.prev_named_sibling)
    if call is not None and call.type == "call_expression":
        _define_block(low, call.named_children[0], call.end_byte, body)
    else:
        low.scope.function = low.define_anonymous(Kind.FUNCTION)


def _define_block(low: CppLowering, macro: Node, end: int, whole: Node) -> None:
    """A function whose head a macro writes is named as that is spelled."""
    title, is_test = low.heading(macro.start_byte, end), "TEST" in low.text(macro).split("_")
    draft = low.source = low.scope.function = low.define_as(title, title, Kind.TEST if is_test else Kind.FUNCTION)
    draft.at, draft.first_row, draft.last_row = point(macro), macro.start_point[0], whole.end_point[0]
    draft.traits = Trait.TEST if is_test else 0


def misread_arguments(low: CppLowering, entries: list[Node]) -> list[Expr]:
    """In `Lock lock(mutex);`, the grammar takes the arguments for parameters."""
    values = []
    for entry in entries:
        written, inner = field(entry, "type"), field(entry, "declarator")
        if entry.type == "identifier":
            values.append(UNKNOWN)  # a macro may make anything of it
        elif written is None or not written.type.endswith(("identifier", "template_type")):
            values.append(low.visit(entry))
        elif inner is not None and inner.type == "abstract_function_declarator":
            nodes = children(field(inner, "parameters"))
            last, aliased = qualified_parts(written)[-1], is_local(low, written)
            values.append(call(low, meaning(low, written), last, misread_arguments(low, nodes), (), "", aliased))
        else:
            value = use(low, written, Mention.READ)
            low.visit(inner)
            values.append(value if inner is None else UNKNOWN)
    return values


def function(low: CppLowering, node: Node, declarator: CDeclarator) -> None:
    assert declarator.name is not None and declarator.function is not None
    *qualifiers, last = qualified_parts(declarator.name)
    listed, type_parameters = field(declarator.function, "parameters"), take_template_parameters(low)
    context = context_of(low, qualifiers, declarator.name) if qualifiers else low.context
    if qualifiers and low.text(qualifiers[-1]) in low.namespaces:
        context = context._replace(owner=None, classes=())
    context = context._replace(is_const=has_word(low, declarator.function, "const"))
    with in_context(low, context):
        draft = _declare(low, node, bare(last), declarator)
        if not (qualifiers and qualifiers[-1].type == "template_type"):
            draft.type_parameters = type_parameters
        if qualifiers and context.owner is not None and field(node, "type") is not None:
            low.share(context.namespace, draft.name, draft.expr)  # the qualifier may be a namespace
        if not draft.traits & Trait.ANONYMOUS:
            low.source = draft
        low.scope.function, low.context = draft, context._replace(owner=None)
        result = annotation(low, field(node, "type"))
        read_parameters(low, draft, listed)
        draft.declared = trailing_type(low, declarator.function) or layered(low, result, declarator.layers[:-1])
        for part in children(node):
            if part.type in (*_BODIES, "field_initializer_list", "declaration"):
                low.visit(part)
        read_unparsed(low, node.end_byte)
        draft.values = draft.values or [UNKNOWN]


def _declare(low: CppLowering, node: Node, name: Node, declarator: CDeclarator) -> Draft:
    owner, spelled = low.context.owner, spelling(low, name)
    kind = Kind.METHOD if owner else Kind.FUNCTION
    is_pure = field(node, "default_value") is not None or any(
        each.type == "pure_virtual_clause" for each in node.children
    )
    if node.type == "function_definition" or is_pure or (owner and low.context.are_signals):
        draft = define_member(low, name, kind, node)
        draft.signature = low.heading(name.start_byte, (declarator.function or node).end_byte)
        draft.traits |= (Trait.ABSTRACT if is_pure else 0) | (Trait.SOLE if low.is_c else 0)
    else:
        outline = outline_of(low, field(declarator.function or node, "parameters"))
        draft = prototype(low, name, kind, f"{outline},const" if low.context.is_const else outline)
    draft.is_erased = True
    is_static = has_word(low, node, "static")
    if owner is None:
        low.internal |= {spelled} if is_static else set()
        if spelled in _ENTRY_POINTS and not low.context.namespace:
            draft.entry_point = spelled
    elif is_static or not (owner.bases or owner.extends or has_word(low, node, "virtual")):
        draft.traits |= Trait.SEALED | (Trait.STATIC if is_static else 0)
    if owner is not None and spelled.lstrip("~") == owner.name:
        # It is spelled with the name of its class.
        this = low.nodes[low.context.classes[0]]
        assert type(this) is Self
        low.refer(Mention.TYPE, this.type, point(only_child(name) or name))
    key = CONSTRUCTOR if owner is not None and spelled == owner.name else spelled
    publish(low, key, draft, is_static=spelled in low.internal)
    if owner is not None and low.context.is_const:
        draft.receiver = Receiver.READ_ONLY
        low.add_member(owner.qualified_name, CONST + key, draft.expr)
    return draft


def prototype(low: CppLowering, name: Node, kind: str, outline: str = "") -> Draft:
    """It is named by its parameters, so that the member is another one when they change."""
    owner, spelled = low.context.owner, spelling(low, name)
    draft = low.define_as(f"{owner.qualified_name if owner else ''}<>{spelled}({outline})", spelled, kind)
    draft.traits = Trait.ANONYMOUS | Trait.PROTOTYPE
    definition = low.expr(Provided(DEFINITION, spelled, draft.expr))
    low.refer(Mention.IMPORT, definition, point(name), draft.expr, outline)
    return draft


def on_field_initializer(low: CppLowering, node: Node) -> None:
    """The name is that of a field, of a base, or of the class itself."""
    written, *_, values = children(node) * 2
    named, arguments = meaning(low, written), tuple(low.visit_all(children(values)))
    template_arguments(low, qualified_parts(written)[-1])
    name = last_name(written)
    if written.type == "field_identifier" and low.context.classes:
        with in_context(low):
            low.scope.parent = None  # a parameter of the same name does not hide it
            named = unqualified(low, low.text(written))
    low.refer(Mention.READ, named, point(name))
    made = low.expr(Provided(CONSTRUCTED, "", named))
    low.refer(Mention.CALL, made, point(name), low.expr(Call(made, arguments)), aliased=True)


def on_friend_declaration(low: CppLowering, node: Node) -> None:
    with in_context(low, low.context._replace(owner=None)):
        for part in children(node):
            name = taken_apart(field(part, "declarator")).name
            if part.type == "declaration" and name is not None and name.type == "qualified_identifier":
                use(low, name, Mention.READ)
            else:
                low.visit(part)
