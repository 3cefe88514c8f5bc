"""How names and members are found in Go."""

from ...resolver.rules import Rules
from .locator import GoLocator
from .scopes import PackageScopes
from .subtyping import Embedding

RULES = Rules(
    locator=GoLocator,
    scopes=PackageScopes(),
    subtyping=Embedding(),
    string_type="string",
    tuple_type="slice",
    protocols={"iterate": ("item",), "index": ("item",), "first of range": ("first",)},
    call_method="()",
    declared_members=True,
    shared_names=True,
)
