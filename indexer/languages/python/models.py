"""Classes whose base makes a constructor of their fields: Pydantic's models, and `TypedDict`."""

import re

from tree_sitter import Node

from ...facts import Trait
from ...facts.builder import Draft
from ..base.trees import children, field, only_child
from .lowering import PythonLowering

_MODELS = re.compile(r"pydantic(?:\.v1|\.main)?\.BaseModel|sqlmodel\.SQLModel")
_TYPED_DICT = re.compile(r"typing(?:_extensions)?\.TypedDict")
_LENIENT = re.compile(r"alias|extra\W+(?:Extra\.)?allow|(?:model|root)_validator\([^)]*(?:before|wrap|pre)|table=True")
_NO_DEFAULT = re.compile(r"(?:\w+\.)?Field\(\s*(?:\.\.\.|\)|\w+=)")
_MAY_BE_LEFT_OUT = re.compile(r"default|NotRequired|Optional|None|\bAny\b")  # the last three in Pydantic 1


def mark_model(low: PythonLowering, draft: Draft, node: Node) -> None:
    """A subclass of a model in another file looks like any class, so the fields of all subclasses are marked."""
    if not draft.bases:
        return
    heading = low.text(field(node, "superclasses"))
    base = low.dotted(getattr(low.nodes.get(draft.bases[0]), "type", 0)) if len(draft.bases) == 1 else ""
    draft.traits |= Trait.MODEL if _MODELS.fullmatch(base) else 0
    draft.traits |= Trait.MODEL | Trait.STRUCTURAL if _TYPED_DICT.fullmatch(base) else 0
    has_fields = False
    for statement in children(field(node, "body")):
        member = only_child(statement) if statement.type == "expression_statement" else None
        hint = low.text(field(member, "type")) if member and member.type == "assignment" else ""
        variable = low.scope.variables.get(low.text(field(member, "left"))) if member and hint else None
        symbol = variable.symbol if variable and "ClassVar" not in hint else None
        if member and symbol and not re.match(r"_|model_config", symbol.name):
            has_fields = True
            is_required = _is_required(hint, low.text(field(member, "right")), "total=False" in heading)
            symbol.traits |= Trait.KEYWORD | (Trait.REQUIRED if is_required else 0)
    is_candidate = has_fields or draft.traits & Trait.MODEL or {"model_config", "Config"} & low.scope.variables.keys()
    if (is_candidate or "table=" in heading) and _LENIENT.search(low.text(node)):
        draft.traits |= Trait.LENIENT


def _is_required(hint: str, value: str, is_partial: bool) -> bool:
    if re.match(r"(?:\w+\.)?Required\[", hint):
        return True
    has_default = value and ("default" in value or not _NO_DEFAULT.match(value))
    return not (has_default or is_partial or _MAY_BE_LEFT_OUT.search(hint))
