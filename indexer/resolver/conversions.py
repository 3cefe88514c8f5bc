"""What it costs to pass a value for a parameter. A base costs its distance, so the most specific overload wins."""

from ...graph.model import Kind
from ..facts import Trait
from ..facts import expressions as e
from .part import Part
from .values import EXTERNAL_INSTANCE, OPAQUE, Function, Instance, TypeParameter, Value, Values
from .view import Declaration, File

MISFIT = 10_000
_BOTH_EXTERNAL, _ADAPTED, _MAY_FIT, _GENERIC, _UNLIKELY, _CONVERTED = 20, 60, 70, 80, 150, 300
_FARTHEST_NAME = 6


def class_before(file: File, expr: e.Expr) -> str:
    """The name before the dot of `Name.method()` or `Name.CONSTANT`."""
    node = file.nodes.get(expr)
    node = file.nodes.get(node.callee) if type(node) is e.Call else node
    node = file.nodes.get(node.context) if type(node) is e.Provided else node
    node = file.nodes.get(node.options[-1]) if type(node) is e.First else node
    return last_word(file, node.of) if type(node) is e.Attribute else ""


def last_word(file: File, expr: e.Expr) -> str:
    match file.nodes.get(expr):
        case e.InstanceOf(inner) | e.Provided(context=inner) | e.First((*_, inner)):
            return last_word(file, inner)
        case node:
            return getattr(node, "name", "")


