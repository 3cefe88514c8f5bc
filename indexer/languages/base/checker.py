"""The few rules of a compiler that hold whatever else is unknown: a value of one sure type is given for another, or a
literal, a pattern or a match does not list what its type has. Where anything is in doubt, a checker says nothing."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import ClassVar, NamedTuple

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import ParameterKind, Trait
from ...resolver.view import FUNCTIONS, Declaration, File
from .calling import Fault, listed
from .program import Program
from .sure_types import Basic, Key, Keyed, ListOf, Nominal, Option, SureType, Written, spelled, union_of
from .syntax import Syntax
from .trees import ancestors, children, descendants, field, only_child, text_of

_DEEPEST = 12  # in aliases of aliases, and in variables that hold variables
_RESULTS = ("return_type", "result", "returns", "type")
_AROUND_A_TYPE = ("type", "type_annotation", "parenthesized_type")
_BINDING = ("name", "left", "pattern", "alias")


class Misfit(NamedTuple):
    node: Node
    fault: Fault


class KeyedValue(NamedTuple):
    """One entry of a literal that has keys."""

    name: str
    key: Node  # or the spread that brings it
    value: Node | None


class Checker:
    """A language adds a method `on_TYPE` for each type of node that it has a rule for."""

    basics: ClassVar[Mapping[str, str]] = {}  # the name of each basic type, by the ways in which it is written
    literals: ClassVar[Mapping[str, str]] = {}  # and by the types of the nodes that are its values
    conversions: ClassVar[Mapping[str, Sequence[str]]] = {}  # the basic types that each is also taken for
    nulls: ClassVar[Sequence[str]] = ()
    functions: ClassVar[frozenset[str]] = frozenset()  # types of node
    variables: ClassVar[frozenset[str]] = frozenset()  # and those that declare one variable or parameter

    def __init__(self, program: Program, syntax: Syntax, file: File) -> None:
        self.program, self.syntax, self.file = program, syntax, file
        self.judged: list[tuple[Node, Declaration]] = []  # where all that a type needs to be listed was looked at
        self._bindings = cache(_bindings_in)

    def misfits(self, rows: Iterable[int]) -> Iterator[Misfit]:
        """Those in the nodes that touch these rows."""
        todo, chosen = [self.program.root(self.file.path)], sorted(rows)
        while todo:
            node = todo.pop()
            if (at := bisect_left(chosen, node.start_point[0])) < len(chosen) and chosen[at] <= node.end_point[0]:
                if (rule := getattr(self, f"on_{node.type}", None)) and not node.has_error:
                    yield from rule(node)
                todo += reversed(node.named_children)

    # Types

    def read(self, written: Written, depth: int = 0) -> SureType:
        if written not in (known := self.program.sure_types):
            known[written] = []  # for a type that is defined by itself
            known[written] = self._read(*written, depth)
        return known[written]

    def _read(self, file: File, node: Node | None, depth: int) -> SureType:
        if node is None or depth > _DEEPEST:
            return []
        if node.type in _AROUND_A_TYPE:
            return self.read(Written(file, only_child(node)), depth)
        if (found := self.read_compound(file, node, depth + 1)) is not None:
            return found
        if (symbol := self.program.named(file, node)) is not None:
            return self.read_symbol(symbol, depth + 1)
        return [Basic(self.basics[text])] if (text := text_of(node)) in self.basics else []

    def read_compound(self, file: File, node: Node, depth: int) -> SureType | None:
        """None for a plain name."""
        return None

    def read_symbol(self, symbol: Declaration, depth: int) -> SureType:
        if (node := self.program.node_of(symbol)) is None:
            return []
        if symbol.kind == Kind.TYPE:
            return self.read(
                Written(symbol.file, field(node, "value") or field(node, "right") or field(node, "type")), depth
            )
        is_closed = symbol.kind == Kind.CLASS and not self.program.hierarchy.mro(symbol).is_open
        return [Nominal(symbol)] if is_closed and self.is_nominal(node) else []

    def is_nominal(self, declaration: Node) -> bool:
        """Whether nothing else converts to the class."""
        return True

    def read_all(self, file: File, nodes: Sequence[Node], depth: int) -> SureType:
        return union_of([self.read(Written(file, each), depth) for each in nodes])

    # Values

    def type_of(self, node: Node | None, depth: int = 0) -> SureType:
        if node is None or depth > _DEEPEST:
            return []
        if node.type in self.literals:
            return [Basic(self.literals[node.type], self.literal(node))]
        if node.type in ("parenthesized_expression", "expression_list") and node.named_child_count == 1:
            return self.type_of(only_child(node), depth + 1)
        if node.type == "identifier":
            return self._of_variable(node, depth + 1)
        callee = self.callee(node)
        if callee is None or callee.traits & Trait.ASYNC:
            return []
        if callee.kind == Kind.CLASS:
            return self.read_symbol(callee, depth)
        return self.read(Written(callee.file, self.result_of(self.function_of(callee))), depth)

    def literal(self, node: Node) -> str | None:
        """Where a value can be a type of its own, the spelling that both share."""
        return None

    def _of_variable(self, name: Node, depth: int) -> SureType:
        """One that a function around it binds once."""
        around = self._functions_around(name)
        bindings = next(filter(None, (self._bindings(each).get(name.text) for each in around)), [])
        if len(bindings) != 1 or (binding := bindings[0]).start_byte > name.start_byte:
            return []
        if binding.type not in self.variables or self._functions_around(binding)[0] not in around:
            return []
        if (declared := _declared_type(binding)) is not None:
            # A variable is narrowed by what it is first given.
            is_given = "parameter" not in binding.type and (field(binding, "value") or field(binding, "right"))
            found = self.read(Written(self.file, declared), depth)
            return [] if is_given and len(found) > 1 else found
        value = None if "parameter" in binding.type else field(binding, "value") or field(binding, "right")
        held = self.type_of(value, depth)
        is_literal = value is not None and value.type in self.literals  # `let size = "s"` may hold any string
        return [Basic(each.name) if is_literal and isinstance(each, Basic) else each for each in held]

    def _functions_around(self, node: Node) -> list[Node]:
        """The innermost first."""
        return [each for each in ancestors(node) if each.type in self.functions]

    def callee(self, call: Node) -> Declaration | None:
        """The one function or class that is called, if a decorator or an overload cannot make it another."""
        is_call = any(each.type in self.syntax.argument_lists for each in call.named_children)
        symbol = self.program.named(self.file, field(call, "function") or field(call, "name")) if is_call else None
        if symbol is None or symbol.kind not in (*FUNCTIONS, Kind.CLASS) or symbol.definition.overloads:
            return None
        return None if symbol.traits & Trait.MACRO or self.is_wrapped(symbol) else symbol

    def is_wrapped(self, function: Declaration) -> bool:
        return False

    def function_of(self, symbol: Declaration) -> Node | None:
        node = self.program.node_of(symbol)
        return node if node is None or field(node, "parameters") else None

    def result_of(self, function: Node | None) -> Node | None:
        return next(filter(None, (field(function, name) for name in _RESULTS)), None) if function else None

    # Rules

    def check(self, value: Node | None, wanted: SureType, what: str, depth: int = 0) -> Iterator[Misfit]:
        """`what` names the place that the value goes to."""
        if value is None or not wanted or depth > _DEEPEST:
            return
        if (entries := self.entries(value)) is not None:
            shapes = [each for each in wanted if isinstance(each, Keyed)]
            if shapes and all(isinstance(each, Keyed | Basic) and each.name != "dict" for each in wanted):
                yield from min((list(self.check_keys(value, *entries, each, depth)) for each in shapes), key=len)
        elif value.type in ("array", "list") and len(wanted) == 1 and isinstance(wanted[0], ListOf):
            for item in children(value):
                yield from self.check(item, self.read(wanted[0].item), what, depth + 1)
        elif given := self.type_of(value):
            unfit = [one for one in given if not any(self.fits(one, other) for other in wanted)]
            if unfit and (len(unfit) == len(given) or not self._may_be_narrowed(value)):
                verb = "gives" if len(unfit) == len(given) else "may give"
                yield Misfit(value, Fault("type", f"{what} is `{spelled(wanted)}`, and this {verb} `{spelled(unfit)}`"))

    def _may_be_narrowed(self, value: Node) -> bool:
        """A test can narrow only what it names, so nothing narrows a call, or what no code above it mentions."""
        if any(each.type in self.syntax.argument_lists for each in value.named_children):
            return False
        functions = self._functions_around(value)
        body = field(functions[-1], "body") if functions else None
        last_name = re.findall(rb"\w+", value.text or b"")[-1:]
        above = (body.text or b"")[: max(value.start_byte - body.start_byte, 0)] if body else None
        # In `{ size: options.size }`, the key is no mention.
        return above is None or not last_name or bool(re.search(rb"\b%s\b(?!\s*[:=]\s*$)" % last_name[0], above))

    def entries(self, literal: Node) -> tuple[list[KeyedValue], bool] | None:
        """With whether those are all, as they are not beside a spread. None for what is no literal with keys."""
        return None

    def check_keys(
        self, at: Node, entries: list[KeyedValue], are_all: bool, shape: Keyed, depth: int
    ) -> Iterator[Misfit]:
        given = {each.name for each in entries}
        if are_all:
            self.judged += [(at, owner) for owner in shape.owners]
            for name in (name for name, key in shape.keys.items() if key.is_required and name not in given):
                yield Misfit(at, Fault("missing-field", f"`{shape.name}` needs `{name}`"))
        for name, key, value in entries:
            if name in shape.keys:
                yield from self.check(value, self.of_key(shape.keys[name]), f"`{shape.name}.{name}`", depth + 1)
            elif not shape.is_open and key.type not in self.syntax.spreads:
                yield Misfit(key, Fault("unknown-field", f"`{shape.name}` has no `{name}`"))

    def of_key(self, key: Key) -> SureType:
        return self.read(key.type)

    def fits(self, given: Option, wanted: Option) -> bool:
        if isinstance(given, Basic) and isinstance(wanted, Basic):
            is_kin = given.name == wanted.name or wanted.name in self.conversions.get(given.name, ())
            return is_kin and (None in (given.literal, wanted.literal) or given.literal == wanted.literal)
        if isinstance(given, Nominal) and isinstance(wanted, Nominal):
            # A value of a base may have been narrowed to the subclass.
            mro, one, other = self.program.hierarchy.mro, given.declaration, wanted.declaration
            return other in mro(one).types or one in mro(other).types
        # A string may well have the keys that a type asks for.
        return not all(isinstance(each, Basic | Nominal) for each in (given, wanted)) and not self.is_null(
            given, wanted
        )

    def is_null(self, *options: Option) -> bool:
        """Whether one of them is the type of no value."""
        return any(isinstance(each, Basic) and each.name in self.nulls for each in options)

    def check_call(self, call: Node) -> Iterator[Misfit]:
        callee = self.callee(call)
        function = self.function_of(callee) if callee and callee.kind in FUNCTIONS else None
        if callee is None or function is None:
            return
        is_bound = callee.kind == Kind.FUNCTION or callee.traits & Trait.STATIC
        if not (is_bound or self.program.is_on_an_instance(self.file, field(call, "function"))):
            return
        entries = (each for each in children(field(function, "parameters")) if each.type not in self.syntax.marks)
        declarators = [each for entry in entries for each in self.syntax.declarators(entry)]
        # A receiver that is written comes first, so the two lists agree at their ends.
        written = dict(zip(reversed(callee.definition.parameters), reversed(declarators), strict=False))
        positional = iter(callee.definition.signature.positional)
        for argument in children(field(call, "arguments")):
            if argument.type in self.syntax.spreads:
                break
            if self.syntax.is_keyword(argument):
                name, argument = text_of(argument.children[0]), argument.children[-1]
                parameter = next((each for each in written if each.name == name), None)
            else:
                parameter = next(positional, None)
            if parameter in written and parameter and parameter.kind < ParameterKind.REST:
                entry = written[parameter]
                declared = Written(callee.file, entry.shared_type or field(entry.node, "type"))
                named = f"`{parameter.name}`" if parameter.name.isidentifier() else "a parameter"
                yield from self.check(argument, self.taken_by(declared, entry.node), f"{named} of `{callee.name}()`")

    def taken_by(self, declared: Written, parameter: Node) -> SureType:
        return self.read(declared)

    def check_return(self, statement: Node) -> Iterator[Misfit]:
        if (around := self._functions_around(statement)) and statement.named_child_count == 1:
            yield from self.check_result(around[0], only_child(statement))

    def check_result(self, function: Node, value: Node | None) -> Iterator[Misfit]:
        name = text_of(field(function, "name"))
        yield from self.check(value, self.given_by(function), f"the result of `{name}()`" if name else "the result")

    def given_by(self, function: Node) -> SureType:
        return self.read(Written(self.file, self.result_of(function)))

    def check_variable(self, node: Node) -> Iterator[Misfit]:
        name = next(filter(None, (field(node, each) for each in _BINDING)), None)
        value = field(node, "value") or field(node, "right")
        yield from self.check(value, self.read(Written(self.file, _declared_type(node))), f"`{text_of(name)}`")

    def check_variants(self, at: Node, labels: Sequence[Node], kinds: Sequence[str]) -> Iterator[Misfit]:
        """For a match that must name each member of an enum, and has these for its cases."""
        named = [self.program.named(self.file, each) for each in labels]
        owners = {each and self.program.hierarchy.owner_of(each) for each in named}
        if len(owners) == 1 and (enum := owners.pop()) and enum.kind == Kind.ENUM:
            self.judged.append((at, enum))
            for each in self.program.members(enum, *kinds):
                if each not in named and self.is_variant(each):
                    yield Misfit(
                        at, Fault("missing-case", f"`{enum.name}` has `{each.name}`, and no case here takes it")
                    )

    def is_variant(self, member: Declaration) -> bool:
        return True

    def check_count(self, at: Node, owner: Declaration, count: int, names: Sequence[str]) -> Iterator[Misfit]:
        """For a literal or a pattern that goes by position."""
        self.judged.append((at, owner))
        if count != len(names):
            fields = f"{len(names)} field{'' if len(names) == 1 else 's'}"
            which = f" ({listed(names)})" if 0 < len(names) <= 4 and "_" not in names else ""
            rule = "missing-field" if count < len(names) else "unknown-field"
            yield Misfit(at, Fault(rule, f"`{owner.name}` has {fields}{which}, and this lists {count}"))


def widenings(numbers: Sequence[str]) -> dict[str, Sequence[str]]:
    """For types of which each is taken for all that come after it."""
    return {name: numbers[at:] for at, name in enumerate(numbers)}


def _declared_type(variable: Node) -> Node | None:
    """In `int a = 1, b = 2` it stands before all the names. In `int a[]` it is not the whole type."""
    is_shared = variable.type == "variable_declarator" and variable.parent and not field(variable, "dimensions")
    return field(variable, "type") or (field(variable.parent, "type") if is_shared and variable.parent else None)


def _bindings_in(function: Node) -> dict[bytes | None, list[Node]]:
    """The nodes that may bind each name, inner functions included. It errs on the side of more."""
    found: dict[bytes | None, list[Node]] = {}
    for node in descendants(function):
        if node.type.endswith(("attribute", "member_expression", "binary_expression", "_operator", "keyword_argument")):
            continue
        targets = [each for name in _BINDING for each in node.children_by_field_name(name)]
        if node.type.endswith(("parameters", "typed_parameter", "_pattern", "pattern_target")):
            targets += [each for each in node.named_children if each.type == "identifier"]
        for target in dict.fromkeys(targets):
            is_whole = target.type == "identifier" or (
                target.type == "expression_list" and target.named_child_count == 1
            )
            for name in descendants(target):
                if name.type == "identifier" or name.type.endswith("identifier_pattern"):
                    found.setdefault(name.text, []).append(node if is_whole else target)
    return found
