"""How names and members are found in C#."""

from ...resolver.rules import Rules
from . import CONSTRUCTOR, INDEXER
from .overloads import choose
from .providers import PROVIDERS

RULES = Rules(
    providers=PROVIDERS,
    better_overloads=choose,
    string_type="String",
    tuple_type="Array",
    protocols={"iterate": ("item",), "index": (INDEXER,), "await": ("awaited",)},
    constructors=(CONSTRUCTOR,),
    call_method="Invoke",
    top_type="Object",
    declared_members=True,
    overloads=True,
    extensible=True,
    prototypes=True,
)
