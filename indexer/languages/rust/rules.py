"""How names and members are found in Rust."""

from ...resolver.rules import Rules
from .locator import RustLocator
from .members import ImplMembers
from .providers import PROVIDERS

RULES = Rules(
    locator=RustLocator,
    members=ImplMembers(),
    providers=PROVIDERS,
    string_type="str",
    tuple_type="Tuple",
    protocols={
        "iterate": ("into_iter", "next", "unwrap"),
        "index": ("index",),
        "await": ("poll",),
        "dereference": ("deref",),
        "try": ("unwrap",),
    },
    call_method="()",
    extensible=True,
    declared_members=True,
)
