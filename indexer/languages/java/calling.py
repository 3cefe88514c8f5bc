"""Java counts a call's arguments, and matches an override by the erased types of its parameters."""

from __future__ import annotations

import re
from functools import partial

from ..base.calling import Calling, check_count, check_erased_types
from .words import OBJECT_METHODS

_STANDARD = re.compile(
    r"(?:Array|Linked)?List|(?:Hash|Tree|LinkedHash)?(?:Map|Set)|Arrays|Collections?|Collectors|Objects|Optional|Stream"
    r"|BigDecimal|Duration|Instant|LocalDate(?:Time)?|IOException|UUID"
)

CALLING = Calling(
    check_count,
    partial(check_erased_types, top_type="Object"),
    OBJECT_METHODS.__contains__,
    re.compile("(?!)"),
    checks_types=True,
    declares_abstract=True,
    needs_import=lambda name: bool(_STANDARD.fullmatch(name)),
)
