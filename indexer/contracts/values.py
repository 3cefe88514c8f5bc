"""Which types of a schema a value has, and so which of its fields and operations a name means.

The evaluator loses such a value in the code of a generator's runtime, or finds no code at all. This follows what is
written instead, and takes a list or a wrapper for what is in it.
"""

import re
from collections.abc import Iterable

from ...graph.evidence import Rule
from ...graph.model import Kind
from ..channels.clients import RESPONSE
from ..channels.origins import NAMES, access_in, entries_of, written_name
from ..channels.routes import ROUTES
from ..facts import expressions as e
from ..facts.expressions import Expr
from ..resolver.evaluator import Evaluator
from ..resolver.memo import INFERENCE, STEP, memoized
from ..resolver.values import Class, Function, Instance, Module
from ..resolver.view import CLASSES, Declaration, File
from .generated import source_of, sources_of, spelled_like
from .handlers import rpcs_served_by
from .schemas import Declared, Format, plain

Meant = dict[Declaration, str]
"""Declarations of schemas, each with the evidence for it."""

_HOLDS_THE_SAME = re.compile(
    r"Msg|data|body|[jJ]son|Result|ResponseAsync|value|(?:new|to)Builder|build|new\w*Stub|\w*(?:Stub|Client|Builder)|with[A-Z]\w*"
    r"|connect|new|default|into_inner|get_ref|unwrap|expect|clone|iter|stream|Recv|find|filter|at|slice|sort|get|pop|first"
)
_MAKES_ITS_ARGUMENT = re.compile(r"create(?:\w*Client)?|from(?:Json|Binary)\w*|clone|New(?:Request|Response)|useState")
_SETS = re.compile(r"(?:set|add|put|clear)[A-Z]")


class SchemaValues:
    def __init__(self, evaluator: Evaluator, file: File) -> None:
        self._evaluator, self._file, self._nodes = evaluator, file, file.nodes
        self._known: dict[Expr, Meant] = {}

    def named(self, expr: Expr) -> Meant:
        """What a name itself means: a member of its receiver's type, or a name of generated code."""
        if not spelled_like(self._evaluator, written_name(self._nodes, expr)):
            return {}
        if (access := access_in(self._nodes, expr)) and (found := self.members(self.of(access.of), access.name)):
            return found
        if access and type(self._nodes.get(access.of)) not in (*NAMES, e.Call, e.Self):
            return {}
        return {
            each.symbol: why
            for each, why in sources_of(self._evaluator, self._file, expr)
            if self._may_be(each, access)
        }

    def _may_be(self, declared: Declared, access: e.Attribute | None) -> bool:
        """After a dot, a type is in a module. A client's function may be in a class or in an object too."""
        if access is None or declared.symbol.kind == Kind.OPERATION:
            return True
        return not self.of(access.of) and type(self._nodes.get(access.of)) not in (e.Call, e.Self)

    def members(self, owners: Meant, name: str) -> Meant:
        found: Meant = {}
        candidates = [each.symbol for each in spelled_like(self._evaluator, name) if not each.term.is_global]
        for owner, why in owners.items() if candidates else ():
            parents = {(each.file, each.qualified_name) for each in _with_bases(self._evaluator, owner)}
            own = (each for each in candidates if (each.file, each.qualified_name.rpartition(".")[0]) in parents)
            if member := min(own, key=lambda each: each.kind == Kind.SCHEMA, default=None):  # a field before its type
                found[member] = why
        return found

    def guessed(self, expr: Expr, receiver: str) -> Meant:
        """For a receiver of which nothing is known, but that it is named like a type or a client."""
        if (access := access_in(self._nodes, expr)) is None or not receiver:
            return {}
        candidates = [
            each for each in spelled_like(self._evaluator, access.name) if _is_hinted(each, access.name, receiver)
        ]
        return {each.symbol: Rule.LIKENED for each in candidates} if candidates and self.is_unknown(access.of) else {}

    def is_unknown(self, expr: Expr) -> bool:
        node = self._nodes.get(expr)
        if self.of(expr) or isinstance(node, e.Import | e.Builtin | e.Text | e.Self):
            return False
        if type(node) is e.InstanceOf:  # a declared type is another, unless it is one such as `any`
            return written_name(self._nodes, expr).lower() in ("any", "object", "dynamic", "")
        values = self._evaluator.evaluate(self._file, expr)
        known = (each for each in values if isinstance(each, Instance | Class | Function))
        return not any(type(each) is Module for each in values) and all(
            self._is_generated(each.declaration) for each in known
        )

    def _is_generated(self, symbol: Declaration) -> bool:
        return bool(source_of(self._evaluator.view, symbol.file))

    def of(self, expr: Expr) -> Meant:
        if expr not in self._known:
            self._known[expr] = self._of(expr)
        return self._known[expr]

    def _any(self, exprs: Iterable[Expr]) -> Meant:
        return {symbol: why for each in exprs for symbol, why in self.of(each).items()}

    def _of(self, expr: Expr) -> Meant:
        match node := self._nodes.get(expr):
            case e.InstanceOf(named, arguments):
                return self.of(named) or self._any(arguments[-1:])
            case e.Element(of) | e.ClassOf(of):
                return self.of(of) or self._by_evaluation(expr)
            case e.Union(options):
                return self._any(options)
            case e.Fallback(preferred, otherwise):
                return self.of(preferred) or self.of(otherwise)
            case e.Call():
                return self._of_call(node) or self._by_evaluation(expr)
            case e.Expected(callee, 0):
                return self.requests_for(self.named(callee))
            case e.ParameterOf(function, position):
                expected = self._nodes.get(function)
                access = access_in(self._nodes, expected.callee) if type(expected) is e.Expected else None
                return (self.of(access.of) if access and not position else {}) or self._by_evaluation(expr)
            case e.Argument(function, parameter):
                return self._of_parameter(function, parameter)
            case e.Provided(provider, _, use) if provider == RESPONSE:
                return self._of_response(use)
            case _:
                return self._of_name(expr) if isinstance(node, NAMES) else {}

    def _of_name(self, expr: Expr) -> Meant:
        if named := self.named(expr):
            return {each: why for symbol, why in named.items() for each in _types_of(self._evaluator, symbol)}
        access = access_in(self._nodes, expr)
        if access and _HOLDS_THE_SAME.fullmatch(access.name) and (held := self.of(access.of)):
            return held
        ours = [
            each for each in self._evaluator.lookup(self._file, expr) if type(each) is Declaration and each.is_symbol
        ]
        if access and not ours:
            entries = entries_of(self._evaluator, self._file, access.of, access.name)
            return {
                each: why for home, value in entries for each, why in _of_value(self._evaluator, home, value).items()
            }
        values = ((each.file, self._evaluator.view.value(each)) for each in ours if each.kind not in CLASSES)
        found = {each: why for home, value in values for each, why in _of_value(self._evaluator, home, value).items()}
        return found or (self._by_evaluation(expr) if access else {})

    def _of_call(self, call: e.Call) -> Meant:
        name, access = written_name(self._nodes, call.callee), access_in(self._nodes, call.callee)
        if access and _SETS.match(name) and self.named(call.callee):
            return self.of(access.of)  # a builder
        given = (*call.type_arguments[:1], *(call.arguments[:1] if _MAKES_ITS_ARGUMENT.fullmatch(name) else ()))
        return self.of(call.callee) or self._any(given)

    def _by_evaluation(self, expr: Expr) -> Meant:
        """The evaluator follows generic code, such as a store, where the generated code is committed."""
        values = self._evaluator.evaluate(self._file, expr)
        types = {each.declaration for each in values if type(each) is Instance and not each.declaration.file.is_prelude}
        return {
            each: why
            for one in types
            if self._is_generated(one)
            for each, why in _made_into(self._evaluator, one).items()
        }

    def _of_parameter(self, function: str, parameter: str) -> Meant:
        """The first of a method that serves an RPC."""
        method = self._evaluator.view.declaration(self._file, function)
        if method is None or [each.name for each in method.definition.parameters[:1]] != [parameter]:
            return {}
        return self.requests_for(dict.fromkeys(rpcs_served_by(self._evaluator, method), Rule.GENERATED))

    def requests_for(self, operations: Meant) -> Meant:
        types = ((each, why, one.type) for each, why in operations.items() for one in each.definition.parameters[:1])
        return {found: why for each, why, expr in types for found in _declarations(self._evaluator, each.file, expr)}

    def _of_response(self, use: Expr) -> Meant:
        request = self._nodes[use]
        assert type(request) is e.Provided
        matches = (each for some in ROUTES.matches(self._evaluator, self._file, request) for each in some)
        operations = [each for each in matches if each.route.kind == Kind.OPERATION]
        return {
            found: Rule.GENERATED if each.fit.is_whole else Rule.LIKENED
            for each in operations
            for found in _types_of(self._evaluator, each.route)
        }


