"""Rust's syntax: what reads its trees must know, and what the refactorings must."""

from tree_sitter import Node

from ..base.refactoring import DeleteRules, RenameRules, SignatureRules, with_annotation
from ..base.syntax import Syntax, by_field, last_word
from ..base.trees import children
from .exposing import expose

_KEYWORDS = """
    abstract as async await become box break const continue crate do dyn else enum extern false final fn for gen if
    impl in let loop macro match mod move mut override priv pub ref return self Self static struct super trait true try
    type typeof unsafe unsized use virtual where while yield _
"""
_GROUPS = {"use_declaration": "argument", "scoped_use_list": "list"}


def _import_items(node: Node) -> list[Node]:
    if node.type == "use_list":
        return [item for each in children(node) for item in _import_items(each)]
    if node.type in _GROUPS:
        return _import_items(inner) if (inner := node.child_by_field_name(_GROUPS[node.type])) else []
    return [node] if node.parent is not None and node.parent.type in ("use_list", *_GROUPS) else []


def _bound_name(item: Node) -> str:
    """A trait is imported for its methods, and nothing here tells it from a type."""
    name = last_word(item)
    return "" if item.type in ("use_wildcard", "self") or not name[:1].islower() else name


def _counts_by_position(statement: Node) -> bool:
    """A variant before others, in an enum whose variants are numbers."""
    siblings = [each for each in children(statement.parent) if each.type == "enum_variant"]
    is_numbered = any(each.child_by_field_name("value") for each in siblings)
    return (
        statement in siblings[:-1] and is_numbered and not all(each.child_by_field_name("value") for each in siblings)
    )


SYNTAX = Syntax(
    parameter_lists=frozenset({"parameters"}),
    argument_lists=frozenset({"arguments"}),
    declarators=by_field("pattern"),
    import_items=_import_items,
    bound_name=_bound_name,
    needs_types=True,
    shorthands=frozenset({"shorthand_field_initializer", "shorthand_field_identifier"}),
    binding_modifiers=frozenset({"ref", "mutable_specifier"}),
    keys={"scoped_identifier": "name"},
    prefixes=frozenset({"attribute_item"}),
    expose=expose,
)
RENAMING = RenameRules(keywords=frozenset(_KEYWORDS.split()))
SIGNATURES = SignatureRules(
    write_parameter=with_annotation,
    holders=frozenset({"let_declaration", "field_initializer"}),
    adapter=lambda names, declared: (f"|{names}| ", ""),
)
DELETING = DeleteRules(counts_by_position=_counts_by_position)