class Conversions(Part):
    def of_argument(self, file: File, argument: e.Expr, function: Declaration, index: int) -> float:
        """An argument of which nothing is known costs nothing."""
        declared = self.evaluator.calls.parameter_type(function, index)
        if argument == e.NOTHING:
            return min((self._of_null(file, each) for each in declared), default=0)
        actual = self.evaluator.evaluate(file, argument)
        if not file.rules.top_type:
            actual = self.evaluator.receivers(file, argument)
        if actual == declared == (EXTERNAL_INSTANCE,):
            # Of two types from outside, only the names are known.
            given = self._type_name(file, argument)
            wanted = self._type_name(function.file, function.definition.parameters[index].type)
            if given and wanted:
                return 0 if given == wanted else _MAY_FIT
        if actual == (OPAQUE,) and EXTERNAL_INSTANCE in declared and (maker := class_before(file, argument)):
            # `Instant.now()` most likely gives an `Instant`.
            return -(maker == self._type_name(function.file, function.definition.parameters[index].type))
        return self.of_values(file, actual, declared)

    def of_values(self, file: File, actual: Values, declared: Values) -> float:
        known = [
            each for each in actual if type(each) in (Instance, Function, TypeParameter) or each is EXTERNAL_INSTANCE
        ]
        costs = [min((self._cost(file, value, wanted) for wanted in declared), default=0) for value in known]
        # Of `c ? a : b`, both must fit. Where types are less sure, one is enough.
        return (max if file.rules.top_type else min)(costs, default=0)

    def _type_name(self, file: File, expr: e.Expr, distance: int = _FARTHEST_NAME) -> str:
        """The last word of the type that an expression is declared with."""
        node = file.nodes.get(self.evaluator.chosen(file, expr)) if distance else None
        match node:
            case e.InstanceOf(type=named):
                return getattr(file.nodes.get(self.evaluator.chosen(file, named)), "name", "")
            case e.Fallback(otherwise=inner) | e.Call(callee=inner) | e.Provided(context=inner) | e.Union((inner, *_)):
                return self._type_name(file, inner, distance - 1)
            case e.Attribute() | e.Declared() | e.Shared():
                found = [each for each in self.evaluator.lookup(file, expr) if type(each) is Declaration]
                names = {self._type_name(each.file, self.evaluator.view.value(each), distance - 1) for each in found}
                return names.pop() if len(names) == 1 else ""
        return ""

    def _of_null(self, file: File, wanted: Value) -> float:
        if type(wanted) is Instance and wanted.declaration.traits & Trait.VALUE:
            return MISFIT
        if not file.rules.top_type:
            return 0
        if type(wanted) is TypeParameter or self._is_top(wanted):
            return 1
        # Code compiles only if one of the types is below the others, and that one has the most ancestors.
        return 1 / (
            1 + (len(self.evaluator.hierarchy.mro(wanted.declaration).types) if type(wanted) is Instance else 1)
        )

    def _is_top(self, value: Value) -> bool:
        declaration = value.declaration if type(value) is Instance else None
        return bool(declaration and declaration.file.is_prelude and declaration.name == declaration.file.rules.top_type)

    def _cost(self, file: File, value: Value, wanted: Value) -> float:
        if type(value) is TypeParameter:
            return self._of_variable(file, value, wanted)
        if type(value) is Function:
            return (
                _GENERIC if type(wanted) is TypeParameter or self._is_top(wanted) else self._of_callback(value, wanted)
            )
        if type(value) is not Instance or not value.declaration.file.is_prelude:
            return self._as_it_is(file, value, wanted)
        other = file.rules.ranking.boxing.get(value.declaration.name)
        # A value type that has a counterpart is no object until it is converted to that.
        is_plain = other and value.declaration.traits & Trait.VALUE
        is_object_wanted = type(wanted) is not Instance or not wanted.declaration.traits & Trait.VALUE
        cost = MISFIT if is_plain and is_object_wanted else self._as_it_is(file, value, wanted)
        for each in self.evaluator.modules.builtin(file.language, other) if other and cost >= MISFIT else ():
            if type(each) is Declaration:
                cost = min(cost, _CONVERTED + self._as_it_is(file, Instance(each, value.origin), wanted))
        return cost

    def _of_variable(self, file: File, value: TypeParameter, wanted: Value) -> float:
        if type(wanted) is TypeParameter and wanted.name == value.name:
            return 0
        if value.bound:
            return min(self.of_values(file, (each,), (wanted,)) for each in value.bound)
        return _MAY_FIT if self._is_top(wanted) else _GENERIC if type(wanted) is TypeParameter else MISFIT

    def _as_it_is(self, file: File, value: Value, wanted: Value) -> float:
        if type(wanted) is TypeParameter:
            within = min((self._as_it_is(file, value, each) for each in wanted.bound), default=0)
            if within >= MISFIT:
                return MISFIT
            return within + 0.5 if wanted.bound and file.rules.top_type else _GENERIC
        if self._is_top(wanted):
            return 0 if self._is_top(value) else _MAY_FIT
        if type(wanted) is not Instance:
            return self._to_external(file, value) if wanted is EXTERNAL_INSTANCE else _GENERIC + 1
        declaration = wanted.declaration
        may_be_extended = declaration.file.is_prelude and not declaration.traits & (Trait.SEALED | Trait.VALUE)
        if type(value) is not Instance:
            return _MAY_FIT if may_be_extended else MISFIT
        if value.declaration is declaration and declaration.name == file.rules.tuple_type and file.rules.top_type:
            return self._of_items(file, value, wanted)
        mro = self.evaluator.hierarchy.mro(value.declaration)
        if declaration in mro.types:
            return list(mro.types).index(declaration)
        return _MAY_FIT if may_be_extended and mro.has_external_base else MISFIT

    def _to_external(self, file: File, value: Value) -> float:
        if type(value) is not Instance:
            return _BOTH_EXTERNAL
        mro = self.evaluator.hierarchy.mro(value.declaration)
        if not (mro.is_open or value.declaration.file.is_prelude) or self._is_top(value):
            return MISFIT
        return _UNLIKELY if file.rules.top_type and not mro.has_external_base else _MAY_FIT

    def _of_items(self, file: File, array: Instance, wanted: Instance) -> float:
        """An array of objects may stand for one of their base, but the items of no array are converted."""
        for ours, theirs in zip(array.arguments, wanted.arguments, strict=False):
            plain = [
                {
                    each.declaration
                    for each in values
                    if type(each) is Instance and each.declaration.traits & Trait.VALUE
                }
                for values in (ours, theirs)
            ]
            is_known = any(type(each) in (Instance, TypeParameter) or each is EXTERNAL_INSTANCE for each in ours)
            return MISFIT if is_known and plain[0] != plain[1] else self.of_values(file, ours, theirs) / 2
        return 0

    def _of_callback(self, callback: Function, wanted: Value) -> float:
        if type(wanted) is not Instance and type(wanted) is not Function:
            return _BOTH_EXTERNAL
        functional_methods = [
            each.declaration for each in self.evaluator.calls.callable((wanted,)) if type(each) is Function
        ]
        if type(wanted) is Instance and wanted.declaration.kind != Kind.INTERFACE:
            # A class that implements a function's interface is no function type.
            owners = {each: self.evaluator.hierarchy.owner_of(each) for each in functional_methods}
            functional_methods = [
                each for each, owner in owners.items() if not (owner and owner.kind == Kind.INTERFACE)
            ]
        given, result = callback.declaration, self.evaluator.view.value
        fitting = [
            each for each in functional_methods if len(each.definition.parameters) == len(given.definition.parameters)
        ]
        if fitting:
            gives_nothing = result(given) == e.NOTHING or (not given.name and not self.evaluator.value_of(given))
            return min((result(each) == e.NOTHING) != gives_nothing for each in fitting)
        if functional_methods and not given.traits & Trait.ANONYMOUS:
            return _ADAPTED
        is_open = type(wanted) is Instance and self.evaluator.hierarchy.mro(wanted.declaration).has_external_base
        return _MAY_FIT if is_open and not functional_methods else MISFIT
