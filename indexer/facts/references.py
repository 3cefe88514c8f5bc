"""Where a file uses a name, and how."""

from typing import Final

from msgspec import Struct

from .expressions import UNKNOWN, Expr


class Mention:
    """How a reference uses what it names. Each is resolved by its own rule."""

    READ: Final = 0
    CALL: Final = 1
    DECORATE: Final = 2
    TYPE: Final = 3
    INHERIT: Final = 4
    IMPORT: Final = 5
    IMPLICIT: Final = 6  # the language calls this attribute, if it is there
    FIXTURE: Final = 7
    REQUEST: Final = 8
    STRING: Final = 9  # a framework reads a string as a name
    REGISTER: Final = 10  # the enclosing code hands a definition to a framework
    SIGNAL: Final = 11  # sending it runs its receivers
    DYNAMIC: Final = 12  # an attribute whose name is computed
    KEY: Final = 13  # a key or a keyword that gives a value to a field, if there is one
    INJECT: Final = 14  # a container fills this field or parameter with it


class Reference(Struct, frozen=True, array_like=True, gc=False):
    mention: int
    expr: Expr
    source: str
    line: int
    byte: int
    call: Expr = UNKNOWN  # or the prototype that stands here, which is an import of its definition
    receiver: str = ""  # the last name written before the dot
    aliased: bool = False  # a local variable is written, not the name in `expr`; for a computed name, a parameter
    results: int = 0  # how many values the call is assigned to, where the language counts them
