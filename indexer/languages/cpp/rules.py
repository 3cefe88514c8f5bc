"""How names and members are found in C and C++."""

from ...resolver.members import OverloadedMembers
from ...resolver.rules import Rules
from . import CONSTRUCTOR
from .linkage import PROVIDERS
from .locator import IncludeLocator

RULES = Rules(
    locator=IncludeLocator,
    members=OverloadedMembers(),
    providers=PROVIDERS,
    string_type="c_string",
    tuple_type="c_array",
    protocols={
        "iterate": ("begin", "operator*"),
        "index": ("operator[]",),
        "dereference": ("operator*",),
        "arrow": ("operator->",),
    },
    constructors=(CONSTRUCTOR,),
    call_method="operator()",
    extensible=True,
    prototypes=True,
    overloads=True,
    declared_members=True,
    shared_names=True,
)
