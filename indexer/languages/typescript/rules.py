"""How names and members are found in TypeScript and JavaScript."""

from ...resolver.rules import Rules
from .locator import NodeLocator

RULES = Rules(
    locator=NodeLocator,
    string_type="String",
    tuple_type="Array",
    protocols={"iterate": ("$item",), "index": ("$index",), "await": ("$awaited",)},
    constructors=("constructor",),
    call_method="()",
    missing_method="$index",
    setters=("Object.defineProperty", "Reflect.defineProperty", "Reflect.set"),
    static_prefix="static ",
    surplus_arguments=True,
    typed_rest=True,
    shared_globals=True,
)
