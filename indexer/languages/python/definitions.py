"""Python's functions and classes."""

import re

from msgspec.structs import replace
from tree_sitter import Node

from ....graph.model import Kind
from ...facts import WRAPPER, Mention, Parameter, ParameterKind, Trait
from ...facts.builder import Draft
from ...facts.expressions import (
    ITERATE,
    NOTHING,
    UNKNOWN,
    Argument,
    Call,
    ClassOf,
    Declared,
    Element,
    Expr,
    Fallback,
    InstanceOf,
    Self,
)
from ...facts.scopes import Scope
from ..base.trees import children, field, only_child, point, rows
from .annotations import CALLBACK, annotation, enter_type_parameters, type_name
from .bindings import note_written_value
from .expressions import on_call, read_callee
from .lowering import PythonLowering
from .models import mark_model

_IMPLICIT_CLASS_METHODS = ("__new__", "__init_subclass__", "__class_getitem__")
_ACCESSORS = ("setter", "deleter", "getter")
_RECORD = re.compile(r"@(?:\w+\.)?dataclass\b|@(?:attrs?\.)?(?:define|frozen)\b|\bNamedTuple\b")
_TYPE_VARIABLE = re.compile(r"_?[A-Z][A-Z0-9]?|\w*[a-z]T|T[A-Z_]\w*|\w+_(?:co|contra)")


def on_decorated_definition(low: PythonLowering, node: Node) -> None:
    *decorators, definition = children(node)
    if definition.type == "class_definition":
        on_class_definition(low, definition, decorators, node)
    elif definition.type == "function_definition":
        on_function_definition(low, definition, decorators, node)


def _decorate(low: PythonLowering, draft: Draft, decorators: list[Node]) -> None:
    for decorator in decorators:
        written = only_child(decorator)
        if written is None:
            continue
        if written.type == "call":
            draft.decorators.append(on_call(low, written, Mention.DECORATE))
        else:
            expr, _, at, receiver, aliased = read_callee(low, written)
            low.refer(Mention.DECORATE, expr, at, UNKNOWN, receiver, aliased)
            draft.decorators.append(expr)
    if decorators and low.scope.function is not None:
        # A decorator is handed the function, and may be its only way to be called.
        low.refer_from(low.drafts[draft.parent], Mention.REGISTER, draft.expr, point(decorators[0]))


def _enclosing_scope(low: PythonLowering) -> Scope:
    """The scope that a body defined here sees: never a class's."""
    scope = low.scope
    while scope.parent is not None and scope.owner is not None:
        scope = scope.parent
    return scope


def _owner(low: PythonLowering) -> Draft | None:
    return low.scope.owner if low.scope is not low.top else None


# Functions


def on_function_definition(
    low: PythonLowering, node: Node, decorators: list[Node] | None = None, whole: Node | None = None
) -> None:
    name, body = field(node, "name"), field(node, "body")
    if name is None:
        return
    written = (low.text(only_child(each)) for each in decorators or ())  # without a comment that follows
    marks = [each.partition("(")[0].rpartition(".")[2].strip() for each in written]
    owner = _owner(low)
    symbol, draft = _function_drafts(low, name, whole or node, marks, owner)
    with low.within(symbol) as outer:
        _decorate(low, draft, decorators or [])
        scope = low.function_scope(draft, _enclosing_scope(low))
        scope.type = owner or outer.type
        draft.type_parameters = enter_type_parameters(low, field(node, "type_parameters"))
        if low.scope is not outer:
            scope.variables.update(low.scope.variables)
        draft.traits |= Trait.ASYNC if low.code.startswith(b"async", node.start_byte) else 0
        draft.traits |= Trait.ABSTRACT if any(mark.startswith("abstract") for mark in marks) else 0
        receiver = UNKNOWN
        if owner is not None and "staticmethod" not in marks:
            receiver = low.expr(Self(owner.expr))
            if "classmethod" in marks or "classproperty" in marks or symbol.name in _IMPLICIT_CLASS_METHODS:
                receiver = low.expr(ClassOf(receiver))
                draft.traits |= Trait.STATIC
        elif owner is not None:
            draft.traits |= Trait.STATIC
        own_type = _parameters(low, draft, field(node, "parameters"), scope, receiver)
        result = field(node, "return_type")
        # `def copy(self: T) -> T` is the older way to write `Self`.
        returns_self = own_type and low.text(result).strip("\"'") == own_type
        draft.declared = low.expr(Self(owner.expr)) if owner and returns_self else annotation(low, result)
        if draft is symbol:
            draft.signature = low.heading(name.start_byte, body.start_byte if body else node.end_byte)
            if (
                colon := next((child for child in node.children if child.type == ":"), None)
            ) and "#" in draft.signature:
                draft.signature = re.sub(r"\s*#[^\n'\"]*$", "", low.heading(name.start_byte, colon.start_byte))
            if draft.qualified_name == "__getattr__" and (names := _names_supplied(low, draft, body)) is not None:
                low.members(draft.qualified_name).update(dict.fromkeys(names, UNKNOWN))
            low.announce(draft)
            for parameter, value in draft.supplied.items():
                variable = scope.variables[parameter]
                variable.value = low.fallback(variable.declared, low.fallback(value, variable.value))
    if not any(mark in _ACCESSORS for mark in marks) or draft is symbol:
        low.bind_name(symbol.name, symbol.expr)
    low.defer(lambda: _function_body(low, draft, body, marks), scope, symbol)


