"""The part of turning a syntax tree into facts that is the same in every language."""

import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar, NamedTuple

from msgspec import Struct
from tree_sitter import Language as Grammar
from tree_sitter import Node

from ....graph.model import Kind
from ...channels import files, routes
from ...conventions import Conventions
from ...facts import MODULE, FileFacts, Mention, Point, Trait
from ...facts.builder import Draft, FactsBuilder, Literal
from ...facts.expressions import HOLE, UNKNOWN, Call, Expr, Free
from ...facts.scopes import Outcome, Scope
from .boundaries import read_boundaries
from .framework import BlockSymbol, CallSite, Hooks
from .trees import point, rows

LONGEST_SIGNATURE = 200

Callee = tuple[Expr, str, Point, str, bool]
"""What is called; its name, position and receiver as they are written; and whether that is a local alias."""


class ParsedCode(NamedTuple):
    """What a lowering starts from."""

    code: bytes  # as the grammar saw it
    statements: Sequence[Node]
    grammar: Grammar
    written: bytes | None  # as the file has it; None if conflict markers were taken out, which moves what follows
    hooks: Hooks
    conventions: Conventions


class _Restorer(Struct):
    builder: FactsBuilder
    scope: Scope
    source: Draft

    def __enter__(self) -> Scope:
        return self.builder.scope

    def __exit__(self, *details: object) -> None:
        self.builder.scope, self.builder.source = self.scope, self.source


