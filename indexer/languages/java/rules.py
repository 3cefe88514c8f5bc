"""How names and members are found in Java."""

from ...resolver.rules import Rules
from . import ARRAY, BOXES, CALL_METHOD, CONSTRUCTOR, primitive
from .locator import JavaLocator
from .providers import PROVIDERS

RULES = Rules(
    locator=JavaLocator,
    providers=PROVIDERS,
    string_type="String",
    tuple_type=ARRAY,
    protocols={"iterate": ("iterator", "next"), "index": ("item",)},
    constructors=(CONSTRUCTOR,),
    call_method=CALL_METHOD,
    top_type="Object",
    conversions={
        **{primitive(name): box for name, box in BOXES.items()},
        **{box: primitive(name) for name, box in BOXES.items()},
    },
    overloads=True,
    declared_members=True,
    class_paths=True,
)
