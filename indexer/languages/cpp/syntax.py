"""The syntax of C and C++: what reads its trees must know, and what the refactorings must."""

import re

from tree_sitter import Node

from ..base.refactoring import DeleteRules, RenameRules, SignatureRules, type_first
from ..base.syntax import Declarator, ImplicitUses, Preprocessor, Syntax
from .arguments import distant_arguments
from .declarators import taken_apart
from .words import KEYWORDS

_AROUND_A_NAME = """
    qualified_identifier template_function function_declarator pointer_declarator reference_declarator array_declarator
    parenthesized_declarator init_declarator declaration field_declaration function_definition type_definition
    friend_declaration template_declaration
"""
_ELLIPSIS = re.compile(rb"(,\s*)\.\.\.(?=\s*\))")  # the grammar of C++ gives it no node


def _declarators(entry: Node) -> list[Declarator]:
    if entry.text == b"void":
        return []
    if entry.text == b"___":
        return [Declarator(None, entry)]
    name = entry if entry.type == "identifier" else taken_apart(entry.child_by_field_name("declarator")).name
    return [Declarator(name, entry)]


def _import_items(statement: Node) -> list[Node]:
    is_single = statement.type == "using_declaration" and all(each.type != "namespace" for each in statement.children)
    return [statement] if is_single else []


SYNTAX = Syntax(
    parameter_lists=frozenset({"parameter_list", "preproc_params"}),
    argument_lists=frozenset({"argument_list"}),
    declarators=_declarators,
    import_items=_import_items,
    needs_types=True,
    expose=lambda code: _ELLIPSIS.sub(rb"\1___", code),
    spreads=frozenset({"parameter_pack_expansion"}),
    keys={"field_expression": "field", "qualified_identifier": "name"},
    wrappers=frozenset(_AROUND_A_NAME.split()),
)
IMPLICIT_USES = ImplicitUses(
    conventional=re.compile(r"_[A-Z_]\w*|main|begin|end|swap|what|SetUp\w*|TearDown\w*|PrintTo|operator\b.*|~.*")
)
RENAMING = RenameRules(keywords=KEYWORDS)
SIGNATURES = SignatureRules(
    write_parameter=type_first, plain_parameters=lambda path: "void" if path.endswith(".c") else None
)
DELETING = DeleteRules(
    counts_by_position=lambda statement: statement.type == "enumerator" and statement.next_named_sibling is not None
)
PREPROCESSOR = Preprocessor(
    frozenset({"preproc_function_def"}),
    re.compile(r"\b[A-Z][A-Z0-9]*_[A-Z0-9_]+\b|\b__\w+|^\s*#\s*(?:if|else|endif)", re.MULTILINE),
    distant_arguments,
)
