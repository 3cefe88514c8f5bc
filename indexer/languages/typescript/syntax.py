"""The syntax of TypeScript and JavaScript: what reads its trees must know, and what the refactorings must."""

import re

from tree_sitter import Node

from ..base.refactoring import DeleteRules, RenameRules, SignatureRules, with_annotation
from ..base.syntax import ImplicitUses, Syntax, by_field, last_word
from ..base.trees import children

_KEYWORDS = """
    await break case catch class const continue debugger default delete do else enum export extends false finally for
    function if implements import in instanceof interface let new null package private protected public return static
    super switch this throw true try typeof var void while with yield
"""
_GROUPS = ("import_clause", "named_imports", "export_clause")


def _import_items(statement: Node) -> list[Node]:
    if statement.type not in ("import_statement", "export_statement", *_GROUPS):
        return []
    parts = children(statement)
    own = [each for each in parts if each.type not in _GROUPS and statement.type in _GROUPS]
    return own + [item for each in parts if each.type in _GROUPS for item in _import_items(each)]


def _is_export_key(shorthand: Node) -> bool:
    assignment = shorthand.parent and shorthand.parent.parent
    left = assignment and assignment.child_by_field_name("left")
    return left is not None and left.text == b"module.exports"


def _closing_name(name: Node) -> Node | None:
    tag = name.parent and (name.parent.parent if name.parent.type == "member_expression" else name.parent)
    closing = tag and tag.type == "jsx_opening_element" and tag.parent and tag.parent.child_by_field_name("close_tag")
    if not (tag and closing and (opened := tag.child_by_field_name("name")) and closing.named_children):
        return None
    start = closing.named_children[0].start_byte + name.start_byte - opened.start_byte
    return closing.descendant_for_byte_range(start, start + 1)


def _defers(node: Node) -> bool:
    if node.type in ("import_statement", "export_statement", "import_specifier", "export_specifier"):
        return any(each.type == "type" for each in node.children)
    is_dynamic = node.type == "call_expression" and node.children[0].type == "import"
    return is_dynamic or node.type in ("arrow_function", "function_declaration", "function_expression", "class_body")


SYNTAX = Syntax(
    parameter_lists=frozenset({"formal_parameters"}),
    argument_lists=frozenset({"arguments"}),
    declarators=by_field("pattern", "left"),
    import_items=_import_items,
    bound_name=lambda item: "" if item.type == "export_specifier" else last_word(item),
    spreads=frozenset({"spread_element"}),
    shorthands=frozenset({"shorthand_property_identifier", "shorthand_property_identifier_pattern"}),
    keys={"pair": "key", "pair_pattern": "key", "property_signature": "name", "member_expression": "property"},
    wrappers=frozenset(
        {"export_statement", "ambient_declaration", "lexical_declaration", "variable_declaration"}
        | {"expression_statement", "assignment_expression", "member_expression"}
    ),
    prefixes=frozenset({"decorator"}),
    defers=_defers,
)
IMPLICIT_USES = ImplicitUses(
    conventional=re.compile(
        r"constructor|toString|toJSON|valueOf|then|handleEvent|\[.*|jsxDEV|ElementType|Intrinsic(?:Elements|Attributes)"
    )
)
RENAMING = RenameRules(
    keywords=frozenset(_KEYWORDS.split()),
    member_keywords=frozenset(),
    name_pattern=re.compile(r"#?(?:[^\W\d]|\$)[\w$]*"),
    twin=_closing_name,
    is_export_key=_is_export_key,
)
SIGNATURES = SignatureRules(
    write_parameter=with_annotation,
    omitted_argument="undefined",
    holders=frozenset({"pair"}),
    adapter=lambda names, declared: (f"({names}) => ", ""),
    introspection=("arguments",),
)
DELETING = DeleteRules(
    counts_by_position=lambda member: (
        member.parent is not None
        and member.parent.type == "enum_body"
        and any(
            each.type == "property_identifier" and each.start_byte > member.start_byte
            for each in member.parent.children
        )
    )
)