class Lowering(FactsBuilder, ABC):
    """Visits a tree, with the handlers that `parts.assemble` gives it."""

    handlers: ClassVar[dict[str, Callable[[Any, Node], Expr | None]]]

    def __init__(self, parsed: ParsedCode) -> None:
        super().__init__()
        self.code = code = parsed.code
        self.hooks, self.conventions = parsed.hooks, parsed.conventions
        self._ascii = code.decode() if code.isascii() else None  # then bytes and characters are in step

    @classmethod
    def lower(cls, parsed: ParsedCode) -> FileFacts:
        self, statements = cls(parsed), parsed.statements
        self.module.last_row = self.code.count(b"\n", 0, -1)
        self.read_module(statements)
        self.read_deferred()
        for hook in self.hooks.on_module:
            hook(self)
        read_boundaries(self, self.code, statements)
        return self.finish()

    @abstractmethod
    def read_module(self, statements: Sequence[Node]) -> None: ...

    def visit(self, node: Node | None) -> Expr:
        if node is None:
            return UNKNOWN
        if (handler := self.handlers.get(node.type)) is not None:
            return handler(self, node) or UNKNOWN
        for child in node.named_children:
            self.visit(child)
        return UNKNOWN

    def visit_all(self, nodes: Iterable[Node]) -> list[Expr]:
        return [self.visit(node) for node in nodes if not node.is_extra or node.is_error]

    def text(self, node: Node | None) -> str:
        if node is None:
            return ""
        if self._ascii is not None:
            return self._ascii[node.start_byte : node.end_byte]
        text = self.code[node.start_byte : node.end_byte].decode(errors="replace")
        return text if text.isascii() else self.normalized(text)

    def normalized(self, text: str) -> str:
        return unicodedata.normalize("NFC", text)

    def unbound(self, name: str) -> Expr:
        """What a name means that no scope binds."""
        return self.expr(Free(name))

    def spelled(self, text: str, node: Node, start: Point | None = None, holes: Sequence[Expr] = ()) -> Expr:
        """A string literal, whose text is at `start` if not after one quote. It may be a name, or a file's path."""
        if len(text) > 2 and text.isidentifier() and text not in self.facts.spellings:
            self.facts.spellings[text] = node.start_point[0] + 1
        if " " not in text or "<" in text or "{{" in text:
            at = start or Point(node.start_point[0], node.start_point[1] + 1)
            self.literals.append(Literal(text, at))
            if "." in text:
                files.mention(self, text, at)
        return self.string(text, holes)

    def concatenation(self, parts: Sequence[str | Expr], node: Node) -> Expr:
        """Strings in a row, which may make the path of a file with a computed part."""
        expr = self.joined(parts)
        if HOLE in (text := self.text_of(expr) or ""):
            files.mention(self, text, point(node))
        return expr

    def heading(self, start: int, end: int) -> str:
        """A stretch of source on one line, as a signature is shown."""
        words = " ".join(self.code[start : min(end, start + 4000)].decode(errors="replace").split())
        text = words.replace("( ", "(").replace(", )", ")").replace(" )", ")").rstrip(":{;= ")
        return text if len(text) <= LONGEST_SIGNATURE else text[: LONGEST_SIGNATURE - 3] + "..."

    def first_line(self, start: int, end: int) -> str:
        line_end = self.code.find(b"\n", start, end)
        return self.heading(start, end) if line_end < 0 else self.heading(start, line_end) + " ..."

    def read_name(self, name: str, at: Point, mention: int) -> Expr:
        variable = self.scope.find(name)
        expr = self.unbound(name) if variable is None else variable.value
        if variable is None or variable.is_name:
            self.refer(mention, expr, at)
        return expr

    def named_callee(self, node: Node) -> Callee:
        variable = self.scope.find(name := self.text(node))
        if variable is None:
            return self.unbound(name), name, point(node), "", False
        return variable.value, name, point(node), "", not variable.is_name

    def is_parameter(self, node: Node) -> bool:
        function = self.scope.function
        return function is not None and any(each.name == self.text(node) for each in function.parameters)

    def define_at(self, name: Node, kind: str, whole: Node, within: str | None = None) -> Draft:
        return self.define(self.text(name), kind, point(name), rows(whole), within)

    def defer(self, read: Callable[[], object], scope: Scope, source: Draft) -> None:
        for hook in self.hooks.on_body:
            hook(self, scope)
        super().defer(read, scope, source)

    def announce(self, draft: Draft) -> None:
        for hook in self.hooks.on_definition:
            hook(self, draft)

    def inside(self, scope: Scope | None = None, source: Draft | None = None) -> _Restorer:
        """For a `with` whose code is read in that scope, or in a new one. What it uses is used by `source`."""
        restorer = _Restorer(self, self.scope, self.source)
        self.scope, self.source = scope or Scope(self.scope), source or self.source
        return restorer

    def within(self, source: Draft | None = None) -> _Restorer:
        """The same, in the current scope. The code may set `source` itself, as `open_block` does."""
        return self.inside(self.scope, source)

    def function_scope(self, draft: Draft, parent: Scope) -> Scope:
        scope = Scope(parent)
        scope.function = draft
        return scope

    def branch(self, body: Node | None, narrowed: Outcome | None = None) -> Outcome | None:
        """Read code that may not run, with what its condition says about the types of variables."""
        self.branches.enter()
        for variable, value in (narrowed or {}).items():
            self.branches.assign(variable, value)
        self.visit(body)
        return self.branches.leave(returns=body is not None and self.never_ends(body))

    def choose(self, body: Node | None, otherwise: Node | None, if_true: Outcome, if_false: Outcome) -> None:
        """Read an `if` and its `else`."""
        taken, other = self.branch(body, if_true), self.branch(otherwise, if_false)
        if taken and other is not None:
            # What only the condition showed does not hold once the branches meet.
            taken = {variable: value for variable, value in taken.items() if if_true.get(variable) != value}
        self.branches.merge([taken, other])

    def never_ends(self, body: Node) -> bool:
        return False

    def open_block(self, name: str, callee: Expr, title: str | None, callback: bool, node: Node) -> Draft | None:
        """If a framework makes a symbol of this call, let the code that follows belong to it."""
        if title is None:
            return None
        found = (hook(self, callee, title, callback) for hook in self.hooks.blocks.get(name, ()))
        block: BlockSymbol | None = next(filter(None, found), None)
        if block is None:
            return None
        outer, at = self.source, point(node)
        if block.kind == Kind.ROUTE:
            draft = self.define(block.name, block.kind, at, rows(node), None if self.scope.function else MODULE)
            draft.parent = outer.qualified_name
            if block.is_offered:
                routes.offer_route(self, draft, block.name, block.address, block.router, block.ignores_case)
            self.refer(Mention.REGISTER, draft.expr, at)
        else:
            prefix = f"{outer.qualified_name} > " if outer is not self.module else ""
            draft = self.define_as(prefix + block.name, block.name, block.kind)
            draft.at, (draft.first_row, draft.last_row) = at, rows(node)
            draft.traits |= Trait.TEST if block.kind == Kind.TEST else 0
            draft.traits |= Trait.TEST_CODE if block.is_test_code else 0
            self.refer_from(draft, Mention.FIXTURE, outer.expr, at)
        self.source = draft
        return draft

    def keywords_in(self, arguments: Sequence[Node]) -> dict[str, Point]:
        """Where the name of each stands."""
        return {}

    def after_call(self, expr: Expr, call: Call, name: str, at: Point, arguments: Sequence[Node]) -> Expr:
        """Show a call to the frameworks that know its name, and give its value."""
        keywords = self.keywords_in(arguments) if call.keywords else {}
        site = CallSite(expr, call, name, at, [point(argument) for argument in arguments], keywords)
        for hook in self.hooks.for_call(name):
            expr = hook(self, site) or expr
        return expr
