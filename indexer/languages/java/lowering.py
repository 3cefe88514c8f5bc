"""What the parts of the lowering of Java share while they read a file."""

from __future__ import annotations

from collections import defaultdict

from ...facts.builder import Draft
from ...facts.expressions import Expr
from ..base.lowering import Lowering, ParsedCode


class Body:
    """What a class declares itself. It is known before any code within the class is read."""

    def __init__(self, draft: Draft, this: Expr, inherits: bool) -> None:
        self.draft = draft
        self.this = this
        self.inherits = inherits
        self.types: dict[str, Body] = {}
        self.fields: dict[str, Draft] = {}
        self.methods: set[str] = set()


class JavaLowering(Lowering):
    def __init__(self, parsed: ParsedCode) -> None:
        super().__init__(parsed)
        self.package = ""
        self.bodies: dict[Expr, Body] = {}
        self.top_types: dict[str, Expr] = {}  # declared or imported by name
        self.static_imports: dict[str, list[Expr]] = defaultdict(list)  # the classes that each name comes from
        self.static_stars: list[Expr] = []
        self.stars: list[list[str]] = []
        self.outer_types: dict[str, list[Expr]] = {}
        self.results: dict[Draft, Expr] = {}  # the type that each lambda is expected to give
        self.yields: list[list[Expr]] = []  # of each switch around
        self.nested: dict[int, Body] = {}  # by the id of the node, until the class is read
