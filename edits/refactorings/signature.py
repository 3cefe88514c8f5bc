"""Changes the parameters of a function, of its overrides, and the arguments of every call."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from tree_sitter import Node

from ...graph.evidence import Flag, Rule
from ...graph.model import EdgeRow, Key, SymbolRow, Use
from ...indexer.expressions import Call
from ...indexer.facts import Mention, Parameter, Passing, Trait
from ...indexer.languages import is_source
from ...indexer.resolver.focus import Focus, written_name
from ...indexer.resolver.view import CLASSES, FUNCTIONS, Declaration
from ...queries.lookup import resolve
from ...queries.snapshot import Snapshot
from ..errors import EditRefused
from ..workspace import Workspace
from . import leftovers
from .calls import Reshaping, Unfit, arguments_at, reshape_call
from .declarations import declarators_in, declaring_names, parameters_of
from .family import family_of
from .imports import drop_unused_imports
from .names import check_name
from .parameters import Addition, Request, check_order, declared, redeclare
from .refactoring import Refactoring
from .source import Source, ancestors, descendants, holds, position
from .variables import check_free, function_around, rename_local, uses_of_local

_ADDITION = re.compile(r"\s*([^\s:=]+)\s*(?::\s*(.+?))?\s*(?:(?<![=<>!])=(?![=>])\s*(.+?))?\s*", re.DOTALL)
_CALLS = (Use.CALL, Use.INSTANTIATE, Use.DECORATE)


def change_signature(
    snapshot: Snapshot,
    workspace: Workspace,
    symbol: str,
    *,
    add: Sequence[tuple[str, str]],
    remove: Sequence[str],
    rename: Mapping[str, str],
    order: Sequence[str],
    guesses: bool,
) -> None:
    if not (add or remove or rename or order):
        raise ValueError("name a change: a parameter to add, remove or rename, or an order")
    request = Request([_addition(*each) for each in add], remove, rename, order)
    refactoring = Refactoring(snapshot, workspace)
    _Signature(refactoring, _function(refactoring, resolve(snapshot, symbol)), request, guesses).run()


def _addition(declaration: str, value: str) -> Addition:
    if (match := _ADDITION.fullmatch(declaration)) is None:
        raise ValueError(f"`{declaration}` is not NAME, NAME: TYPE, or one of those with = DEFAULT")
    if not (value.strip() or match[3]):
        raise ValueError(f"`{match[1]}` needs a value for the calls to pass, or a default")
    return Addition(match[1], match[2] or "", match[3] or "", value.strip())


def _function(refactoring: Refactoring, symbol: SymbolRow) -> SymbolRow:
    """A class stands for its constructor."""
    declaration = refactoring.declaration(symbol)
    if symbol.kind in CLASSES:
        own = [each for each in refactoring.evaluator.calls.constructors(declaration) if each.is_symbol]
        if len(own) != 1 or refactoring.evaluator.hierarchy.owner_of(own[0]) is not declaration:
            raise EditRefused(
                f"`{symbol.qualified_name}` does not have one constructor of its own; name the one to change"
            )
        return refactoring.snapshot.symbols([own[0].key])[own[0].key]
    if symbol.kind not in FUNCTIONS:
        raise EditRefused(f"`{symbol.qualified_name}` is a {symbol.kind}, and has no parameters")
    return symbol


class _Signature:
    def __init__(self, refactoring: Refactoring, symbol: SymbolRow, request: Request, guesses: bool) -> None:
        self._refactoring, self._symbol, self._request = refactoring, symbol, request
        self._family = family_of(refactoring.snapshot, symbol, guesses)
        self._own = refactoring.declaration(symbol).definition.parameters
        self._change = request.applied_to(self._own)
        self._changes: dict[Key, Reshaping] = {}
        self._dropped: list[tuple[Source, Node]] = []
        self._bodies: list[tuple[Source, Node, Sequence[str]]] = []  # with the parameters that each loses

    def run(self) -> None:
        self._check_request()
        refactoring, request = self._refactoring, self._request
        by_keyword = any(each.name in request.rename and each.passing != Passing.BY_POSITION for each in self._own)
        self._matters_to_callers = bool(request.add or request.remove or request.order or by_keyword)
        self._moves = bool(request.remove or request.order or any(not each.default for each in request.add))
        if self._moves:
            leftovers.check_outside_bases(refactoring, self._family, "given other parameters")
        for member in self._family.members:
            self._declaration(member)
        if self._matters_to_callers:
            self._uses()
            leftovers.note_guesses(refactoring, self._family)
        self._after_removals()
        if not refactoring.contents():
            raise EditRefused(f"`{self._symbol.qualified_name}` has those parameters already")
        refactoring.finish()

    def _check_request(self) -> None:
        request, name = self._request, self._symbol.qualified_name
        known = [each.name for each in self._own]
        after = [each.name for each in self._change.new]
        for each in (*request.remove, *request.rename, *(each for each in request.order if each not in after)):
            if each not in known:
                raise EditRefused(f"`{name}` has no parameter `{each}`; it has {', '.join(known) or 'none'}")
        if len(set(request.order)) < len(request.order) or set(request.remove) & {*request.order, *request.rename}:
            raise ValueError("a parameter is named twice")
        for each in (*request.rename.values(), *(each.name for each in request.add)):
            check_name(self._refactoring, self._symbol, each, is_variable=True)
            if after.count(each) > 1:
                raise EditRefused(f"`{name}` has a parameter `{each}` already")
        syntax = self._refactoring.source(self._symbol.path).syntax
        if syntax.needs_types and (untyped := [each.name for each in request.add if not each.type]):
            raise ValueError(f"`{untyped[0]}` needs a type: '{untyped[0]}: TYPE'")

    # Declarations

    def _declaration(self, member: SymbolRow) -> None:
        refactoring = self._refactoring
        source, declaration = refactoring.source(member.path), refactoring.declaration(member)
        here = member.path, member.line
        if self._moves and (member.entry_point or declaration.traits & (Trait.FIXTURE | Trait.TEST)):
            refactoring.warn("a framework calls it", *here, "definition")
        elif self._moves and self._has_decorator(source, declaration):
            refactoring.warn("a decorator may depend on its parameters", *here, "definition")
        for index, name in enumerate(declaring_names(source, member)):
            if (listed := parameters_of(source, name)) is None:
                if self._moves:
                    refactoring.warn("its parameters are declared by a type, which was left as it is", *here)
                continue
            old, receivers = self._parameters(source, listed, declaration, is_main=index == 0)
            change = self._redeclare(source, listed, old, receivers, is_overload=index > 0)
            self._changes.setdefault(member.key, change)

    def _has_decorator(self, source: Source, declaration: Declaration) -> bool:
        nodes = (source.file.nodes.get(each) for each in declaration.definition.decorators)
        callees = (source.file.nodes.get(each.callee) if type(each) is Call else each for each in nodes)
        names = (getattr(each, "name", "") for each in callees)
        return any(name and not source.syntax.plain_decorators.fullmatch(name) for name in names)

    def _parameters(
        self, source: Source, listed: Node, declaration: Declaration, is_main: bool
    ) -> tuple[Sequence[Parameter], int]:
        """Those of one declaration, and how many entries before them are the receiver."""
        count = len(declared(source, listed, 0))
        overloads = (
            self._refactoring.before.view.declaration(source.file, each) for each in declaration.definition.overloads
        )
        candidates = [each.definition.parameters for each in overloads if each and not is_main]
        names = [source.text(each.name) for each in declared(source, listed, 0)]
        for parameters in [*candidates, declaration.definition.parameters]:
            receivers = count - len(parameters)
            pairs = zip(names[max(receivers, 0) :], parameters, strict=False)
            if receivers in (0, 1) and all(not name or name == each.name or " " in each.name for name, each in pairs):
                # Go's interfaces may leave all parameters without a name.
                unique = [each if each.name != "_" else Parameter(f"argument {at}", each.passing, each.optional)
                          for at, each in enumerate(parameters, 1)]  # fmt: skip
                return unique, receivers
        raise self._refactoring.refusal("these parameters cannot be told apart", [(source.path, position(listed)[0])])

    def _redeclare(
        self, source: Source, listed: Node, old: Sequence[Parameter], receivers: int, is_overload: bool
    ) -> Reshaping:
        refactoring, function, here = self._refactoring, function_around(listed), (source.path, position(listed)[0])
        ours, theirs = ([each.name for each in side if each.passing <= Passing.EITHER_WAY] for side in (self._own, old))
        request = self._request.translated(dict(zip(ours, theirs, strict=False)))
        if len(theirs) < len(ours) and not is_overload and self._change.moves_from() >= len(theirs):
            if any(each.passing >= Passing.REST for each in old) or source.file.rules.surplus_arguments:
                request = request._replace(add=[])  # it passes on, or ignores, whatever comes after its own
        elif len(theirs) < len(ours) and request.order:
            refactoring.warn("it takes only some of the parameters, so their order was left as it is", *here)
            request = request._replace(order=[])
        change = request.applied_to(old)
        check_order(change, self._symbol.name, bool(source.syntax.keyword_form))
        for addition in request.add:
            check_free(refactoring, source, function, addition.name)
        for name, new in request.rename.items():
            if entry := next((each for each in declarators_in(source, listed) if source.text(each.name) == name), None):
                if entry.name and source.symbol_at(entry.name):
                    raise refactoring.refusal(f"`{name}` is a field too; rename that", [here])
                rename_local(refactoring, source, function, name, new)
        redeclare(source, listed, receivers, change, request.add)
        gone = [
            each
            for each, was in zip(declared(source, listed, receivers), old, strict=True)
            if was.name in request.remove
        ]
        self._dropped += [(source, each.node) for each in gone]
        self._bodies.append((source, function, request.remove))
        return change

    # Calls

    def _uses(self) -> None:
        refactoring = self._refactoring
        by_site: dict[tuple[str, int, int], list[EdgeRow]] = {}
        for edge in self._family.uses:
            if edge.kind != Use.IMPORT and not edge.evidence.startswith(Rule.OBSERVED):
                by_site.setdefault(edge[:3], []).append(edge)
        names = {each.name for each in self._family.members}
        resolved = refactoring.before.resolve({path for path, _, _ in by_site}, Focus(names, may_be_aliased=False))
        skips = {(each.path, line, byte): target.skip for each in resolved for line, byte, target in each.targets
                 if target.declaration.key in self._changes and target.kind == Use.CALL}  # fmt: skip
        for (path, line, byte), edges in by_site.items():
            try:
                self._use(edges, skips.get((path, line, byte), 0))
            except Unfit as reason:
                refactoring.warn(f"a use was left as it is, since {reason}", path, line, "call")

    def _use(self, edges: list[EdgeRow], skip: int) -> None:
        edge = next((each for each in edges if each.target == self._symbol.key), edges[0])
        source = self._refactoring.source(edge.path) if is_source(edge.path) else None
        token = source and source.token(edge.line, edge.byte)
        listed = source and token and edge.kind in _CALLS and arguments_at(source, token)
        if not (source and token and listed):
            if self._moves:
                raise Unfit("it hands the function on, or calls it without a list of arguments")
            return
        flags = edge.evidence.split("+")
        is_held = flags[0] in (Rule.HELD, Rule.FLOW) and not any(
            written_name(source.file, each) == self._symbol.name for each in source.references_at(token)
        )
        if (Flag.PARTIAL in flags and self._moves) or (is_held and (len(flags) > 1 or flags[0] == Rule.FLOW)):
            raise Unfit("it may call something else too")
        if any(each.mention == Mention.DECORATE and not each.call for each in source.references_at(token)):
            raise Unfit("it is a decorator without arguments")
        change = self._changes.get(edge.target, self._change)
        around = self._changes.get(edge.source)
        # An override passes its own new parameter on.
        passed_on = {each.name for each in around.new} if around else set()
        values = {each.name: each.name if each.name in passed_on else each.value for each in self._request.add}
        if around and any(each.passing >= Passing.REST for each in around.old) and self._forwards(source, listed):
            return
        dropped = reshape_call(source, listed, skip, change, {name: value for name, value in values.items() if value})
        self._dropped += [(source, node) for node in dropped]

    def _forwards(self, source: Source, listed: Node) -> bool:
        return bool(listed.named_children) and all(each.type in source.syntax.spreads for each in listed.named_children)

    # What was removed

    def _after_removals(self) -> None:
        refactoring = self._refactoring

        def is_left(source: Source, node: Node) -> bool:
            return not any(other is source and holds(gone, node) for other, gone in self._dropped)

        for source, function, names in self._bodies:
            for name in names:
                if used := [each for each in uses_of_local(source, function, name) if is_left(source, each)]:
                    lines = [(source.path, position(each)[0]) for each in used]
                    raise refactoring.refusal(f"`{name}` is still used", lines)
        for source, gone in self._dropped:
            here, inside = (source.path, position(gone)[0]), list(descendants(gone))
            is_argument = gone.parent is not None and gone.parent.type in source.syntax.argument_lists
            if is_argument and any(each.type in source.syntax.argument_lists for each in inside):
                refactoring.warn("an argument that was removed made a call", *here, "call")
            function = next((each for each in reversed([*ancestors(gone)]) if each.child_by_field_name("body")), None)
            for name in {source.text(each) for each in inside if each.type in source.syntax.variables}:
                left = (
                    [each for each in uses_of_local(source, function, name) if is_left(source, each)]
                    if function
                    else []
                )
                is_local = (
                    len(left) == 1
                    and function
                    and not holds(function.child_by_field_name("parameters") or gone, left[0])
                )
                if is_argument and is_local and source.syntax.rejects_unused:
                    refactoring.warn("a variable is no longer used", source.path, position(left[0])[0])
        for source in {source.path: source for source, _ in self._dropped}.values():
            drop_unused_imports(
                refactoring, source, [gone.byte_range for other, gone in self._dropped if other is source]
            )
