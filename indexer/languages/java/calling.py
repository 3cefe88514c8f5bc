"""Java counts a call's arguments, and matches an override by the erased types of its parameters."""

from __future__ import annotations

import re

from ...resolver.overloads import shapes_agree
from ..base.calling import Calling, Fault, Invocation, Signature, check_count
from .words import OBJECT_METHODS


def _check_call(now: Signature, before: Signature, invocation: Invocation) -> Fault | None:
    return check_count(now, before, invocation.call)


def _check_override(override: Signature, base: Signature) -> Fault | None:
    if len(override.parameters) != len(base.parameters):
        return Fault("override", "it takes another number of parameters")
    return None if shapes_agree(override.shape, base.shape, "Object") else Fault("override", "its types differ")


_STANDARD = re.compile(
    r"(?:Array|Linked)?List|(?:Hash|Tree|LinkedHash)?(?:Map|Set)|Arrays|Collections?|Collectors|Objects|Optional|Stream"
    r"|BigDecimal|Duration|Instant|LocalDate(?:Time)?|IOException|UUID"
)

CALLING = Calling(
    _check_call,
    _check_override,
    OBJECT_METHODS.__contains__,
    re.compile("(?!)"),
    checks_types=True,
    declares_abstract=True,
    needs_import=lambda name: bool(_STANDARD.fullmatch(name)),
)
