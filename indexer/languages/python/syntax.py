"""Python's syntax: what reads its trees must know, and what the refactorings must."""

import keyword
import re

from tree_sitter import Node

from ..base.refactoring import DeleteRules, RenameRules, SignatureRules, with_annotation
from ..base.syntax import Declarator, ImplicitUses, Syntax, last_word
from .frameworks.click_options import follow_parameter
from .mapped import derived_names

_PLAIN_DECORATORS = r"(?:static|class|abstract)method|overload|override|final|cache|lru_cache|.*manager"
_NOT_ON_IMPORT = rb"(?:\w+\.)?TYPE_CHECKING|__name__ *== *.__main__."


def _declarators(entry: Node) -> list[Declarator]:
    name = entry
    while name.named_child_count:
        name = name.named_children[0]
    return [Declarator(name if name.type == "identifier" else None, entry)]


def _bound_name(item: Node) -> str:
    words = (item.text or b"").decode(errors="replace").replace(".", " ").split()
    if item.type != "aliased_import":
        return words[0]
    return "" if words[0] == words[-1] else last_word(item)  # `a as a` is there to be exported


def _import_items(statement: Node) -> list[Node]:
    is_import = statement.type in ("import_statement", "import_from_statement")
    return statement.children_by_field_name("name") if is_import else []


def _defers(node: Node) -> bool:
    statement = node.parent if node.type == "block" else None
    condition = statement.child_by_field_name("condition") if statement else None
    is_guarded = condition is not None and re.fullmatch(_NOT_ON_IMPORT, condition.text or b"") is not None
    return is_guarded or node.type in ("function_definition", "lambda")


SYNTAX = Syntax(
    parameter_lists=frozenset({"parameters", "lambda_parameters"}),
    argument_lists=frozenset({"argument_list", "generator_expression"}),
    declarators=_declarators,
    import_items=_import_items,
    bound_name=_bound_name,
    marks=frozenset({"positional_separator", "keyword_separator"}),
    is_keyword=lambda argument: argument.type == "keyword_argument",
    spreads=frozenset({"list_splat", "dictionary_splat"}),
    keys={"keyword_argument": "name", "attribute": "attribute"},
    rebinders=frozenset({"global_statement", "nonlocal_statement"}),
    wrappers=frozenset({"decorated_definition", "expression_statement"}),
    defers=_defers,
)
IMPLICIT_USES = ImplicitUses(
    # Libraries take any object that looks like a file, a serializer or a mapping.
    conventional=re.compile(
        r"__\w+__|_repr_\w+_|(?:setUp|tearDown)(?:Class)?|read(?:line|into)?|write(?:lines)?|flush|seek|tell|close|fileno"
        r"|loads?|dumps?|keys|pytest_\w+"
    ),
    markers=re.compile(rf"{_PLAIN_DECORATORS}|(?:cached_)?property|[gs]etter|deleter|wraps|dataclass"),
    derived_names=derived_names,
)
RENAMING = RenameRules(frozenset(keyword.kwlist))
SIGNATURES = SignatureRules(
    write_parameter=with_annotation,
    keyword_form="{name}={value}",
    holders=frozenset({"keyword_argument", "pair"}),
    adapter=lambda names, declared: (f"lambda {names}".strip() + ": ", ""),
    introspection=("locals",),
    follow_parameter=follow_parameter,
    plain_decorators=re.compile(_PLAIN_DECORATORS),
)
DELETING = DeleteRules(empty_block="pass")
