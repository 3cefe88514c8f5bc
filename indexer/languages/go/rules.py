"""How names and members are found in Go."""

from ...resolver.rules import Rules
from .locator import GoLocator

RULES = Rules(
    locator=GoLocator,
    string_type="string",
    tuple_type="slice",
    protocols={"iterate": ("item",), "index": ("item",), "first of range": ("first",)},
    call_method="()",
    package_wide=True,
    embeds=True,
)
