"""Go's syntax: what reads its trees must know, and what the refactorings must."""

import re

from tree_sitter import Node

from ..base.refactoring import DeleteRules, RenameRules, SignatureRules
from ..base.syntax import Declarator, ImplicitUses, Syntax
from ..base.trees import children
from .statements import USUAL_NAME

_KEYWORDS = """
    break case chan const continue default defer else fallthrough for func go goto if import interface map package
    range return select struct switch type var
"""


def _declarators(entry: Node) -> list[Declarator]:
    names = [each for each in entry.children_by_field_name("name") if each.is_named]
    if len(names) < 2:
        return [Declarator(next(iter(names), None), entry)]
    return [Declarator(name, name, entry.child_by_field_name("type")) for name in names]


def _import_items(statement: Node) -> list[Node]:
    if statement.type == "import_spec":
        return [statement]
    is_group = statement.type in ("import_declaration", "import_spec_list")
    return [item for each in children(statement) for item in _import_items(each)] if is_group else []


def _bound_name(item: Node) -> str:
    first = (item.named_children[0].text or b"").decode(errors="replace")
    if item.named_child_count > 1:
        return "" if first in ("_", ".") else first
    return usual[1] if (usual := USUAL_NAME.fullmatch(first[1:-1])) else ""


def _counts_by_position(statement: Node) -> bool:
    """A constant before others that are counted, or a field of a struct that its file fills without keys."""
    if statement.type == "const_spec" and statement.parent is not None:
        return b"iota" in (statement.parent.text or b"") and children(statement.parent)[-1] != statement
    root = owner = statement
    while root.parent is not None:
        owner, root = (root if root.type == "type_spec" else owner), root.parent
    name = re.escape(owner.named_children[0].text or b"")
    return statement.type == "field_declaration" and bool(
        re.search(rb"\b%s\{\s*[^\s:}][^:}]*\}" % name, root.text or b"")
    )


def _adapter(names: str, declared: str) -> tuple[str, str] | None:
    """A type of another package may not be imported here."""
    if not declared or "." in declared:
        return None
    gives_nothing = re.fullmatch(r"\([^()]*\)", declared)
    return f"func{declared} {{ {'' if gives_nothing else 'return '}", " }"


SYNTAX = Syntax(
    parameter_lists=frozenset({"parameter_list"}),
    argument_lists=frozenset({"argument_list"}),
    declarators=_declarators,
    import_items=_import_items,
    bound_name=_bound_name,
    needs_types=True,
    spreads=frozenset({"variadic_argument"}),
    keys={"selector_expression": "field"},
    wrappers=frozenset({"type_declaration", "const_declaration", "var_declaration", "var_spec_list"}),
)
IMPLICIT_USES = ImplicitUses(
    conventional=re.compile(
        r"init|String|GoString|Error|Unwrap|Is|As|Format|Read|Write|Close|Seek|Flush|ServeHTTP|Len|Less|Swap|Set|Type|Scan"
        r"|Value|(?:Unm|M)arshal\w+"
    )
)
RENAMING = RenameRules(keywords=frozenset(_KEYWORDS.split()))
SIGNATURES = SignatureRules(
    write_parameter=lambda name, type_: f"{name} {type_}".strip(),
    holders=frozenset({"literal_element"}),
    adapter=_adapter,
)
DELETING = DeleteRules(counts_by_position=_counts_by_position)
