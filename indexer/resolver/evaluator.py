"""Evaluates expressions to the modules, types, instances and functions that they may be."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from ...graph.model import Kind
from ..facts import NAMESPACE, Trait
from ..facts import expressions as e
from ..facts.expressions import Expr
from .calls import Calls
from .generics import Substitutions, bind, class_of, holes, instance_of, substitute
from .hierarchy import Hierarchy, Member
from .memo import INFERENCE, Frame, memoized
from .modules import Modules
from .overloads import Overloads
from .rules import SourceLanguage
from .values import (
    ANYTHING,
    CLOSED,
    EXTERNAL_CLASS,
    EXTERNAL_INSTANCE,
    EXTERNAL_NAME,
    OPAQUE,
    UNKNOWN_VALUE,
    Class,
    External,
    Function,
    Instance,
    Items,
    Module,
    Origin,
    Passed,
    Value,
    Values,
    Variable,
    applied,
    distinct,
    external,
    is_informative,
)
from .view import CLASSES, FUNCTIONS, Declaration, File, View

DEEPEST_EXPRESSION = 50
_DEEPEST_POINTER = 4

Provider = Callable[["Evaluator", File, e.Provided], Items]

_CONSTANTS: dict[Expr, Values] = {e.UNKNOWN: ANYTHING, e.NOTHING: (), e.SCALAR: (EXTERNAL_INSTANCE,)}
_ONLY_TYPES = (Kind.INTERFACE, Kind.TYPE)


class Evaluator:
    unknown = ANYTHING

    def __init__(self, view: View) -> None:
        self.view = view
        self.memo = view.memo
        self.modules = Modules(self)
        self.hierarchy = Hierarchy(self)
        self.calls = Calls(self)
        self.overloads = Overloads(self)
        # In this frame alone, an untyped parameter stands for its arguments. Nothing remembered depends on that.
        self.flow_frame: Frame | None = None
        self.arguments_of: Callable[[Passed, File], Values] = lambda passed, file: ()

    def lookup(self, file: File, expr: Expr) -> Items:
        """The declarations that an expression names. If it names none, its values."""
        node = file.nodes.get(expr)
        match node:
            case e.Declared():
                declaration = self.view.declaration(file, node.qualified_name)
                return (declaration,) if declaration else ()
            case e.Import():
                return self.modules.imported(file, node.module, node.name)
            case e.Free():
                return self.modules.free(file, node.name)
            case e.Builtin():
                return self.modules.builtin(file.language, node.name)
            case e.Provided():
                provider = file.language.provider(node.provider)
                return provider(self, file, node)
            case e.Shared():
                return self.modules.shared(file, node.namespace, node.name)
            case e.First():
                return self.lookup(file, self.chosen(file, expr))
            case e.Union():
                return tuple(dict.fromkeys(item for option in node.options for item in self.lookup(file, option)))
            case e.Attribute():
                found = (self.members_of(file.language, each, node.name) for each in self.holders(file, node))
                items = tuple(item for items in found for item in items or ())
                if any(type(item) is Declaration for item in items):
                    return items
        return self.evaluate(file, expr)

    def chosen(self, file: File, expr: Expr) -> Expr:
        """Of the things that a name may mean, the one that it does. Any other expression is itself."""
        node = file.nodes.get(expr)
        if type(node) is not e.First:
            return expr
        scratch = self.memo.frame.scratch
        if (found := scratch.get(key := (file, expr, node))) is None:
            options = (self.chosen(file, each) for each in node.options)
            found = scratch[key] = next((each for each in options if self._is_there(file, each)), None) or self.chosen(
                file, node.options[-1]
            )
        return found

    def _is_there(self, file: File, expr: Expr) -> bool:
        if type(node := file.nodes.get(expr)) is e.Attribute:
            return any(self.members_of(file.language, each, node.name) for each in self.holders(file, node))
        return any(type(item) is not External for item in self.lookup(file, expr))

    def evaluate(self, file: File, expr: Expr) -> Values:
        if expr < len(_CONSTANTS):
            return _CONSTANTS[expr]
        frame = self.memo.frame
        values = frame.scratch.get(key := (file, expr))
        if values is None:
            if frame.depth > DEEPEST_EXPRESSION:
                return ANYTHING
            node = file.nodes[expr]
            frame.depth += 1
            values = frame.scratch[key] = _RULES[type(node)](self, file, node, expr)
            frame.depth -= 1
        return values

    @memoized(INFERENCE, when_cut=ANYTHING)
    def value_of(self, declaration: Declaration) -> Values:
        """What a function returns or a variable holds."""
        values = self.evaluate(declaration.file, self.view.value(declaration))
        if declaration.file.is_prelude and values in ((), ANYTHING):
            return (OPAQUE,)  # the prelude only says that it exists
        return tuple(
            replace(each, origin=Origin.INFERRED) if type(each) is Instance and each.origin == Origin.EXACT else each
            for each in values
        )

    def values_of(self, items: Items) -> Values:
        values: list[Value] = []
        for item in items:
            if type(item) is not Declaration:
                values.append(item)
            elif item.kind in FUNCTIONS:
                values.append(Function(item))
            elif item.kind in _ONLY_TYPES and len(items) > 1:
                continue  # a value of the same name is meant
            elif item.kind in CLASSES:
                values.append(Class(item))
            else:
                values += self.value_of(item)
        return distinct(values)

    def assume(self, file: File, expr: Expr, values: Values) -> None:
        """Let an expression have these values for the rest of the current frame."""
        self.memo.frame.scratch[file, expr] = values

    def callees(self, file: File, expr: Expr) -> Values:
        values = self.evaluate(file, expr)
        if self.memo.frame is not self.flow_frame:
            return values
        passed = (self.arguments_of(each, file) if type(each) is Passed else () for each in values)
        return (*values, *(value for found in passed for value in found))

    def receivers(self, file: File, expr: Expr) -> Values:
        """The values of an expression, as far as members can be looked up on them."""
        values = self.evaluate(file, expr)
        if len(values) == 1 and type(values[0]) is Instance:
            return values
        found: list[Value] = []
        for value in values:
            if type(value) is Variable:
                bound = tuple(each for each in value.bound if type(each) is not Variable) or ANYTHING
                found += map(class_of, bound) if value.is_class else bound
            elif type(value) is Passed and self.memo.frame is self.flow_frame:
                found += self.arguments_of(value, file) or ANYTHING
            elif type(value) is Function and value.declaration.definition.decorators:
                found += self.calls.decorated(value.declaration) or (value,)
            else:
                found.append(value)
        return tuple(found)

    def holders(self, file: File, node: e.Attribute) -> Values:
        """The receivers of an attribute. One that lacks it stands for what it points at, where the language says so."""
        values = self.receivers(file, node.of)
        for _ in range(_DEEPEST_POINTER) if file.rules.dereferences else ():
            pointer = file.rules.protocols[e.DEREFERENCE][0]
            through = [
                v for v in values if type(v) is Instance and not self.member(v, node.name) and self.member(v, pointer)
            ]
            if not through:
                break
            inner = self.element(tuple(through), e.DEREFERENCE, -1, file) or ANYTHING
            inner = tuple(
                each for value in inner for each in ((value.bound or ANYTHING) if type(value) is Variable else (value,))
            )
            values = tuple(each for each in values if each not in through) + inner
        return values

    def member(self, receiver: Instance | Class | Function, name: str) -> Member | None:
        declaration = receiver.declaration
        if type(receiver) is not Instance:
            name = declaration.file.rules.static_prefix + name
        skip = not isinstance(receiver, Function) and receiver.origin == Origin.SUPER
        return self.hierarchy.member(declaration, name, 1) if skip else self.hierarchy.member(declaration, name)

    def members_of(self, language: SourceLanguage, receiver: Value, name: str) -> Items | None:
        """What `receiver.name` names. Empty if it is nothing of the repository's, and None if that is not known."""
        if type(receiver) is Instance or type(receiver) is Class:
            if member := self.member(receiver, name):
                return member.items
            return () if receiver.declaration.file.is_prelude else None
        if type(receiver) is Module:
            return self.modules.member(language, receiver.place, name)
        if type(receiver) is Function:
            return member.items if (member := self.member(receiver, name)) else ()
        return () if receiver in (EXTERNAL_NAME, EXTERNAL_CLASS, EXTERNAL_INSTANCE, CLOSED) else None

    def attribute(self, receiver: Instance | Class, name: str) -> Values:
        member = self.member(receiver, name)
        if member is None:
            return self._missing(receiver)
        own = bindings = bind(receiver)
        values: list[Value] = []
        for at, item in enumerate(member.items):
            if member.owner is not receiver.declaration or at in member.further:
                theirs = member.further.get(at, member.bindings)
                bindings = tuple((variable, substitute(each, dict(own))) for variable, each in theirs)
            if type(item) is not Declaration:
                values += substitute((item,), dict(bindings))
            elif item.kind in FUNCTIONS:
                values.append(Function(item, receiver, bindings))
            elif item.kind in CLASSES:
                values.append(Class(item))
            elif member.owner.kind == Kind.ENUM and item.kind == Kind.FIELD and not item.traits & Trait.ASSIGNED:
                values.append(Instance(member.owner, Origin.INFERRED))
            else:
                held = self.value_of(item)
                held = self.specialize(held, dict(bindings), receiver) if holes(held) else held
                values += self._through_descriptors(held, item, receiver) if item.kind == Kind.FIELD else held
        return distinct(values)

    def _missing(self, receiver: Instance | Class) -> Values:
        declaration = receiver.declaration
        method = declaration.file.rules.missing_method
        if method and type(receiver) is Instance and self.member(receiver, method):
            return self.calls.result(self.attribute(receiver, method), declaration.file) or ANYTHING
        return (OPAQUE,) if declaration.file.is_prelude or self.hierarchy.mro(declaration).is_open else ANYTHING

    def _through_descriptors(self, held: Values, field: Declaration, receiver: Instance | Class) -> list[Value]:
        method = field.file.rules.descriptor_method
        values: list[Value] = []
        for value in held:
            if method and type(value) is Instance and value.declaration.is_symbol and self.member(value, method):
                values += self.calls.result(self.attribute(value, method), field.file) or ANYTHING
            elif type(value) is Function and value.receiver is None and value.declaration.kind == Kind.METHOD:
                values.append(Function(value.declaration, receiver, value.bindings))  # `alias = method`
            else:
                values.append(value)
        return values

    def specialize(self, values: Values, given: Substitutions, receiver: Instance | Class | None) -> Values:
        """A member's values as one receiver has them."""
        if receiver is None:
            return substitute(values, given)
        declaration = receiver.declaration
        origin = Origin.SELF if receiver.origin == Origin.SUPER else receiver.origin
        arguments = receiver.arguments if type(receiver) is Instance else ()

        def this(value: Instance | Class) -> Value:
            if value.declaration is not declaration and value.declaration not in self.hierarchy.mro(declaration).types:
                # It is the `self` of another class, which leaves that class here.
                return (
                    Class(value.declaration, Origin.INFERRED)
                    if type(value) is Class
                    else Instance(value.declaration, Origin.INFERRED)
                )
            return Class(declaration, origin) if type(value) is Class else applied(declaration, origin, arguments)

        return substitute(values, given, this)

    def element(self, values: Values, protocol: str, position: int, file: File) -> Values:
        found: list[Value] = []
        for value in values:
            for each in value.bound or ANYTHING if type(value) is Variable and protocol != e.AWAIT else (value,):
                found += self._element(each, protocol, position, file)
        return distinct(found)

    def _element(self, value: Value, protocol: str, position: int, file: File) -> Values:
        methods = file.rules.protocols.get(protocol, ())
        if type(value) is Instance and 0 <= position < len(value.items):
            return value.items[position]
        if type(value) is not Instance or not methods or not self.member(value, methods[0]):
            if protocol == e.AWAIT or value is CLOSED:
                return (value,)
            if type(value) is Class:  # a generic class with its arguments, or the members of an enum
                return (instance_of(value, Origin.INFERRED),) if value.declaration.kind == Kind.ENUM else (value,)
            return (OPAQUE,) if type(value) is External and value is not UNKNOWN_VALUE else ANYTHING
        current: Values = (value,)
        for method in methods:
            functions = (each for step in current if type(step) is Instance for each in self.attribute(step, method))
            current = self.calls.result(tuple(functions), file)
        return current

    # One rule for each kind of expression

    def _name(self, file: File, node: Any, expr: Expr) -> Values:
        return self.values_of(self.lookup(file, expr))

    def _attribute(self, file: File, node: e.Attribute, expr: Expr) -> Values:
        values: list[Value] = []
        for receiver in self.holders(file, node):
            if type(receiver) is Instance or type(receiver) is Class:
                values += self.attribute(receiver, node.name)
            elif type(receiver) is Module or type(receiver) is Function:
                is_standard = type(receiver) is Module and receiver.place.startswith((file.language.prelude, NAMESPACE))
                items = self.members_of(file.language, receiver, node.name)
                values += self.values_of(items) if items else (external(node.name) if is_standard else OPAQUE,)
            elif receiver is CLOSED:
                values.append(CLOSED)
            elif receiver is EXTERNAL_NAME or receiver is EXTERNAL_CLASS:
                values.append(external(node.name))
            else:
                values.append(OPAQUE if receiver is EXTERNAL_INSTANCE or receiver is OPAQUE else UNKNOWN_VALUE)
        return distinct(values)

    def _call(self, file: File, node: e.Call, expr: Expr) -> Values:
        return self.calls.result(self.callees(file, node.callee), file, node)

    def _element_of(self, file: File, node: e.Element, expr: Expr) -> Values:
        values = self.evaluate(file, node.of) if node.protocol == e.AWAIT else self.receivers(file, node.of)
        return self.element(values, node.protocol, node.position, file)

    def _instance_of(self, file: File, node: e.InstanceOf, expr: Expr) -> Values:
        arguments = tuple([self.evaluate(file, argument) for argument in node.arguments])
        values: list[Value] = []
        items = types_among(self.lookup(file, node.type))
        if len(items) > 1 and file.rules.overloads:  # `Result` and `Result<T>` may be two types
            items = (
                tuple(
                    each
                    for each in items
                    if type(each) is Declaration and len(each.definition.type_parameters) == len(arguments)
                )
                or items
            )
        for item in items:
            if type(item) is not Declaration:
                values.append(self._described_by(item, arguments))
            elif item.kind == Kind.TYPE:
                names = item.definition.type_parameters
                given = {name: arguments[at] if at < len(arguments) else ANYTHING for at, name in enumerate(names)}
                values += substitute(self.value_of(item), given)
            elif item.kind in CLASSES or item.kind == Kind.FUNCTION:
                values.append(applied(item, Origin.DECLARED, arguments))
            else:
                values += [self._described_by(each, arguments) for each in self.value_of(item) or ANYTHING]
        return distinct(values)

    def _described_by(self, value: Value, arguments: tuple[Values, ...]) -> Value:
        if type(value) is Class or type(value) is Variable:
            return instance_of(value, Origin.DECLARED, arguments)
        if value is EXTERNAL_NAME or value is EXTERNAL_CLASS or value is EXTERNAL_INSTANCE:
            return EXTERNAL_INSTANCE
        return value if value is OPAQUE or value is CLOSED else UNKNOWN_VALUE

    def _class_of(self, file: File, node: e.ClassOf, expr: Expr) -> Values:
        values = self.evaluate(file, node.instance)
        return distinct([EXTERNAL_CLASS if each is EXTERNAL_INSTANCE else class_of(each) for each in values])

    def _self(self, file: File, node: e.Self | e.Super, expr: Expr) -> Values:
        origin = Origin.SELF if type(node) is e.Self else Origin.SUPER
        return (
            tuple(Instance(each, origin) for each in self.lookup(file, node.type) if type(each) is Declaration)
            or ANYTHING
        )

    def _first(self, file: File, node: e.First, expr: Expr) -> Values:
        return self.evaluate(file, self.chosen(file, expr))

    def _union(self, file: File, node: e.Union, expr: Expr) -> Values:
        return distinct([value for option in node.options for value in self.evaluate(file, option)])

    def _fallback(self, file: File, node: e.Fallback, expr: Expr) -> Values:
        preferred = self.evaluate(file, node.preferred)
        if is_informative(preferred):
            return preferred
        otherwise = self.evaluate(file, node.otherwise)
        return otherwise if is_informative(otherwise) or preferred in ((), ANYTHING) else preferred

    def _tuple(self, file: File, node: e.Tuple, expr: Expr) -> Values:
        items = tuple([self.evaluate(file, item) for item in node.items])
        any_item = distinct([value for item in items for value in item])
        return self._builtin_instance(file, file.rules.tuple_type, (any_item,), items)

    def _text(self, file: File, node: e.Text, expr: Expr) -> Values:
        return self._builtin_instance(file, file.rules.string_type, (), ())

    def _builtin_instance(
        self, file: File, name: str, arguments: tuple[Values, ...], items: tuple[Values, ...]
    ) -> Values:
        found = self.modules.builtin(file.language, name)
        return tuple(applied(each, Origin.DECLARED, arguments, items) for each in found if type(each) is Declaration)

    def _type_variable(self, file: File, node: e.TypeVariable, expr: Expr) -> Values:
        return (Variable(node.name, self.evaluate(file, node.bound) if node.bound else ()),)

    def _argument(self, file: File, node: e.Argument, expr: Expr) -> Values:
        function = self.view.declaration(file, node.function)
        return (Passed(function, node.parameter),) if function else ANYTHING

    def _expected(self, file: File, node: e.Expected, expr: Expr) -> Values:
        callees = self.evaluate(file, node.callee)
        if all(type(each) is External for each in callees):
            return ANYTHING if UNKNOWN_VALUE in callees or not callees else (OPAQUE,)
        return self.calls.expected(callees, node.position, node.count)

    def _parameter_of(self, file: File, node: e.ParameterOf, expr: Expr) -> Values:
        return self.calls.parameter_of(self.evaluate(file, node.function), node.position)


def types_among(items: Items) -> Items:
    """Where a type and a value share a name, an annotation means the type."""
    if len(items) < 2:
        return items
    return tuple(each for each in items if type(each) is Declaration and each.kind in (*CLASSES, Kind.TYPE)) or items


_RULES: dict[type, Callable[[Evaluator, File, Any, Expr], Values]] = {
    **dict.fromkeys((e.Declared, e.Free, e.Builtin, e.Import, e.Provided, e.Shared), Evaluator._name),
    e.Attribute: Evaluator._attribute,
    e.Call: Evaluator._call,
    e.Element: Evaluator._element_of,
    e.InstanceOf: Evaluator._instance_of,
    e.ClassOf: Evaluator._class_of,
    e.Self: Evaluator._self,
    e.Super: Evaluator._self,
    e.Union: Evaluator._union,
    e.First: Evaluator._first,
    e.Fallback: Evaluator._fallback,
    e.Tuple: Evaluator._tuple,
    e.Text: Evaluator._text,
    e.TypeVariable: Evaluator._type_variable,
    e.Argument: Evaluator._argument,
    e.Expected: Evaluator._expected,
    e.ParameterOf: Evaluator._parameter_of,
}