def _names_supplied(low: PythonLowering, function: Draft, body: Node | None) -> list[str] | None:
    """Those that a module's `__getattr__` gives, if it is only `if name == "old": ...` and then a `raise`."""
    *branches, last = [each for each in children(body) if not each.type.startswith(("import", "expression"))] or [None]
    if last is None or last.type != "raise_statement" or not function.parameters:
        return None
    names, name = [], function.parameters[0].name
    for branch in branches:
        condition = low.text(field(branch, "condition")) if branch and not field(branch, "alternative") else ""
        if not re.fullmatch(rf"""{name}\s+(?:==|in)\s+[({{\[]?(?:\s*["']\w+["'],?)+\s*[)}}\]]?""", condition):
            return None
        names += re.findall(r"""["'](\w+)["']""", condition)
    return names


def _function_drafts(
    low: PythonLowering, name: Node, whole: Node, marks: list[str], owner: Draft | None
) -> tuple[Draft, Draft]:
    """The symbol, and the draft for this `def`. Overloads and a property's accessors share one symbol."""
    known = low.scope.variables.get(low.text(name)) if marks or low.scope.variables else None
    symbol = low.drafts.get(low.dotted(known.value)) if known is not None and known.is_name else None
    is_accessor = symbol is not None and symbol.kind == Kind.PROPERTY and any(mark in _ACCESSORS for mark in marks)
    if symbol is not None and (is_accessor or (symbol.overloads and not symbol.signature)):
        symbol.last_row = rows(whole)[1]
    else:
        is_property = owner is not None and any(mark.lower().endswith(("property", "reify")) for mark in marks)
        kind = Kind.PROPERTY if is_property else Kind.METHOD if owner else Kind.FUNCTION
        symbol = low.define_at(name, kind, whole)
        symbol.owner = owner.qualified_name if owner else None
    if is_accessor:
        return symbol, low.define_anonymous(Kind.METHOD)
    if "overload" in marks:
        overload = low.define_anonymous(symbol.kind)
        symbol.overloads.append(overload.qualified_name)
        return symbol, overload
    symbol.at = point(name)
    return symbol, symbol


def _parameters(low: PythonLowering, draft: Draft, node: Node | None, scope: Scope, receiver: Expr) -> str:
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
            hint, default = field(parameter, "type"), field(parameter, "value")
        written = low.text(target)
        name = written.lstrip("* ")
        variable = scope.declare(name)
        if receiver != UNKNOWN and name == written:
            variable.value, receiver = receiver, UNKNOWN
            own_type = re.sub(r"^(?:\w+\.)?[Tt]ype\[(\w+)\]$", r"\1", low.text(hint).strip("\"'"))
            continue
        receiver = UNKNOWN
        declared, follows = annotation(low, hint), False
        fallback = low.visit(default) if default is not None else NOTHING
        if written.startswith("**"):
            how, variable.value = ParameterKind.KEYWORD_REST, low.builtin("dict", low.builtin("str"), declared)
        elif written.startswith("*"):
            how, kind, variable.value = (
                ParameterKind.REST,
                ParameterKind.KEYWORD_ONLY,
                low.builtin("tuple", declared),
            )
        else:
            how, variable.declared = kind, declared
            follows = not declared or bool(CALLBACK.search(low.text(hint)))
            passed = [low.expr(Argument(draft.qualified_name, name)), fallback] if follows else []
            variable.value = low.union([declared or NOTHING, *passed])
            if low.text(hint) in ("str", "str | None"):  # the type is its value, but its text is what callers pass
                given = low.union([low.expr(Argument(draft.qualified_name, name)), fallback])
                variable.value = low.fallback(declared, given)
        draft.parameter_points[name] = point(target)
        draft.parameters.append(Parameter(name, how, default is not None or name != written, declared, follows))
    return own_type


