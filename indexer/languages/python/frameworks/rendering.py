"""What Python code gives to the templates of Django and Jinja: variables, filters, tags and functions."""

from ....channels import files, templates
from ....facts import MODULE
from ....facts.builder import Draft, FactsBuilder, Literal
from ....facts.expressions import UNKNOWN, Call, Expr, Keyed, Provided, Union
from ....folders import folder_of
from ....resolver.evaluator import Evaluator
from ....resolver.values import Items
from ....resolver.view import File
from ...base.framework import CallSite, Framework, argument, decorators, literals_of, making_of, receiver_of, strings_in

LIBRARY = "template library"
_HELPERS = {
    **dict.fromkeys(("filter", "template_filter", "app_template_filter", "add_template_filter"), "filter"),
    **dict.fromkeys(("tag", "simple_tag", "simple_block_tag", "inclusion_tag"), "tag"),
    **dict.fromkeys(("template_global", "app_template_global", "add_template_global"), "function"),
    **dict.fromkeys(("template_test", "app_template_test", "add_template_test"), "test"),
}
_TABLES = {"filters": "filter", "globals": "function", "tests": "test"}  # of Jinja's environment
_RENDERS = r"render(?:_to_(?:string|response)|_template)?|get_template|stream_template|(?:Simple)?TemplateResponse"


def _is_a_library(builder: FactsBuilder, callee: Expr) -> bool:
    """Django's words are common ones, so they count only on a `Library`."""
    if "template" in builder.last_name(callee):
        return True
    made = making_of(builder, library := receiver_of(builder, callee))
    return builder.last_name(library) == "register" or bool(made and builder.last_name(made.callee) == "Library")


def _on_definition(builder: FactsBuilder, draft: Draft) -> None:
    for dotted, call in decorators(builder, draft):
        decorator = dotted.rpartition(".")[2]
        if decorator.endswith("context_processor"):
            templates.offer_processor(builder, draft.expr)
        elif decorator in _HELPERS and _is_a_library(builder, call.callee):
            is_inclusion = decorator == "inclusion_tag"
            name = builder.text_of(argument(call, None if is_inclusion else 0, "name"))
            templates.offer_helper(builder, _HELPERS[decorator], name or draft.name, draft.expr)
            if is_inclusion and (template := builder.text_of(argument(call, 0, "filename"))):
                templates.give(builder, template, builder.expr(Call(draft.expr)))


def _register(builder: FactsBuilder, site: CallSite) -> None:
    """`register.filter("money", money)` and `app.add_template_filter(money)`."""
    functions = [each for each in site.call.arguments if builder.text_of(each) is None and builder.dotted(each)]
    if functions and _is_a_library(builder, site.call.callee):
        names = filter(None, map(builder.text_of, (*site.call.arguments, argument(site.call, None, "name"))))
        templates.offer_helper(builder, _HELPERS[site.name], next(names, builder.last_name(functions[0])), functions[0])


def _store(builder: FactsBuilder, table: Expr, key: Literal, stored: Expr) -> None:
    if stored:
        templates.offer_helper(builder, _TABLES[builder.last_name(table)], key.text, stored)


def _update(builder: FactsBuilder, site: CallSite) -> None:
    if kind := _TABLES.get(builder.last_name(receiver_of(builder, site.call.callee))):
        for name, value in (*site.call.keywords, *getattr(builder.nodes.get(argument(site.call, 0)), "entries", ())):
            templates.offer_helper(builder, kind, name, value)


def _render(builder: FactsBuilder, site: CallSite) -> None:
    for name in (each for at in range(min(2, len(site.call.arguments))) for each in literals_of(builder, site, at)):
        files.require(builder, name.text, name.at)


def _on_module(builder: FactsBuilder) -> None:
    """Any call that is given the name of a template may render it, with its keywords and its other arguments."""
    if not builder.notes[files.MENTIONED]:
        return
    for call in [each for each in builder.nodes.values() if type(each) is Call]:
        given = [*call.arguments, *(value for _, value in call.keywords)]
        loaded = (
            builder.nodes.get(receiver_of(builder, call.callee)) if builder.last_name(call.callee) == "render" else None
        )
        names = _templates_in(builder, [*given, *getattr(loaded, "arguments", ())])
        mappings = [each for each in (*given, *call.unpacked) if type(builder.nodes.get(each)) in (Keyed, Call, Union)]
        if names and (mappings or call.keywords):
            context = builder.expr(Keyed(UNKNOWN, call.keywords, tuple(mappings)))
            for name in names:
                templates.give(builder, name, context)


def _templates_in(builder: FactsBuilder, values: list[Expr]) -> list[str]:
    texts = (
        text for each in values if type(builder.nodes.get(each)) is not Keyed for text in strings_in(builder, each)
    )
    return [each for each in dict.fromkeys(texts) if files.file_name(each)]


def _library(evaluator: Evaluator, file: File, use: Provided) -> Items:
    """For `{% load name %}`."""
    view = evaluator.view
    paths = (each for each in view.files_named(f"{use.name}.py") if folder_of(each).endswith("templatetags/"))
    return tuple(filter(None, (view.declaration(view.file(each), MODULE) for each in paths)))


FRAMEWORK = Framework(
    on_definition=_on_definition,
    on_call={**dict.fromkeys(_HELPERS, _register), "update": _update},
    on_call_like={_RENDERS: _render},
    on_key=dict.fromkeys(_TABLES, _store),
    on_module=_on_module,
    providers={LIBRARY: _library},
)
