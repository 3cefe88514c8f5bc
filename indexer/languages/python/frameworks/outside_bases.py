"""The methods that a base from outside the repository calls. A class uses those that it has."""

import re

from .....graph.model import Kind
from ....channels.clients import METHODS
from ....facts import Mention
from ....facts.builder import Draft, FactsBuilder
from ....facts.expressions import Provided
from ....resolver.evaluator import Evaluator
from ....resolver.values import Items
from ....resolver.view import Declaration, File
from ...base.framework import Framework
from ..bases import ancestor_names

_VERBS = "|".join(METHODS)
# By the end of a base's name.
_HOOKS = {
    r"View|ViewSet|Resource|Feed|Mixin": rf"{_VERBS}|dispatch(?:_request)?|setup|get_\w+|form_(?:in)?valid|test_func"
    r"|has_permission|handle_no_permission|render_to_response|perform_\w+|list|create|retrieve|(?:partial_)?update"
    r"|destroy|(?:filter|paginate)_queryset|items?(?:_\w+)?",
    r"Form|FormSet": r"clean(?:_\w+)?|validate(?:_\w+)?|save",
    r"Serializer": r"validate(?:_\w+)?|get_\w+|create|update|to_representation|to_internal_value",
    r"Admin|Inline|ListFilter": r"(?:get|has|save|delete|formfield|response)_\w+|\w+_view|lookups|queryset",
    r"Field|Widget|Input": r"to_python|from_db_value|get_(?:db_)?prep_value|pre_save|validate|clean|render|get_context"
    r"|(?:pre|post)_validate|process_(?:form)?data|value_from_datadict|format_value|to_representation|to_internal_value",
    r"Command": r"handle|add_arguments",
    r"Node": r"render",
    r"Permission|Authentication": r"has_(?:object_)?permission|authenticate\w*",
    r"Thread|Process": r"run",
    r"Handler|Formatter|Filter": r"emit|format|filter|do_[A-Z]+",
    r"JSONEncoder": r"default",
    r"HTMLParser": r"handle_\w+",
    r"NodeVisitor|NodeTransformer": r"visit_\w+|generic_visit",
}
_BY_BASE = [(re.compile(f"(?:{base})$"), re.compile(methods)) for base, methods in _HOOKS.items()]
_PROVIDER = "hooks"


def _on_class(builder: FactsBuilder, draft: Draft) -> None:
    builder.refer_from(draft, Mention.HOOK, builder.expr(Provided(_PROVIDER, "", draft.expr)), draft.at)


def _hooks(evaluator: Evaluator, file: File, use: Provided) -> Items:
    hierarchy, [declaration] = evaluator.hierarchy, evaluator.lookup(file, use.context)
    if type(declaration) is not Declaration or not hierarchy.mro(declaration).has_external_base:
        return ()
    types = list(hierarchy.mro(declaration).types)
    outside = set(ancestor_names(evaluator, declaration)) - {each.name for each in types[1:]}
    patterns = [methods for base, methods in _BY_BASE if any(map(base.search, outside))]
    names = {
        name: None for each in types if patterns for name in evaluator.view.member_names(each.file, each.qualified_name)
    }
    methods = (each for name in names for each in hierarchy.definers(types, name)[:1] if each.kind == Kind.METHOD)
    return tuple(each for each in methods if any(one.fullmatch(each.name) for one in patterns) or _is_an_action(each))


def _is_an_action(method: Declaration) -> bool:
    """Of a view set or an admin class."""
    nodes = method.file.nodes
    callees = (nodes.get(getattr(nodes.get(each), "callee", each)) for each in method.definition.decorators)
    return any(getattr(each, "name", "") in ("action", "display") for each in callees)


FRAMEWORK = Framework(on_class=_on_class, providers={_PROVIDER: _hooks})
