"""Java counts a call's arguments, and matches an override by the erased types of its parameters."""

import re

from ..base.calling import Calling
from .words import OBJECT_METHODS


class JavaCalling(Calling):
    canary = 'class ImpactCanary { int canary = ""; }'
    builtins = re.compile("|".join(OBJECT_METHODS))
    standard_names = re.compile(
        r"(?:Array|Linked)?List|(?:Hash|Tree|LinkedHash)?(?:Map|Set)|Arrays|Collections?|Collectors|Objects|Optional|Stream"
        r"|BigDecimal|Duration|Instant|LocalDate(?:Time)?|IOException|UUID"
    )
    checks_types = declares_abstract = True


CALLING = JavaCalling()
