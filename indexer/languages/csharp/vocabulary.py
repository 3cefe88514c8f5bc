"""What the lowering and the look-ups across files agree on.

A name's *surroundings* are a `Tuple` of the places to look in, innermost first: `Self` for an enclosing type, `Shared`
for an enclosing namespace, and a `Tuple` for the usings that stand in one. The project's global usings come last.
"""

from typing import Final

# Providers. The context of the first three is an `InstanceOf` with as many arguments as the name is written with.
TYPE: Final = "type in surroundings"  # a type or a namespace
NAME: Final = "name in surroundings"  # or else a member that `using static` brings
INNER_TYPE: Final = "type within"  # of the namespace or the type in the context
STATIC_SIDE: Final = "type for a static member"  # of an `Attribute` on a type that is named like a property
ATTRIBUTE: Final = "attribute class"  # of a `Tuple` of its name with and without the ending
CLASS_OF: Final = "class of a value"
# The context of these is a `Tuple` of the surroundings, and of the call as if it were one of an instance method.
EXTENSION: Final = "extension method"
BOUND_EXTENSION: Final = "extension method with its receiver"
PARAMETER_TYPE: Final = "parameter type"  # in the overload that a `Call` means; the name is a position or a keyword
UNREAD_LAMBDA: Final = "lambda without its result"  # which may depend on the types that its parameters get
TWIN: Final = "member that a prototype gives way to"
PARTS: Final = "other parts"  # of the partial type in the context

IMPLICIT_CONVERSION: Final = "<implicit>"  # a type's member for all such operators
POSITIONAL: Final = "parameter."  # before the name of a property that a record has for a parameter

# Lists
PROJECTS: Final = "csharp projects"
GLOBAL_USINGS: Final = "csharp global usings"
GLOBAL_ALIASES: Final = "csharp global aliases"


def nested_types(name: str) -> str:
    return f"csharp nested types named {name}"


VIEW_IMPORTS = {".cshtml": "_ViewImports.cshtml", ".razor": "_Imports.razor"}
"""By a view's suffix, the files that give it usings. Their `manifest` lists the namespaces."""
