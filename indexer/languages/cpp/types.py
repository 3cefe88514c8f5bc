"""Types and signatures. A pointer or a reference has the value of what it points at."""

import re
from functools import partial

from tree_sitter import Node

from ...facts import ANY_TYPE, Mention, Parameter, ParameterKind
from ...facts.builder import Draft
from ...facts.expressions import UNKNOWN, Call, Expr, InstanceOf, TypeVariable
from ..base.trees import children, field, only_child
from .declarators import PARAMETERS, TEMPLATES, CDeclarator, last_name, qualified_parts, taken_apart
from .lowering import CppLowering
from .names import has_word, in_context, is_local, scope_named, use

SPECIFIERS_OF_TYPES = ("struct_specifier", "class_specifier", "union_specifier", "enum_specifier")
_NAMED = ("type_identifier", "identifier", "qualified_identifier", "dependent_type", *TEMPLATES)
_DOTS = ("...", "variadic_parameter")
_ARITHMETIC = {"bool": "c_bool", "char": "c_char", "int": "c_int", "double": "c_double", "float": "c_float"}
_UNQUALIFIED_WORD = re.compile(r"\b\w+\b(?!\s*::)")
_ITERATOR = re.compile(r"(?:const_)?(?:reverse_)?iterator")
_LAST_WORD = re.compile(r"(\w+)\W*$")


def annotation(low: CppLowering, node: Node | None, mention: int = Mention.TYPE) -> Expr:
    if node is None:
        return UNKNOWN
    if node.type == "type_descriptor":
        declarator = field(node, "declarator")
        return declared_type(low, annotation(low, field(node, "type")), declarator)
    if node.type in ("primitive_type", "sized_type_specifier"):
        return low.builtin(_ARITHMETIC.get(low.text(node), "c_void" if low.text(node) == "void" else "c_long"))
    if node.type in _NAMED:
        *qualifiers, last = qualified_parts(node)
        named, arguments = use(low, node, mention), template_arguments(low, last)
        if qualifiers and _ITERATOR.fullmatch(low.text(last)):
            return _iterator_of(low, qualifiers, node)
        return named if is_local(low, node) else low.expr(InstanceOf(named, arguments))
    return low.visit(only_child(node) if node.type == "decltype" else node)


def _iterator_of(low: CppLowering, qualifiers: list[Node], whole: Node) -> Expr:
    """`C<T>::iterator` is what `begin` gives. An alias in the class would lose the arguments of `C`."""
    container = InstanceOf(scope_named(low, qualifiers, whole) or UNKNOWN, template_arguments(low, qualifiers[-1]))
    return low.expr(Call(low.attribute(low.expr(container), "begin"), ()))


def on_type_descriptor(low: CppLowering, node: Node) -> Expr:
    return annotation(low, node)


on_type_identifier = on_template_type = on_type_descriptor


def template_arguments(low: CppLowering, part: Node) -> tuple[Expr, ...]:
    return tuple(low.visit_all(children(field(part, "arguments")))) if part.type in TEMPLATES else ()


def declared_type(low: CppLowering, base: Expr, declarator: Node | None) -> Expr:
    """Notes the names within the declarator too."""
    inner = declarator
    while inner is not None:
        low.visit(field(inner, "size"))
        for parameter in children(field(inner, "parameters")):
            annotation(low, field(parameter, "type"))
        inner = field(inner, "declarator")
    return layered(low, base, taken_apart(declarator).layers)


def layered(low: CppLowering, base: Expr, layers: str) -> Expr:
    if "(" in layers:
        return low.builtin("c_function", base)
    for layer in layers if base != UNKNOWN else ():
        if base == low.builtin("c_char"):
            base = low.builtin("c_string")
        elif layer == "[":
            base = low.builtin("c_array", base)
    return base


def declare_local(low: CppLowering, declarator: CDeclarator, value: Expr) -> None:
    variable = low.scope.declare(low.text(declarator.name))
    variable.value = value
    if declarator.layers.endswith("*"):
        low.pointers.add(variable)
    declaration = declarator.name
    while declaration is not None and field(declaration, "type") is None:
        declaration = declaration.parent
    if not low.is_c and declaration is not None and has_word(low, declaration, "const"):
        low.constants.add(variable)


