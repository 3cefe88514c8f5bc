"""How names and members are found in C#."""

from ...resolver.members import OverloadedMembers
from ...resolver.rules import Rules
from . import CONSTRUCTOR, INDEXER
from .overloads import BetterFunctionMember
from .providers import PROVIDERS

RULES = Rules(
    members=OverloadedMembers(),
    ranking=BetterFunctionMember(),
    providers=PROVIDERS,
    string_type="String",
    tuple_type="Array",
    protocols={"iterate": ("item",), "index": (INDEXER,), "await": ("awaited",)},
    constructors=(CONSTRUCTOR,),
    call_method="Invoke",
    top_type="Object",
    overloads=True,
    declared_members=True,
    shared_names=True,
    extensible=True,
    prototypes=True,
)
