"""Evaluates expressions to the modules, types, instances and functions that they may be."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from ...graph.model import Kind
from ..facts import expressions as e
from ..facts.expressions import Expr
from .attributes import Attributes
from .calls import Calls
from .generics import class_of, instance_of, substitute
from .hierarchy import Hierarchy
from .memo import INFERENCE, Computation, memoized
from .modules import Modules
from .namespaces import Namespaces
from .overloads import Overloads
from .prototypes import Prototypes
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
    Origin,
    Passed,
    TypeParameter,
    Value,
    Values,
    applied,
    distinct,
    is_informative,
)
from .view import CLASSES, FUNCTIONS, Declaration, File, View

DEEPEST_EXPRESSION = 50

Provider = Callable[["Evaluator", File, e.Provided], Items]

_CONSTANTS: dict[Expr, Values] = {e.UNKNOWN: ANYTHING, e.NOTHING: (), e.SCALAR: (EXTERNAL_INSTANCE,)}
_VARIABLES = (Kind.FIELD, Kind.VARIABLE, Kind.CONSTANT)
_ONLY_TYPES = (Kind.INTERFACE, Kind.TYPE)


class Evaluator:
    def __init__(self, view: View) -> None:
        self.view = view
        self.memo = view.memo
        self.modules = Modules(self)
        self.hierarchy = Hierarchy(self)
        self.namespaces = Namespaces(self)
        self.prototypes = Prototypes(self)
        self.attributes = Attributes(self)
        self.calls = Calls(self)
        self.overloads = Overloads(self)
        # In this frame alone, an untyped parameter stands for its arguments. Nothing remembered depends on that.
        self.flow_frame: Computation | None = None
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
                return self.namespaces.shared(file, node.namespace, node.name)
            case e.First():
                return self.lookup(file, self.chosen(file, expr))
            case e.Union():
                return tuple(dict.fromkeys(item for option in node.options for item in self.lookup(file, option)))
            case e.Attribute():
                found = (
                    self.attributes.members_of(file.language, each, node.name)
                    for each in self.attributes.holders(file, node)
                )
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
            return any(
                self.attributes.members_of(file.language, each, node.name)
                for each in self.attributes.holders(file, node)
            )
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

    def is_plain_data(self, symbol: Declaration) -> bool:
        """Whether it is a variable that is only ever given nothing, a number or a string."""
        if symbol.kind not in _VARIABLES or symbol.qualified_name not in symbol.file.facts.values:
            return False
        value = self.view.value(symbol)
        return value in (e.NOTHING, e.SCALAR) or type(symbol.file.nodes.get(value)) is e.Text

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
            if type(value) is TypeParameter:
                bound = tuple(each for each in value.bound if type(each) is not TypeParameter) or ANYTHING
                found += map(class_of, bound) if value.is_class else bound
            elif type(value) is Passed and self.memo.frame is self.flow_frame:
                found += self.arguments_of(value, file) or ANYTHING
            elif type(value) is Function and value.declaration.definition.decorators:
                found += self.calls.decorated(value.declaration) or (value,)
            else:
                found.append(value)
        return tuple(found)

    # One rule for each kind of expression

    def _name(self, file: File, node: Any, expr: Expr) -> Values:
        return self.values_of(self.lookup(file, expr))

    def _attribute(self, file: File, node: e.Attribute, expr: Expr) -> Values:
        return self.attributes.evaluate(file, node)

    def _call(self, file: File, node: e.Call, expr: Expr) -> Values:
        return self.calls.result(self.callees(file, node.callee), file, node)

    def _element_of(self, file: File, node: e.Element, expr: Expr) -> Values:
        values = self.evaluate(file, node.of) if node.protocol == e.AWAIT else self.receivers(file, node.of)
        return self.attributes.element(values, node.protocol, node.position, file)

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
        if type(value) is Class or type(value) is TypeParameter:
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

    def _keyed(self, file: File, node: e.Keyed, expr: Expr) -> Values:
        return self.evaluate(file, node.value)

    def _builtin_instance(
        self, file: File, name: str, arguments: tuple[Values, ...], items: tuple[Values, ...]
    ) -> Values:
        found = self.modules.builtin(file.language, name)
        return tuple(applied(each, Origin.DECLARED, arguments, items) for each in found if type(each) is Declaration)

    def _type_variable(self, file: File, node: e.TypeVariable, expr: Expr) -> Values:
        return (TypeParameter(node.name, self.evaluate(file, node.bound) if node.bound else ()),)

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
    e.Keyed: Evaluator._keyed,
    e.TypeVariable: Evaluator._type_variable,
    e.Argument: Evaluator._argument,
    e.Expected: Evaluator._expected,
    e.ParameterOf: Evaluator._parameter_of,
}
