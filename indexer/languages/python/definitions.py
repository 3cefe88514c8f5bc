"""Python's functions and classes."""

from __future__ import annotations

import re

from msgspec.structs import replace
from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Mention, Parameter, ParameterKind, Trait
from ...facts.builder import Draft
from ...facts.expressions import ITERATE, NOTHING, UNKNOWN, Argument, ClassOf, Element, Expr, InstanceOf, Self
from ...facts.scopes import Scope
from ..base.trees import children, only_child, point, rows
from .bindings import PythonBindings

_IMPLICIT_CLASS_METHODS = ("__new__", "__init_subclass__", "__class_getitem__")
_ACCESSORS = ("setter", "deleter", "getter")
_RECORD = re.compile(r"@(?:\w+\.)?dataclass\b|@(?:attrs?\.)?(?:define|frozen)\b|\bNamedTuple\b")
_TYPE_VARIABLE = re.compile(r"_?[A-Z][A-Z0-9]?|\w*[a-z]T|T[A-Z_]\w*|\w+_(?:co|contra)")


class PythonDefinitions(PythonBindings):
    def on_decorated_definition(self, node: Node) -> None:
        *decorators, definition = children(node)
        if definition.type == "class_definition":
            self.on_class_definition(definition, decorators, node)
        elif definition.type == "function_definition":
            self.on_function_definition(definition, decorators, node)

    def _decorate(self, draft: Draft, decorators: list[Node]) -> None:
        for decorator in decorators:
            written = only_child(decorator)
            if written is None:
                continue
            if written.type == "call":
                draft.decorators.append(self.on_call(written, Mention.DECORATE))
            else:
                expr, _, at, receiver, aliased = self.callee(written)
                self.refer(Mention.DECORATE, expr, at, UNKNOWN, receiver, aliased)
                draft.decorators.append(expr)
        if decorators and self.scope.function is not None:
            # A decorator is handed the function, and may be its only way to be called.
            self.refer_from(self.drafts[draft.parent], Mention.REGISTER, draft.expr, point(decorators[0]))

    def _enclosing_scope(self) -> Scope:
        """The scope that a body defined here sees: never a class's."""
        scope = self.scope
        while scope.parent is not None and scope.owner is not None:
            scope = scope.parent
        return scope

    def _owner(self) -> Draft | None:
        return self.scope.owner if self.scope is not self.top else None

    # Functions

    def on_function_definition(
        self, node: Node, decorators: list[Node] | None = None, whole: Node | None = None
    ) -> None:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name is None:
            return
        marks = [self.text(each).partition("(")[0].rpartition(".")[2].lstrip("@").strip() for each in decorators or ()]
        owner = self._owner()
        symbol, draft = self._function_drafts(name, whole or node, marks, owner)
        outer, source = self.scope, self.source
        self.source = symbol
        self._decorate(draft, decorators or [])
        scope = self.function_scope(draft, self._enclosing_scope())
        scope.type = owner or outer.type
        draft.type_parameters = self.enter_type_parameters(node.child_by_field_name("type_parameters"))
        if self.scope is not outer:
            scope.variables.update(self.scope.variables)
        draft.traits |= Trait.ASYNC * self.code.startswith(b"async", node.start_byte)
        draft.traits |= Trait.ABSTRACT * any(mark.startswith("abstract") for mark in marks)
        receiver = UNKNOWN
        if owner is not None and "staticmethod" not in marks:
            receiver = self.expr(Self(owner.expr))
            if "classmethod" in marks or "classproperty" in marks or symbol.name in _IMPLICIT_CLASS_METHODS:
                receiver = self.expr(ClassOf(receiver))
                draft.traits |= Trait.STATIC
        elif owner is not None:
            draft.traits |= Trait.STATIC
        own_type = self._parameters(draft, node.child_by_field_name("parameters"), scope, receiver)
        result = node.child_by_field_name("return_type")
        # `def copy(self: T) -> T` is the older way to write `Self`.
        returns_self = own_type and self.text(result).strip("\"'") == own_type
        draft.declared = self.expr(Self(owner.expr)) if owner and returns_self else self.annotation(result)
        if draft is symbol:
            draft.signature = self.heading(name.start_byte, body.start_byte if body else node.end_byte)
            if (
                colon := next((child for child in node.children if child.type == ":"), None)
            ) and "#" in draft.signature:
                draft.signature = re.sub(r"\s*#[^\n'\"]*$", "", self.heading(name.start_byte, colon.start_byte))
            self.announce(draft)
            for parameter, value in draft.supplied.items():
                variable = scope.variables[parameter]
                variable.value = self.fallback(variable.declared, self.fallback(value, variable.value))
        self.scope, self.source = outer, source
        if not any(mark in _ACCESSORS for mark in marks) or draft is symbol:
            self.bind_name(symbol.name, symbol.expr)
        self.defer(lambda: self._function_body(draft, body, marks), scope, symbol)

    def _function_drafts(self, name: Node, whole: Node, marks: list[str], owner: Draft | None) -> tuple[Draft, Draft]:
        """The symbol, and the draft for this `def`. Overloads and a property's accessors share one symbol."""
        known = self.scope.variables.get(self.text(name)) if marks or self.scope.variables else None
        symbol = self.drafts.get(self.dotted(known.value)) if known is not None and known.is_name else None
        is_accessor = symbol is not None and symbol.kind == Kind.PROPERTY and any(mark in _ACCESSORS for mark in marks)
        if symbol is not None and (is_accessor or (symbol.overloads and not symbol.signature)):
            symbol.last_row = rows(whole)[1]
        else:
            is_property = owner is not None and any(mark.lower().endswith(("property", "reify")) for mark in marks)
            kind = Kind.PROPERTY if is_property else Kind.METHOD if owner else Kind.FUNCTION
            symbol = self.define_at(name, kind, whole)
            symbol.owner = owner.qualified_name if owner else None
        if is_accessor:
            return symbol, self.define_anonymous(Kind.METHOD)
        if "overload" in marks:
            overload = self.define_anonymous(symbol.kind)
            symbol.overloads.append(overload.qualified_name)
            return symbol, overload
        symbol.at = point(name)
        return symbol, symbol

    def _parameters(self, draft: Draft, node: Node | None, scope: Scope, receiver: Expr) -> str:
        """Declare the parameters, and give the receiver's annotation if it has one."""
        kind, own_type = ParameterKind.POSITIONAL_OR_KEYWORD, ""
        for parameter in children(node):
            if parameter.type == "positional_separator":
                draft.parameters = [replace(each, kind=ParameterKind.POSITIONAL_ONLY) for each in draft.parameters]
                continue
            if parameter.type == "keyword_separator":
                kind = ParameterKind.KEYWORD_ONLY
                continue
            target, hint, default = parameter, None, None
            if parameter.type in ("typed_parameter", "default_parameter", "typed_default_parameter"):
                target = parameter.named_children[0]
                hint, default = parameter.child_by_field_name("type"), parameter.child_by_field_name("value")
            written = self.text(target)
            name = written.lstrip("* ")
            variable = scope.declare(name)
            if receiver != UNKNOWN and name == written:
                variable.value, receiver = receiver, UNKNOWN
                own_type = re.sub(r"^(?:\w+\.)?[Tt]ype\[(\w+)\]$", r"\1", self.text(hint).strip("\"'"))
                continue
            receiver = UNKNOWN
            declared, follows = self.annotation(hint), False
            fallback = self.visit(default) if default is not None else NOTHING
            if written.startswith("**"):
                how, variable.value = ParameterKind.KEYWORD_REST, self.builtin("dict", self.builtin("str"), declared)
            elif written.startswith("*"):
                how, kind, variable.value = (
                    ParameterKind.REST,
                    ParameterKind.KEYWORD_ONLY,
                    self.builtin("tuple", declared),
                )
            else:
                how, variable.declared = kind, declared
                follows = not declared or "Callable[" in self.text(hint)
                passed = [self.expr(Argument(draft.qualified_name, name)), fallback] if follows else []
                variable.value = self.union([declared or NOTHING, *passed])
            draft.parameter_points[name] = point(target)
            draft.parameters.append(Parameter(name, how, default is not None or name != written, declared, follows))
        return own_type

    def _function_body(self, draft: Draft, body: Node | None, marks: list[str]) -> None:
        self.visit(body)
        if draft.yields:
            draft.traits &= ~Trait.ASYNC  # an asynchronous generator is not awaited
            draft.values = [self.builtin("Generator", self.union(draft.yields))]
        if "contextmanager" in marks or "asynccontextmanager" in marks:
            yielded = self.expr(Element(draft.declared or self.union(draft.values), ITERATE))
            draft.declared = self.builtin("ContextManager", yielded)

    def on_return_statement(self, node: Node) -> None:
        if (value := only_child(node)) is not None:
            result = self.visit(value)
            if self.scope.function is not None:
                self.scope.function.values.append(result)

    # Classes

    def on_class_definition(self, node: Node, decorators: list[Node] | None = None, whole: Node | None = None) -> None:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name is None:
            return
        draft = self.define_at(name, Kind.CLASS, whole or node)
        draft.owner = owner.qualified_name if (owner := self._owner()) else None
        bases = node.child_by_field_name("superclasses")
        draft.signature = self.heading(name.start_byte, (bases or name).end_byte)
        outer, source = self.scope, self.source
        self.source = draft
        self._decorate(draft, decorators or [])
        enclosing = self._enclosing_scope()
        draft.type_parameters = self.enter_type_parameters(node.child_by_field_name("type_parameters"))
        for base in children(bases):
            self._base(draft, base)
        self.announce(draft)
        if self.scope is not outer:
            self.scope.parent = enclosing
        self.scope = Scope(self.scope)
        self.scope.owner = self.scope.type = draft
        self.visit(body)
        if _RECORD.search(" ".join([*map(self.text, decorators or ()), self.text(bases)])):
            self._record_fields(draft, body, "kw_only=True" in "".join(map(self.text, decorators or ())))
        self.members(draft.qualified_name).update({key: each.value for key, each in self.scope.variables.items()})
        self.scope, self.source = outer, source
        self.bind_name(draft.name, draft.expr)

    def _record_fields(self, draft: Draft, body: Node | None, by_keyword: bool) -> None:
        draft.traits |= Trait.RECORD
        for statement in children(body):
            field = only_child(statement) if statement.type == "expression_statement" else None
            if field is None or not (hint := self.text(field.child_by_field_name("type"))):
                continue
            value = self.text(field.child_by_field_name("right")).replace(" ", "")
            by_keyword = by_keyword or hint.endswith("KW_ONLY")
            if not re.search(r"ClassVar|KW_ONLY", hint) and "init=False" not in value:
                optional = bool(value) and not (
                    re.match(r"(\w+\.)?field\(", value) and "default" not in value and "factory" not in value
                )
                kind = (
                    ParameterKind.KEYWORD_ONLY
                    if by_keyword or "kw_only=True" in value
                    else ParameterKind.POSITIONAL_OR_KEYWORD
                )
                draft.parameters.append(Parameter(self.text(field.named_children[0]), kind, optional))

    def _base(self, draft: Draft, node: Node) -> None:
        if node.type in ("keyword_argument", "list_splat", "dictionary_splat"):
            self.visit(node)
            return
        head, *arguments = children(node) if node.type == "subscript" else [node]
        base = self.type_name(head, Mention.INHERIT)
        name = self.last_name(base)
        written = [self.text(argument) for argument in arguments]
        if name in ("Generic", "Protocol") and written:
            draft.type_parameters = written
        else:
            variables = [each for each in written if _TYPE_VARIABLE.fullmatch(each)]
            draft.type_parameters = list(dict.fromkeys(draft.type_parameters + variables))
        if name == "Protocol":
            draft.kind, draft.traits = Kind.INTERFACE, draft.traits | Trait.STRUCTURAL
        elif name in ("Enum", "IntEnum", "StrEnum", "Flag", "IntFlag"):
            draft.kind = Kind.ENUM
        typed = tuple(self.annotation(argument) for argument in arguments)
        if name not in ("Generic", "Protocol", "object", "ABC"):
            draft.bases.append(self.expr(InstanceOf(base, typed)))
