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
    LINK: Final = 15  # a string names it, and nothing here runs it
    LOOKUP: Final = 16  # a keyword or a part of a string that names a field, if the receiver is a model
    DERIVED: Final = 17  # the name that is declared here is made from that one: `clean_email`, `findByEmail`
    HOOK: Final = 18  # a framework runs it for the enclosing code: a middleware, a method that an outside base calls
    REVERSE: Final = 19  # a test gets a route's address by its name, most likely to request it
    WRAP: Final = 20  # an inner function calls the first parameter of this function, which may be a decorator
    CONTRACT: Final = 21  # a query, or a name that a contract may declare. `contracts/` links it


class Reference(Struct, frozen=True, array_like=True, gc=False):
    mention: int
    expr: Expr
    source: str
    line: int
    byte: int
    call: Expr = UNKNOWN  # or the prototype that stands here, which is an import of its definition
    receiver: str = ""  # the last name written before the dot
    # A local variable is written, not the name in `expr`; for a computed name, a parameter. For a name in a string,
    # that the code does without what it names.
    aliased: bool = False
    results: int = 0  # how many values the call is assigned to, where the language counts them
