"""How names and members are found in TypeScript and JavaScript."""

from ...facts import Trait
from ...resolver import Declaration
from ...resolver.members import Members
from ...resolver.rules import Rules
from ...resolver.subtyping import Subtyping
from .locator import NodeLocator
from .scopes import ScriptScopes


class _ClassMembers(Members):
    def on_class(self, name: str) -> str:
        """A class and its instances may each have a member of one name."""
        return f"static {name}"


class _Structural(Subtyping):
    def is_met_by_literals(self, member: Declaration) -> bool:
        return bool(member.traits & Trait.ABSTRACT)


RULES = Rules(
    locator=NodeLocator,
    scopes=ScriptScopes(),
    members=_ClassMembers(),
    subtyping=_Structural(),
    string_type="String",
    tuple_type="Array",
    protocols={"iterate": ("$item",), "index": ("$index",), "await": ("$awaited",)},
    constructors=("constructor",),
    call_method="()",
    missing_method="$index",
    setters=("Object.defineProperty", "Reflect.defineProperty", "Reflect.set"),
)
