"""How names and members are found in Python."""

from ...resolver.rules import Rules
from .locator import PythonLocator
from .mapped import MappedMembers
from .scopes import ModuleScopes

RULES = Rules(
    locator=PythonLocator,
    scopes=ModuleScopes(),
    members=MappedMembers(),
    string_type="str",
    tuple_type="tuple",
    protocols={
        "iterate": ("__iter__", "__next__"),
        "async iterate": ("__aiter__", "__anext__"),
        "index": ("__getitem__",),
        "await": ("__awaited__",),
        "enter": ("__enter__",),
        "async enter": ("__aenter__",),
        "descriptor": ("__get__",),
        "post-init": ("__post_init__",),
    },
    constructors=("__init__", "__new__"),
    call_method="__call__",
    missing_method="__getattr__",
    setters=("setattr", "object.__setattr__"),
)
