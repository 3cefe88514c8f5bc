"""How names and members are found in C and C++."""

from ...resolver.rules import Rules
from . import CONSTRUCTOR
from .linkage import PROVIDERS
from .locator import IncludeLocator

RULES = Rules(
    locator=IncludeLocator,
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
    overloads=True,
    extensible=True,
    prototypes=True,
    declared_members=True,
)
