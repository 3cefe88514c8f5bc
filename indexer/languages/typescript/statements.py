"""Imports, exports and control flow, and the three grammars."""

from collections.abc import Sequence

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import MODULE, WHOLE_MODULE, Mention, Trait
from ...facts.expressions import AWAIT, ITERATE, UNKNOWN, Element, Expr, Import
from ..base.trees import children, field, only_child, point, rows
from .aliases import ALIASES, aliases_in_code
from .declarations import declaration_in, declared_names, named_value, read_block
from .expressions import FUNCTIONS, narrowing, typed, unwrapped
from .functions import bind_pattern, decorate, has_keyword, names_in
from .lowering import TypeScriptLowering
from .scopes import ambient_named
from .types import annotation


def read_module(low: TypeScriptLowering, statements: Sequence[Node]) -> None:
    for statement in statements:
        if statement.type == "import_statement":
            _import(low, statement)
    read_block(low, [statement for statement in statements if statement.type != "import_statement"])
    if aliases := aliases_in_code(low.code, statements):
        low.offer(ALIASES, aliases)
    is_module = any(statement.type in ("import_statement", "export_statement") for statement in statements)
    if not is_module and any(statement.type == "ambient_declaration" for statement in statements):
        _offer_globals(low)


def on_ambient_declaration(low: TypeScriptLowering, node: Node) -> None:
    inner = only_child(node)
    if inner is None or inner.type != "statement_block":
        low.visit(inner)
        return
    with low.inside():  # `declare global { ... }`
        low.scope.owner = low.module
        read_block(low, children(inner))
        _offer_globals(low)


def _offer_globals(low: TypeScriptLowering) -> None:
    for name, variable in low.scope.variables.items():
        if low.dotted(variable.value) in low.drafts:
            low.offer(ambient_named(name), low.dotted(variable.value))


def _module_named(low: TypeScriptLowering, node: Node) -> str | None:
    source = field(node, "source")
    if source is None:
        return None
    module = low.text(source)[1:-1]
    low.refer(Mention.IMPORT, low.expr(Import(module)), point(source))
    return module


def _imported(low: TypeScriptLowering, module: str, name: str, node: Node) -> Expr:
    expr = low.expr(Import(module, name))
    if name:
        low.refer(Mention.IMPORT, expr, point(node))
    return expr


def _import(low: TypeScriptLowering, node: Node) -> None:
    clause = only_child(node)
    if clause is None or (module := _module_named(low, node) or _module_named(low, clause)) is None:
        return
    for part in children(clause):
        if part.type == "identifier":
            name = WHOLE_MODULE if clause.type == "import_require_clause" else "default"
            low.bind_name(low.text(part), _imported(low, module, name, part))
        elif part.type == "namespace_import":
            low.bind_name(low.text(only_child(part)), _imported(low, module, "", part))
        elif part.type == "named_imports":
            for name, alias, at in _specifiers(low, part):
                low.bind_name(alias, _imported(low, module, name, at))


def _specifiers(low: TypeScriptLowering, listed: Node) -> list[tuple[str, str, Node]]:
    found = []
    for specifier in children(listed):
        name = field(specifier, "name") or specifier
        alias = field(specifier, "alias") or name
        found.append((low.text(name).strip("'\""), low.text(alias).strip("'\""), name))
    return found


def on_export_statement(low: TypeScriptLowering, node: Node) -> None:
    declaration, value = field(node, "declaration"), field(node, "value")
    module = _module_named(low, node)
    parts = [part for part in children(node) if part.type not in ("string", "decorator")]
    if declaration is not None:
        low.visit(declaration)
        for name in map(low.text, declared_names(declaration_in(node))):
            _export_variable(low, "default" if has_keyword(node, "default") else name, name)
            for decorator in node.children_by_field_name("decorator"):
                _decorate_exported(low, name, decorator)
    elif value is not None:
        _export(low, "default", _default_value(low, node, value))
    elif not parts:
        low.facts.stars += (module,) if module else ()
    elif parts[0].type == "namespace_export" and module:
        _export(low, low.text(only_child(parts[0])), low.expr(Import(module)))
    elif parts[0].type == "export_clause":
        for name, alias, at in _specifiers(low, parts[0]):
            _export(
                low,
                alias,
                _imported(low, module, name, at) if module else low.read_name(name, point(at), Mention.IMPORT),
            )
    elif has_keyword(node, "="):
        _export(low, WHOLE_MODULE, low.visit(parts[0]))


def _decorate_exported(low: TypeScriptLowering, name: str, decorator: Node) -> None:
    if (variable := low.scope.find(name)) and (draft := low.drafts.get(low.dotted(variable.value))):
        with low.within(draft):
            decorate(low, draft, decorator)


def _default_value(low: TypeScriptLowering, statement: Node, value: Node) -> Expr:
    inner = unwrapped(value) or value
    if inner.type in FUNCTIONS or inner.type == "class":
        return named_value(low, inner, "default", inner, statement).expr
    if inner.type == "identifier":
        return low.read_name(low.text(inner), point(inner), Mention.IMPORT)
    with low.within():
        draft = low.source = low.define("default", Kind.CONSTANT, point(value), rows(statement))
        draft.signature = "default = " + low.first_line(value.start_byte, value.end_byte)
        draft.values.append(typed(low, value, UNKNOWN))
    return draft.expr


def _export_variable(low: TypeScriptLowering, exported: str, name: str) -> None:
    if variable := low.scope.find(name):
        _export(low, exported, variable.value)


def _export(low: TypeScriptLowering, name: str, value: Expr) -> None:
    if low.scope is low.top:
        low.add_member(MODULE, name, value)
        if (draft := low.drafts.get(low.dotted(value))) and draft.expr == value:
            draft.traits |= Trait.EXPORTED


def on_statement_block(low: TypeScriptLowering, node: Node) -> None:
    with low.inside():
        read_block(low, node.named_children)


def on_if_statement(low: TypeScriptLowering, node: Node) -> None:
    low.visit(condition := field(node, "condition"))
    consequence, alternative = field(node, "consequence"), field(node, "alternative")
    low.choose(consequence, alternative, *narrowing(low, condition))


def on_switch_case(low: TypeScriptLowering, node: Node) -> None:
    low.branches.enter()
    read_block(low, node.named_children)
    low.branches.merge([low.branches.leave(), {}])


on_switch_default = on_switch_case


def on_for_statement(low: TypeScriptLowering, node: Node) -> None:
    low.branches.enter()
    on_statement_block(low, node)
    low.branches.merge([low.branches.leave(), {}])


on_while_statement = on_for_statement


def on_for_in_statement(low: TypeScriptLowering, node: Node) -> None:
    element = low.expr(Element(low.visit(field(node, "right")), ITERATE))
    if low.text(field(node, "operator")) == "in":
        element = low.builtin("String")
    value = low.expr(Element(element, AWAIT)) if has_keyword(node, "await") else element
    _bind_and_read(low, field(node, "left"), value, node, declares=field(node, "kind") is not None)


def on_catch_clause(low: TypeScriptLowering, node: Node) -> None:
    caught = annotation(low, field(node, "type"))
    _bind_and_read(low, field(node, "parameter"), caught, node, declares=True)


def _bind_and_read(low: TypeScriptLowering, pattern: Node | None, value: Expr, statement: Node, declares: bool) -> None:
    with low.inside():
        for name in names_in(pattern) if declares else ():
            low.scope.declare(low.text(name))
        bind_pattern(low, pattern, value)
        low.branches.merge([low.branch(field(statement, "body")), {}])
