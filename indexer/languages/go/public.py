"""What a Go module offers: the names with a capital, in each package that is neither `main` nor internal."""

from ...folders import folder_of
from ...resolver.view import Declaration
from ..base.public import PublicNames


class GoNames(PublicNames):
    def full_name(self, symbol: Declaration) -> str:
        return f"{folder_of(symbol.file.path).rstrip('/') or symbol.file.facts.package}.{symbol.name}"


PUBLIC = GoNames
