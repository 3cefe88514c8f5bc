"""Java's syntax, for refactorings."""

from __future__ import annotations

import re

from tree_sitter import Node

from ..base.syntax import Declarator, Syntax, type_first
from .members import declarator_of
from .words import KEYWORDS

_CALLED_BY_NAME = r"""(?x)
    main|toString|equals|hashCode|clone|finalize|compareTo|compare|iterator|close|run|call|serialVersionUID
    |(?:read|write)(?:Object|External)|readResolve|readObjectNoData|writeReplace
"""


def _declarators(entry: Node) -> list[Declarator]:
    if entry.type == "receiver_parameter":
        return []
    return [
        Declarator(entry if entry.type == "identifier" else declarator_of(entry).child_by_field_name("name"), entry)
    ]


def _import_items(statement: Node) -> list[Node]:
    is_single = statement.type == "import_declaration" and all(each.type != "asterisk" for each in statement.children)
    return [statement] * is_single


def _property_name(method: str) -> str | None:
    accessor = re.fullmatch(r"(?:get|set|is)([A-Z])(\w*)", method)
    return accessor[1].lower() + accessor[2] if accessor else None


SYNTAX = Syntax(
    keywords=KEYWORDS,
    parameter_lists=frozenset({"formal_parameters", "inferred_parameters"}),
    argument_lists=frozenset({"argument_list"}),
    declarators=_declarators,
    write_parameter=lambda name, type_: type_first(name, type_).strip(),
    import_items=_import_items,
    needs_types=True,
    types_name_files=True,
    property_name=_property_name,
    keys={"field_access": "field", "method_invocation": "name", "element_value_pair": "key"},
    wrappers=frozenset({"field_declaration", "constant_declaration"}),
    name_pattern=re.compile(r"(?:[^\W\d]|\$)[\w$]*"),
    conventional=re.compile(_CALLED_BY_NAME),
)