def _function_body(low: PythonLowering, draft: Draft, body: Node | None, marks: list[str]) -> None:
    low.visit(body)
    if draft.declared:
        note_written_value(low, draft)
    if wrapper := next(filter(None, (_inner_function(low, draft, each) for each in draft.values)), None):
        low.members(draft.qualified_name)[WRAPPER] = wrapper.expr
    if draft.yields:
        draft.traits &= ~Trait.ASYNC  # an asynchronous generator is not awaited
        draft.values = [low.builtin("Generator", low.union(draft.yields))]
    if "contextmanager" in marks or "asynccontextmanager" in marks:
        yielded = low.expr(Element(draft.declared or low.union(draft.values), ITERATE))
        draft.declared = low.builtin("ContextManager", yielded)


def _inner_function(low: PythonLowering, outer: Draft, value: Expr) -> Draft | None:
    """As in `return wrapper`, `return update_wrapper(wrapper, function)` and `return cast(F, wrapper)`."""
    match low.nodes.get(value):
        case Declared(name):
            inner = low.drafts[name]
            return inner if inner.kind == Kind.FUNCTION and inner.parent == outer.qualified_name else None
        case Fallback(_, given):
            return _inner_function(low, outer, given)
        case Call(callee, (given, *_)) if "wrap" in low.last_name(getattr(low.nodes.get(callee), "callee", callee)):
            return _inner_function(low, outer, given)
        case _:
            return None


def on_return_statement(low: PythonLowering, node: Node) -> None:
    if (value := only_child(node)) is not None:
        result = low.visit(value)
        if low.scope.function is not None:
            low.scope.function.values.append(result)


# Classes


def on_class_definition(
    low: PythonLowering, node: Node, decorators: list[Node] | None = None, whole: Node | None = None
) -> None:
    name, body = field(node, "name"), field(node, "body")
    if name is None:
        return
    draft = low.define_at(name, Kind.CLASS, whole or node)
    draft.owner = owner.qualified_name if (owner := _owner(low)) else None
    bases = field(node, "superclasses")
    draft.signature = low.heading(name.start_byte, (bases or name).end_byte)
    with low.within(draft) as outer:
        _decorate(low, draft, decorators or [])
        enclosing = _enclosing_scope(low)
        draft.type_parameters = enter_type_parameters(low, field(node, "type_parameters"))
        for base in children(bases):
            _base(low, draft, base)
        low.announce(draft)
        if low.scope is not outer:
            low.scope.parent = enclosing
        low.scope = Scope(low.scope)
        low.scope.owner = low.scope.type = draft
        low.visit(body)
        mark_model(low, draft, node)
        if _RECORD.search(" ".join([*map(low.text, decorators or ()), low.text(bases)])):
            _record_fields(low, draft, body, "kw_only=True" in "".join(map(low.text, decorators or ())))
        low.members(draft.qualified_name).update({key: each.value for key, each in low.scope.variables.items()})
        for hook in low.hooks.on_class if draft.bases else ():
            hook(low, draft)
    low.bind_name(draft.name, draft.expr)


def _record_fields(low: PythonLowering, draft: Draft, body: Node | None, by_keyword: bool) -> None:
    draft.traits |= Trait.RECORD
    for statement in children(body):
        member = only_child(statement) if statement.type == "expression_statement" else None
        if member is None or not (hint := low.text(field(member, "type"))):
            continue
        value = low.text(field(member, "right")).replace(" ", "")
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
            draft.parameters.append(Parameter(low.text(member.named_children[0]), kind, optional))


def _base(low: PythonLowering, draft: Draft, node: Node) -> None:
    if node.type in ("keyword_argument", "list_splat", "dictionary_splat"):
        low.visit(node)
        return
    head, *arguments = children(node) if node.type == "subscript" else [node]
    base = type_name(low, head, Mention.INHERIT)
    name = low.last_name(base)
    written = [low.text(argument) for argument in arguments]
    if name in ("Generic", "Protocol") and written:
        draft.type_parameters = written
    else:
        variables = [each for each in written if _TYPE_VARIABLE.fullmatch(each)]
        draft.type_parameters = list(dict.fromkeys(draft.type_parameters + variables))
    if name == "Protocol":
        draft.kind, draft.traits = Kind.INTERFACE, draft.traits | Trait.STRUCTURAL
    elif name in ("Enum", "IntEnum", "StrEnum", "Flag", "IntFlag"):
        draft.kind = Kind.ENUM
    typed = tuple(annotation(low, argument) for argument in arguments)
    if name not in ("Generic", "Protocol", "object", "ABC"):
        draft.bases.append(low.expr(InstanceOf(base, typed)))
