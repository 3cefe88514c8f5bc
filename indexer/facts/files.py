"""All the facts of one file, and the bytes that they are stored as."""

from typing import Any

from msgspec import Raw, Struct, field, msgpack, structs

from .definitions import Definition, Place, Trait
from .expressions import Expr, Node
from .references import Reference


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
