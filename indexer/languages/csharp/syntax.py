"""C#'s syntax: what reads its trees must know, and what the refactorings must."""

import re

from tree_sitter import Node

from ..base.refactoring import DeleteRules, RenameRules, SignatureRules, type_first
from ..base.syntax import Declarator, ImplicitUses, Syntax
from .words import KEYWORDS

_ARGUMENTS = ("argument", "attribute_argument")
_CALLED_BY_NAME = r"""(?x)
    Main|ToString|Equals|GetHashCode|CompareTo|Compare|Clone|Dispose(?:Async)?|Deconstruct|PrintMembers
    |Get(?:Async)?Enumerator|MoveNext(?:Async)?|Current|GetAwaiter|GetResult|IsCompleted
    |Configure(?:Services)?|Invoke(?:Async)?|On(?:Get|Post|Put|Delete)\w*
"""


def _declarators(entry: Node) -> list[Declarator]:
    return [Declarator(entry if entry.type == "implicit_parameter" else entry.child_by_field_name("name"), entry)]


def _counts_by_position(statement: Node) -> bool:
    following = statement.next_named_sibling if statement.type == "enum_member_declaration" else None
    while following is not None and following.is_extra:
        following = following.next_named_sibling
    return following is not None and following.child_by_field_name("value") is None


SYNTAX = Syntax(
    parameter_lists=frozenset({"parameter_list", "bracketed_parameter_list"}),
    argument_lists=frozenset({"argument_list", "attribute_argument_list"}),
    declarators=_declarators,
    needs_types=True,
    is_keyword=lambda argument: argument.type in _ARGUMENTS and argument.child_by_field_name("name") is not None,
    keys=dict.fromkeys(
        ("member_access_expression", "member_binding_expression", "qualified_name", *_ARGUMENTS), "name"
    ),
    wrappers=frozenset({"variable_declaration", "field_declaration", "event_field_declaration", "global_statement"}),
    # The grammar gives a parameter with `params` no node, and this is a modifier of the same length.
    expose=lambda code: re.sub(rb"\bparams\b", b"scoped", code),
)
IMPLICIT_USES = ImplicitUses(conventional=re.compile(_CALLED_BY_NAME))
RENAMING = RenameRules(keywords=KEYWORDS, implied_suffix="Attribute")
SIGNATURES = SignatureRules(
    write_parameter=type_first,
    keyword_form="{name}: {value}",
    holders=frozenset({"argument"}),
    adapter=lambda names, declared: (f"({names}) => ", ""),
)
DELETING = DeleteRules(counts_by_position=_counts_by_position)