def on_template_declaration(low: CppLowering, node: Node) -> None:
    listed, names = field(node, "parameters"), []
    with in_context(low):
        for parameter in children(listed):
            declarator = field(parameter, "declarator")
            plain = next((each for each in children(parameter) if each.type == "type_identifier"), None)
            names.append(name := low.text(taken_apart(declarator).name if declarator else plain))
            annotation(low, field(parameter, "default_type"))
            low.type_variables.add(variable := low.scope.declare(name))
            variable.value = low.expr(TypeVariable(name))
        low.template_parameters = names
        low.visit_all([each for each in children(node) if each != listed])
        low.template_parameters = []


def take_template_parameters(low: CppLowering) -> list[str]:
    names, low.template_parameters = low.template_parameters, []
    return names


def read_parameters(low: CppLowering, draft: Draft, listed: Node | None) -> None:
    """Declares them in the current scope."""
    for entry in listed.children if listed is not None else ():
        if entry.type in _DOTS:
            draft.parameters.append(Parameter("...", ParameterKind.REST, True, erased="..."))
        elif entry.type in PARAMETERS and low.text(entry) != "void":
            written, erased = field(entry, "declarator"), _erased(low, entry)
            declarator = taken_apart(written)
            base = annotation(low, field(entry, "type"))
            declared_type(low, base, written)
            declarator = declarator._replace(layers=declarator.layers.replace("[", "*"))
            declare_local(low, declarator, declared := layered(low, base, declarator.layers))
            low.visit(default := field(entry, "default_value"))
            is_pack = entry.type == "variadic_parameter_declaration"
            kind = ParameterKind.REST if is_pack else ParameterKind.POSITIONAL_ONLY
            name, is_optional = low.text(declarator.name) or "_", is_pack or default is not None
            draft.parameters.append(Parameter(name, kind, is_optional, declared, erased=erased))
        elif entry.type == "identifier":  # of a definition in the style before C89
            low.scope.declare(low.text(entry)).value = UNKNOWN
            draft.parameters.append(Parameter(low.text(entry), ParameterKind.POSITIONAL_ONLY))


def outline_of(low: CppLowering, listed: Node | None) -> str:
    """The erased types, with a `=` for each default: `char*,int=` for `(const char *path, int mode = 0)`."""
    entries = [each for each in children(listed) if each.type in PARAMETERS and low.text(each) != "void"]
    dots = ["..." for each in (listed.children if listed else ()) if each.type in _DOTS]
    defaults = sum(each.type == "optional_parameter_declaration" for each in entries)
    return ",".join([*map(partial(_erased, low), entries), *dots]) + "=" * defaults


def _erased(low: CppLowering, entry: Node) -> str:
    written = field(entry, "type") or entry
    declarator = field(entry, "declarator")
    layers = taken_apart(declarator).layers.replace("[", "*")
    if low.text(declarator).startswith("&&"):
        layers += "&&"
    if written.type in _NAMED:
        if low.scope.find(name := low.text(last_name(written))) in low.type_variables:
            return ANY_TYPE
        name += _erased_arguments(low, qualified_parts(written)[-1])
    elif written.type == "sized_type_specifier":
        name = " ".join(low.text(written).split()).removesuffix(" int")
    else:
        name = found[1] if (found := _LAST_WORD.search(low.text(written)[-100:])) else ""
    return name + ("()" if "(" in layers else layers)


def _erased_arguments(low: CppLowering, part: Node) -> str:
    """Without qualifiers and the names of type variables, which two declarations may spell differently."""
    words = _UNQUALIFIED_WORD.findall(low.text(field(part, "arguments")))
    plain = (ANY_TYPE if low.scope.find(each) in low.type_variables else each for each in words if each != "const")
    return f"<{' '.join(plain)}>" if words else ""
