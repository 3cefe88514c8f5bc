"""What one file says, in no language's own terms. Facts depend on the file's bytes, and on how tests are named."""

from typing import Any, Final, NamedTuple

from msgspec import Raw, Struct, field, msgpack, structs

from .expressions import UNKNOWN, Expr, Node

MODULE: Final = ""
"""The qualified name of the file itself."""

WHOLE_MODULE: Final = "="
"""The member that a module stands for as a whole, as CommonJS's `module.exports` does."""
NAMESPACE: Final = "::"
"""Before the name of a shared namespace, where that is the owner of members or the place of a module."""


class ParameterKind:
    """How an argument reaches a parameter."""

    POSITIONAL_ONLY: Final = 0
    POSITIONAL_OR_KEYWORD: Final = 1
    KEYWORD_ONLY: Final = 2
    REST: Final = 3
    KEYWORD_REST: Final = 4


class Trait:
    """Properties of a definition. A bit set."""

    ANONYMOUS: Final = 1  # it has a type, but is no symbol: a callback, an object literal
    STATIC: Final = 2  # a member that takes no instance
    ASSIGNED: Final = 4  # a field that comes to be by assignment, and may be a base's own
    TEST: Final = 8  # a test, if its file is a test file
    EXPORTED: Final = 16
    LOCAL: Final = 32  # declared within a function
    STRUCTURAL: Final = 64  # an interface that a type satisfies without naming it
    OPTIONAL: Final = 128  # a member that an implementation may leave out
    FIXTURE: Final = 256
    SUITE: Final = 512  # a class whose tests a runner collects, and those of its subclasses
    ASYNC: Final = 1024
    ABSTRACT: Final = 2048  # a member that has no implementation here, or a class that cannot be instantiated
    RECORD: Final = 4096  # a class whose parameters are its own fields, from which a constructor is made
    SEALED: Final = 8192  # a member that cannot be overridden, or a type that cannot be extended
    PART: Final = 16384  # one of several declarations of a type, all of which `extend` it
    VALUE: Final = 32768  # a type whose values are never null
    PROTOTYPE: Final = 65536  # it gives way to a definition of the same name and parameters
    TEST_CODE: Final = 131072  # only built for tests, though its file is no test file
    SOLE: Final = 1 << 19  # a function that cannot be overloaded, so its namesakes are for other builds
    READ_ONLY: Final = 1 << 24  # a method that loses a tie with one that may change its receiver
    PRIVATE: Final = 1 << 20  # a member that no other file may use
    SURE_TEST: Final = 1 << 27  # a test by more than its name, so that a file which may be a test file is one


class Parameter(Struct, frozen=True, array_like=True, gc=False):
    name: str
    kind: int
    optional: bool = False
    type: Expr = UNKNOWN
    follows_arguments: bool = False  # it has no type, or that of a function, so what callers pass says more


class Definition(Struct, frozen=True, array_like=True, gc=False):
    """All that other files may know of a definition, but for its value. It holds no position."""

    name: str
    kind: str
    traits: int
    owner: str | None  # the type that it is a member of
    parameters: tuple[Parameter, ...]  # without the receiver
    type_parameters: tuple[str, ...]
    bases: tuple[Expr, ...]
    decorators: tuple[Expr, ...]
    overloads: tuple[str, ...]
    shape: str  # its types as text, where the language matches methods by that
    extends: Expr = UNKNOWN  # the type that it gives its members and bases to, as Rust's `impl` does


class Place(Struct, frozen=True, array_like=True, gc=False):
    """Where a symbol stands, and how it reads there."""

    parent: str
    line: int
    byte: int
    first_line: int
    last_line: int
    signature: str
    entry_point: str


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


class Point(NamedTuple):
    """A position as tree-sitter counts it: from 0, and in bytes."""

    row: int
    column: int


class FileFacts(Struct, array_like=True, gc=False):
    definitions: dict[str, Definition] = field(default_factory=dict)
    values: dict[str, Expr] = field(default_factory=dict)  # what each function returns, and each variable holds
    members: dict[str, dict[str, Expr]] = field(default_factory=dict)  # of the module and of each type
    stars: tuple[str, ...] = ()  # modules whose names it takes over; the first that has a name wins
    public: tuple[str, ...] | None = None  # the names that a star import of it takes, if it lists them
    package: str = ""
    unnamed_imports: tuple[str, ...] = ()  # bound to a name that only the imported package knows
    manifest: str = ""  # the text of a file that says where modules are
    offers: tuple[tuple[str, str], ...] = ()  # (list, value): what frameworks post for other files to find
    expressions: dict[Expr, Node] = field(default_factory=dict)
    places: dict[str, Place] = field(default_factory=dict)
    references: list[Reference] = field(default_factory=list)
    spellings: dict[str, int] = field(default_factory=dict)  # strings that could be names, with the first line
    problem: str = ""

    @property
    def test_traits(self) -> set[int]:
        """With the path, they decide whether this is a test file."""
        return {each.traits & (Trait.TEST | Trait.SURE_TEST) for each in self.definitions.values()} - {0}


encode_facts = msgpack.Encoder().encode
decode_facts = msgpack.Decoder(FileFacts).decode
_PARTS = {each.name: (at, msgpack.Decoder(each.type)) for at, each in enumerate(structs.fields(FileFacts))}
_split = msgpack.Decoder(list[Raw]).decode


def decode_part(data: bytes, name: str) -> Any:
    at, decoder = _PARTS[name]
    return decoder.decode(_split(data)[at])


def decode_outline(data: bytes) -> FileFacts:
    """Without the expressions and references, which are three quarters of them."""
    parts: list[Any] = _split(data)
    parts[_PARTS["expressions"][0]], parts[_PARTS["references"][0]] = {}, []
    return decode_facts(encode_facts(parts))
