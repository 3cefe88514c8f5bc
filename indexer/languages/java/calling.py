"""Java counts a call's arguments, and matches an override by the erased types of its parameters."""

import re

from ...facts import Visibility
from ...resolver.hierarchy import Hierarchy
from ...resolver.view import Declaration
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

    def can_see(self, hierarchy: Hierarchy, symbol: Declaration, user: Declaration) -> bool | None:
        """What is private is seen in all of its file, and what is protected in all of its package."""
        visibility = symbol.definition.visibility
        if visibility <= Visibility.PRIVATE:
            return symbol.file is user.file
        if symbol.file.facts.package == user.file.facts.package:
            return True
        return visibility != Visibility.INTERNAL and super().can_see(hierarchy, symbol, user)


CALLING = JavaCalling()
