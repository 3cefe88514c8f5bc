"""What the parts of the lowering of Rust share while they read a file."""

import functools
from abc import abstractmethod
from collections.abc import Sequence

from tree_sitter import Node, Parser

from ...facts import Mention
from ...facts.expressions import Expr
from ..base.lowering import Lowering, ParsedCode
from .attributes import ItemAttributes


class RustLowering(Lowering):
    """A scope's `owner` is a module or a block with items. Its variables are the locals and the type parameters."""

    attributes = ItemAttributes((), str)  # of the item that is being read

    def __init__(self, parsed: ParsedCode) -> None:
        super().__init__(parsed)
        self.grammar = parsed.grammar
        self.originals: dict[str, str] = {}  # the name of the type behind each alias of this file
        self.wanted: dict[tuple[int, int], Expr] = {}  # by the bytes of a call
        self.macros: list[str] = []  # those whose arguments are being read
        self.test_makers: set[str] = set()  # the macros of this file that write tests
        self.expansions: dict[str, Node] = {}  # of the macros of this file that have one rule
        self.folders: dict[str, str] = {}  # where the files of each inline module are

    @functools.cached_property
    def scratch(self) -> tuple[Parser, bytearray]:
        return Parser(self.grammar), bytearray(self.code + b"\n")

    @abstractmethod
    def annotation(self, node: Node | None, mention: int = Mention.TYPE) -> Expr: ...

    @abstractmethod
    def read_items(self, statements: Sequence[Node]) -> Expr: ...

    @abstractmethod
    def declare_among(self, tokens: Sequence[Node]) -> None: ...
