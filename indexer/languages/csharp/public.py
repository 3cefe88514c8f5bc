"""What an assembly offers: its public types, whose parameters a call may name."""

from ...facts import NAMESPACE
from ...resolver.view import Declaration
from ..base.public import PublicNames


class CSharpNames(PublicNames):
    def names_parameters(self) -> bool:
        return True

    def full_name(self, symbol: Declaration) -> str:
        """`Result` and `Result<T>` are two types."""
        spaces = (owner for owner, names in symbol.file.facts.members.items() if symbol.name in names)
        namespace = next((each.removeprefix(NAMESPACE) for each in spaces if each.startswith(NAMESPACE)), "")
        count = len(symbol.definition.type_parameters)
        return f"{namespace}.{symbol.name}".lstrip(".") + (f"<{',' * (count - 1)}>" if count else "")


PUBLIC = CSharpNames
