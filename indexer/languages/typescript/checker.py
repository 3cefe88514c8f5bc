"""What TypeScript rejects in literals, elements and switches, as far as the types say it outright."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import ClassVar

from tree_sitter import Node

from ....graph.model import Kind
from ...folders import folder_of
from ...resolver.view import Declaration, File
from ..base.calling import Fault
from ..base.checker import Checker, KeyedValue, Misfit
from ..base.sure_types import Basic, Key, Keyed, ListOf, Option, SureType, Written, union_of
from ..base.trees import children, descendants, field, only_child, text_of
from .expressions import FUNCTIONS
from .manifests import Manifests

_NULLS = ("null", "undefined")
_MEMBERS = ("property_signature", "method_signature")
_OF_ANY_ELEMENT = re.compile(r"key|ref|css|.*[-:].*")
_COMPONENT_TYPES = ("FC", "FunctionComponent", "VFC", "ComponentType", "Component", "PureComponent")
_KEEPS_PROPS = ("memo", "forwardRef", "observer")
_NEVER = re.compile(r":\s*never\s*=|\bsatisfies never\b")


class TypeScriptChecker(Checker):
    basics: ClassVar = {name: name for name in ("string", "number", "boolean", "void", *_NULLS)}
    literals: ClassVar = {
        **{"string": "string", "template_string": "string", "number": "number"},
        **dict.fromkeys(("true", "false"), "boolean"),
        **{name: name for name in _NULLS},
    }
    conversions: ClassVar = {"void": _NULLS, "undefined": ("void",)}
    nulls = _NULLS
    functions = FUNCTIONS | {"function_declaration", "generator_function_declaration", "method_definition"}
    variables = frozenset({"variable_declarator", "required_parameter", "optional_parameter"})

    on_call_expression = Checker.check_call
    on_return_statement = Checker.check_return
    on_variable_declarator = on_public_field_definition = Checker.check_variable

    def read_compound(self, file: File, node: Node, depth: int) -> SureType | None:
        parts = children(node)
        match node.type:
            case "union_type" | "readonly_type":
                return self.read_all(file, parts, depth)
            case "literal_type":
                return [Basic(text)] if (text := text_of(node)) in _NULLS else self.type_of(parts[0])
            case "index_type_query":
                return [Basic("string", f'"{name}"') for name in self._keys_of(file, parts[0], depth)]
            case "array_type":
                return [ListOf(Written(file, parts[0]))]
            case "object_type":
                return [self._object(file, node, "the object")]
            case "intersection_type":
                return [_merged("the object", [self.read(Written(file, each), depth) for each in parts])]
            case "generic_type":
                return self._applied(file, parts[0], children(parts[-1]), depth)
        return None

    def read_symbol(self, symbol: Declaration, depth: int) -> SureType:
        node = self.program.node_of(symbol)
        if node is None or symbol.kind not in (Kind.TYPE, Kind.INTERFACE):
            return []
        if symbol.kind == Kind.TYPE:
            found = super().read_symbol(symbol, depth)
            is_shape = len(found) == 1 and isinstance(found[0], Keyed)
            return [_merged(symbol.name, [found], symbol)] if is_shape else found
        clause = next((each for each in children(node) if each.type == "extends_type_clause"), None)
        bases = [self.read(Written(symbol.file, each), depth) for each in children(clause)]
        own = self._object(symbol.file, field(node, "body"), symbol.name)
        # Another block of the interface has added members to the symbol.
        is_merged = len(self.program.members(symbol, Kind.FIELD, Kind.METHOD)) > len(own.keys)
        return [_merged(symbol.name, [*bases, [own._replace(is_open=own.is_open or is_merged)]], symbol)]

    def _object(self, file: File, body: Node | None, name: str) -> Keyed:
        keys, is_open = {}, False
        for member in children(body):
            if member.type not in _MEMBERS or (key := _plain_key(field(member, "name"))) is None:
                is_open = True
                continue
            is_required = not any(each.type == "?" for each in member.children)
            keys[key] = Key(is_required, Written(file, field(member, "type")))
        return Keyed(name, keys, is_open or not keys)  # `{}` takes any object

    def _applied(self, file: File, head: Node, arguments: list[Node], depth: int) -> SureType:
        if (symbol := self.program.named(file, head)) is not None:
            return self.read_symbol(symbol, depth)
        name = text_of(head).rpartition(".")[2]
        if name in ("Array", "ReadonlyArray"):
            return [ListOf(Written(file, arguments[0]))]
        first = self.read_all(file, arguments[:1], depth)
        if name == "Record" and len(arguments) == 2:
            names = _strings(first) or self._enum_members(self.program.named(file, arguments[0]))
            keys = dict.fromkeys(names, Key(True, Written(file, arguments[1])))
            return [Keyed(f"Record<{text_of(arguments[0])[:40]}, ...>", keys, False)] if keys else []
        if len(first) != 1 or not isinstance(shape := first[0], Keyed):
            return []
        chosen = _strings(self.read_all(file, arguments[1:], depth))
        match name:
            case "Readonly":
                keys = shape.keys
            case "Partial" | "Required":
                keys = {key: each._replace(is_required=name == "Required") for key, each in shape.keys.items()}
            case "Pick" | "Omit" if chosen:
                keys = {key: each for key, each in shape.keys.items() if (key in chosen) == (name == "Pick")}
            case "PropsWithChildren":
                keys = {"children": Key(False, Written(file, None)), **shape.keys}
            case _:
                return []
        return [shape._replace(keys=keys, is_open=shape.is_open or not keys)]

    def _keys_of(self, file: File, written: Node, depth: int) -> list[str]:
        """For `keyof`. Empty if they are not all known."""
        if written.type == "type_query":
            return [
                each.rpartition(".")[2] for each in self._enum_members(self.program.named(file, only_child(written)))
            ]
        shapes = self.read(Written(file, written), depth)
        return (
            list(shapes[0].keys) if len(shapes) == 1 and isinstance(shapes[0], Keyed) and not shapes[0].is_open else []
        )

    def _enum_members(self, enum: Declaration | None) -> list[str]:
        """As the keys that stand for them: `[Light.Red]`."""
        is_enum = enum is not None and enum.kind == Kind.ENUM
        return [each.qualified_name for each in self.program.members(enum, Kind.CONSTANT)] if enum and is_enum else []

    def literal(self, node: Node) -> str | None:
        text = text_of(node)
        if node.type == "string":
            return None if "\\" in text else f'"{text[1:-1]}"'
        return text if text.isalnum() and (text.isdigit() or node.type in ("true", "false")) else None

    def type_of(self, node: Node | None, depth: int = 0) -> SureType:
        if node is not None and node.type == "object" and not children(node):
            return [Keyed("{}", {}, False)]
        if node is not None and text_of(field(node, "operator")) in ("||", "??"):
            left, right = (self.type_of(field(node, side), depth + 1) for side in ("left", "right"))
            # `||` also passes over `false`, `0` and `""`, so of basic types it may give fewer.
            is_exact = text_of(field(node, "operator")) == "??" or all(
                self.is_null(each) or not isinstance(each, Basic) for each in left
            )
            return union_of([[each for each in left if not self.is_null(each)], right]) if is_exact else []
        if node is None or node.type != "member_expression" or field(node, "optional_chain"):
            return super().type_of(node, depth)
        holders = self.type_of(field(node, "object"), depth + 1)
        keys = holders[0].keys if len(holders) == 1 and isinstance(holders[0], Keyed) else {}
        return self.of_key(key) if (key := keys.get(text_of(field(node, "property")))) else []

    def of_key(self, key: Key) -> SureType:
        return self.read(key.type) if key.is_required else union_of([self.read(key.type), [Basic("undefined")]])

    def taken_by(self, declared: Written, parameter: Node) -> SureType:
        return self.of_key(Key(parameter.type == "required_parameter" and not field(parameter, "value"), declared))

    def fits(self, given: Option, wanted: Option) -> bool:
        is_excused = self.is_null(given) and not self._has_strict_nulls
        return is_excused or super().fits(given, wanted)

    @cached_property
    def _has_strict_nulls(self) -> bool:
        manifests, folder = Manifests(self.program.evaluator.view), folder_of(self.file.path)
        own = manifests.compiler_option(folder, "strictNullChecks")
        return (manifests.compiler_option(folder, "strict") if own is None else own) is True

    def function_of(self, symbol: Declaration) -> Node | None:
        node = self.program.node_of(symbol)
        if node is not None and (value := field(node, "value")) is not None:
            return value if value.type in FUNCTIONS and not field(node, "type") else None
        return super().function_of(symbol)

    def result_of(self, function: Node | None) -> Node | None:
        return field(function, "return_type") if function else None

    def given_by(self, function: Node) -> SureType:
        result = only_child(self.result_of(function))
        if function.children[0].type == "async" and result and text_of(result).startswith("Promise<"):
            return self.read_all(self.file, children(field(result, "type_arguments")), 0)
        found = super().given_by(function)
        return [] if Basic("void") in found else found

    def entries(self, literal: Node) -> tuple[list[KeyedValue], bool] | None:
        return self._with_spreads(children(literal), self._entry) if literal.type == "object" else None

    def _entry(self, entry: Node) -> KeyedValue | None:
        key = field(entry, "key") or field(entry, "name") or entry
        member = self.program.named(self.file, only_child(key)) if key.type == "computed_property_name" else None
        is_of_an_enum = member and (owner := self.program.hierarchy.owner_of(member)) and owner.kind == Kind.ENUM
        name = member.qualified_name if member and is_of_an_enum else _plain_key(key)
        return KeyedValue(name, key, field(entry, "value")) if name else None

    def _with_spreads(
        self, parts: list[Node], read: Callable[[Node], KeyedValue | None]
    ) -> tuple[list[KeyedValue], bool]:
        """A spread brings the keys of its type, and takes the place of what stands before it."""
        found: list[KeyedValue] = []
        are_all = True
        for part in parts:
            spread = only_child(part) if part.type == "jsx_expression" else part
            if spread is None or spread.type != "spread_element":
                found += filter(None, [entry := read(part)])
                are_all = are_all and entry is not None
                continue
            shapes = self.type_of(only_child(spread))
            names = [name for each in shapes if isinstance(each, Keyed) for name in each.keys]
            is_known = bool(shapes) and all(isinstance(each, Keyed) and not each.is_open for each in shapes)
            found = [each if is_known and each.name not in names else each._replace(value=None) for each in found]
            found += [KeyedValue(name, spread, None) for name in names]
            are_all = are_all and is_known
        return found, are_all

    def check_keys(
        self, at: Node, entries: list[KeyedValue], are_all: bool, shape: Keyed, depth: int
    ) -> Iterator[Misfit]:
        """A member of an enum and its value are the same key, so the two spellings cannot be compared."""
        if len({"." in name for name in (*shape.keys, *(each.name for each in entries))}) < 2:
            yield from super().check_keys(at, entries, are_all, shape, depth)

    def on_arrow_function(self, node: Node) -> Iterator[Misfit]:
        body = field(node, "body")
        yield from self.check_result(
            node, only_child(body) if body and body.type == "parenthesized_expression" else body
        )

    def on_satisfies_expression(self, node: Node) -> Iterator[Misfit]:
        value, *types = children(node)
        yield from self.check(value, self.read_all(self.file, types, 0), "the type")

    def on_jsx_opening_element(self, node: Node) -> Iterator[Misfit]:
        name = field(node, "name")
        component = self.program.named(self.file, name)
        shapes = self._props_of(component) if component else []
        if name is None or component is None or len(shapes) != 1 or not isinstance(shape := shapes[0], Keyed):
            return
        given, are_all = self._with_spreads(node.children_by_field_name("attribute"), _attribute)
        given = [each for each in given if each.name in shape.keys or not _OF_ANY_ELEMENT.fullmatch(each.name)]
        if node.type == "jsx_opening_element" and "children" in shape.keys:
            given.append(KeyedValue("children", name, None))
        has_defaults = b"defaultProps" in (self.program.root(component.file.path).text or b"")
        yield from self.check_keys(
            node, given, are_all and not has_defaults, shape._replace(name=f"<{component.name}>"), 0
        )

    on_jsx_self_closing_element = on_jsx_opening_element

    def _props_of(self, component: Declaration) -> SureType:
        if (node := self.program.node_of(component)) is None or component.definition.overloads:
            return []
        heritage = next((each for each in children(node) if each.type == "class_heritage"), None)
        if (declared := only_child(field(node, "type") or heritage)) is not None:
            is_component = text_of(only_child(declared)).rpartition(".")[2] in _COMPONENT_TYPES
            return self.read_all(
                component.file, children(field(declared, "type_arguments"))[:1] if is_component else [], 0
            )
        function: Node | None = field(node, "value") or node
        while function and function.type == "call_expression":
            wrapper = text_of(field(function, "function")).rpartition(".")[2]
            if arguments := children(field(function, "type_arguments")):
                return self.read_all(component.file, arguments[-1:] if wrapper in _KEEPS_PROPS else [], 0)
            function = only_child(field(function, "arguments")) if wrapper in _KEEPS_PROPS else None
        first = only_child(field(function, "parameters")) if function else None
        return self.read(Written(component.file, first and field(first, "type")))

    def on_switch_statement(self, node: Node) -> Iterator[Misfit]:
        """One whose default takes the value for a `never` must have a case for every member."""
        cases = children(field(node, "body"))
        if not any(each.type == "switch_default" and self._expects_never(each) for each in cases):
            return
        labels = [label for each in cases if (label := field(each, "value"))]
        if all(each.type == "string" for each in labels):
            taken = {self.literal(each) for each in labels}
            for name in (each for each in _strings(self.type_of(field(node, "value"))) if f'"{each}"' not in taken):
                yield Misfit(node, Fault("missing-case", f'the value may be `"{name}"`, and no case here takes it'))
        else:
            yield from self.check_variants(node, labels, [Kind.CONSTANT])

    def _expects_never(self, clause: Node) -> bool:
        callees = (self.callee(each) for each in descendants(clause) if each.type == "call_expression")
        headings = (each.file.facts.places[each.qualified_name].signature for each in callees if each)
        return bool(_NEVER.search(text_of(clause))) or any(re.search(r"\(\w+: never\b", each) for each in headings)


def _plain_key(key: Node | None) -> str | None:
    is_plain = key is not None and key.type in ("property_identifier", "shorthand_property_identifier", "string")
    return text_of(key).strip("'\"") if is_plain else None


def _attribute(node: Node) -> KeyedValue | None:
    if node.type != "jsx_attribute":
        return None
    key, *rest = children(node)
    value = only_child(rest[0]) if rest and rest[0].type == "jsx_expression" else next(iter(rest), None)
    return KeyedValue(text_of(key), key, value)


def _strings(type_: SureType) -> list[str]:
    """Empty unless it is a union of them."""
    found = [each.literal[1:-1] for each in type_ if isinstance(each, Basic) and each.name == "string" and each.literal]
    return found if len(found) == len(type_) else []


def _merged(name: str, parts: list[SureType], owner: Declaration | None = None) -> Keyed:
    """A part that is not known may add keys, and takes none away."""
    shapes = [part[0] for part in parts if len(part) == 1 and isinstance(part[0], Keyed)]
    keys = {key: each for shape in shapes for key, each in shape.keys.items()}
    is_open = len(shapes) < len(parts) or any(each.is_open for each in shapes)
    owners = (*filter(None, [owner]), *(each for shape in shapes for each in shape.owners))
    return Keyed(name, keys, is_open, owners)


CHECKER = TypeScriptChecker
