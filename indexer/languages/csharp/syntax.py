"""C#'s syntax, for refactorings."""

from __future__ import annotations

import re

from tree_sitter import Node

from ..syntax import Declarator, Syntax, type_first
from .words import KEYWORDS


def _declarators(entry: Node) -> list[Declarator]:
    return [Declarator(entry.child_by_field_name("name"), entry)]


SYNTAX = Syntax(
    keywords=KEYWORDS,
    parameter_lists=frozenset({"parameter_list", "bracketed_parameter_list"}),
    argument_lists=frozenset({"argument_list", "attribute_argument_list"}),
    declarators=_declarators,
    write_parameter=type_first,
    import_items=lambda statement: [],
    needs_types=True,
    conventional=re.compile("Main"),
)