def _is_hinted(declared: Declared, name: str, receiver: str) -> bool:
    if declared.symbol.kind == Kind.OPERATION:
        is_whole = plain(name).removesuffix("async") == plain(declared.symbol.name)
        return is_whole and bool(re.search(r"(?i)(?:client|stub|api|service)$", receiver)) and len(name) > 6
    owner = declared.term.name.split(".")[-2:-1]
    # The other formats describe the server's own objects too, and those are named alike.
    is_a_field = (
        declared.term.format == Format.PROTOBUF
        and declared.symbol.kind == Kind.SCHEMA_FIELD
        and bool(declared.term.type)
        and not declared.term.is_global
    )
    return is_a_field and plain(name) == plain(declared.symbol.name) and plain(receiver).endswith(plain(owner[0]))


def _declarations(evaluator: Evaluator, file: File, expr: Expr) -> list[Declaration]:
    found = evaluator.lookup(file, expr) if expr in file.nodes else ()
    return [each for each in found if type(each) is Declaration and each.kind != Kind.MODULE]


def _types_of(evaluator: Evaluator, symbol: Declaration) -> list[Declaration]:
    """What a field holds or an operation gives. A type stands for its own values."""
    if symbol.kind in (Kind.SCHEMA, Kind.SERVICE):
        return [symbol]
    return _declarations(evaluator, symbol.file, evaluator.view.value(symbol))


@memoized(STEP)
def _with_bases(evaluator: Evaluator, owner: Declaration) -> tuple[Declaration, ...]:
    bases = (each for expr in owner.definition.bases for each in _declarations(evaluator, owner.file, expr))
    return tuple(dict.fromkeys([owner, *(each for base in bases for each in _with_bases(evaluator, base))]))


@memoized(INFERENCE, when_cut={})
def _of_value(evaluator: Evaluator, file: File, expr: Expr) -> Meant:
    return SchemaValues(evaluator, file).of(expr)


@memoized()
def _made_into(evaluator: Evaluator, generated: Declaration) -> Meant:
    """The source of a generated type. TypeScript's is often an object without a name, in an alias that has one."""
    file = generated.file
    own = evaluator.view.member(file, "", generated.qualified_name.partition("<>")[0])
    return {each.symbol: why for each, why in sources_of(evaluator, file, own)} if own else {}
