"""Types and signatures. A pointer or a reference has the value of what it points at."""

from __future__ import annotations

import re

from tree_sitter import Node

from ...facts import ANY_TYPE, Mention, Parameter, ParameterKind
from ...facts.builder import Draft
from ...facts.expressions import UNKNOWN, Call, Expr, InstanceOf, TypeVariable
from ...facts.scopes import Variable
from ..base.lowering import ParsedCode
from ..base.trees import children, only_child
from .declarators import PARAMETERS, TEMPLATES, Declarator, last_name, qualified_parts, taken_apart
from .names import CppNames

SPECIFIERS_OF_TYPES = ("struct_specifier", "class_specifier", "union_specifier", "enum_specifier")
_NAMED = ("type_identifier", "identifier", "qualified_identifier", "dependent_type", *TEMPLATES)
_DOTS = ("...", "variadic_parameter")
_ARITHMETIC = {"bool": "c_bool", "char": "c_char", "int": "c_int", "double": "c_double", "float": "c_float"}
_UNQUALIFIED_WORD = re.compile(r"\b\w+\b(?!\s*::)")
_ITERATOR = re.compile(r"(?:const_)?(?:reverse_)?iterator")
_LAST_WORD = re.compile(r"(\w+)\W*$")


class CppTypes(CppNames):
    def __init__(self, code: ParsedCode) -> None:
        super().__init__(code)
        self.pointers: set[Variable] = set()  # `*` and `[]` call no operator on these
        self.constants: set[Variable] = set()
        self.template_parameters: list[str] = []  # of the declaration that comes next

    def annotation(self, node: Node | None, mention: int = Mention.TYPE) -> Expr:
        if node is None:
            return UNKNOWN
        if node.type == "type_descriptor":
            declarator = node.child_by_field_name("declarator")
            return self.declared_type(self.annotation(node.child_by_field_name("type")), declarator)
        if node.type in ("primitive_type", "sized_type_specifier"):
            return self.builtin(_ARITHMETIC.get(self.text(node), "c_void" if self.text(node) == "void" else "c_long"))
        if node.type in _NAMED:
            *qualifiers, last = qualified_parts(node)
            named, arguments = self.use(node, mention), self.template_arguments(last)
            if qualifiers and _ITERATOR.fullmatch(self.text(last)):
                return self._iterator_of(qualifiers, node)
            return named if self.is_local(node) else self.expr(InstanceOf(named, arguments))
        return self.visit(only_child(node) if node.type == "decltype" else node)

    def _iterator_of(self, qualifiers: list[Node], whole: Node) -> Expr:
        """`C<T>::iterator` is what `begin` gives. An alias in the class would lose the arguments of `C`."""
        container = InstanceOf(self.scope_named(qualifiers, whole) or UNKNOWN, self.template_arguments(qualifiers[-1]))
        return self.expr(Call(self.attribute(self.expr(container), "begin"), ()))

    def on_type_descriptor(self, node: Node) -> Expr:
        return self.annotation(node)

    on_type_identifier = on_template_type = on_type_descriptor

    def template_arguments(self, part: Node) -> tuple[Expr, ...]:
        return tuple(self.visit_all(children(part.child_by_field_name("arguments")))) if part.type in TEMPLATES else ()

    def declared_type(self, base: Expr, declarator: Node | None) -> Expr:
        """Notes the names within the declarator too."""
        inner = declarator
        while inner is not None:
            self.visit(inner.child_by_field_name("size"))
            for parameter in children(inner.child_by_field_name("parameters")):
                self.annotation(parameter.child_by_field_name("type"))
            inner = inner.child_by_field_name("declarator")
        return self.layered(base, taken_apart(declarator).layers)

    def layered(self, base: Expr, layers: str) -> Expr:
        if "(" in layers:
            return self.builtin("c_function", base)
        for layer in layers if base != UNKNOWN else ():
            if base == self.builtin("c_char"):
                base = self.builtin("c_string")
            elif layer == "[":
                base = self.builtin("c_array", base)
        return base

    def declare_local(self, declarator: Declarator, value: Expr) -> None:
        variable = self.scope.declare(self.text(declarator.name))
        variable.value = value
        if declarator.layers.endswith("*"):
            self.pointers.add(variable)
        declaration = declarator.name
        while declaration is not None and declaration.child_by_field_name("type") is None:
            declaration = declaration.parent
        if not self.is_c and declaration is not None and self.has_word(declaration, "const"):
            self.constants.add(variable)

    def on_template_declaration(self, node: Node) -> None:
        listed, names = node.child_by_field_name("parameters"), []
        with self.inside():
            for parameter in children(listed):
                declarator = parameter.child_by_field_name("declarator")
                plain = next((each for each in children(parameter) if each.type == "type_identifier"), None)
                names.append(name := self.text(taken_apart(declarator).name if declarator else plain))
                self.annotation(parameter.child_by_field_name("default_type"))
                self.type_variables.add(variable := self.scope.declare(name))
                variable.value = self.expr(TypeVariable(name))
            self.template_parameters = names
            self.visit_all([each for each in children(node) if each != listed])
            self.template_parameters = []

    def take_template_parameters(self) -> list[str]:
        names, self.template_parameters = self.template_parameters, []
        return names

    def read_parameters(self, draft: Draft, listed: Node | None) -> None:
        """Declares them in the current scope."""
        for entry in listed.children if listed is not None else ():
            if entry.type in _DOTS:
                draft.parameters.append(Parameter("...", ParameterKind.REST, True, erased="..."))
            elif entry.type in PARAMETERS and self.text(entry) != "void":
                written, erased = entry.child_by_field_name("declarator"), self._erased(entry)
                declarator = taken_apart(written)
                base = self.annotation(entry.child_by_field_name("type"))
                self.declared_type(base, written)
                declarator = declarator._replace(layers=declarator.layers.replace("[", "*"))
                self.declare_local(declarator, declared := self.layered(base, declarator.layers))
                self.visit(default := entry.child_by_field_name("default_value"))
                is_pack = entry.type == "variadic_parameter_declaration"
                kind = ParameterKind.REST if is_pack else ParameterKind.POSITIONAL_ONLY
                name, is_optional = self.text(declarator.name) or "_", is_pack or default is not None
                draft.parameters.append(Parameter(name, kind, is_optional, declared, erased=erased))
            elif entry.type == "identifier":  # of a definition in the style before C89
                self.scope.declare(self.text(entry)).value = UNKNOWN
                draft.parameters.append(Parameter(self.text(entry), ParameterKind.POSITIONAL_ONLY))

    def outline(self, listed: Node | None) -> str:
        """The erased types, with a `=` for each default: `char*,int=` for `(const char *path, int mode = 0)`."""
        entries = [each for each in children(listed) if each.type in PARAMETERS and self.text(each) != "void"]
        dots = ["..." for each in (listed.children if listed else ()) if each.type in _DOTS]
        defaults = sum(each.type == "optional_parameter_declaration" for each in entries)
        return ",".join([*map(self._erased, entries), *dots]) + "=" * defaults

    def _erased(self, entry: Node) -> str:
        written = entry.child_by_field_name("type") or entry
        declarator = entry.child_by_field_name("declarator")
        layers = taken_apart(declarator).layers.replace("[", "*")
        if self.text(declarator).startswith("&&"):
            layers += "&&"
        if written.type in _NAMED:
            if self.scope.find(name := self.text(last_name(written))) in self.type_variables:
                return ANY_TYPE
            name += self._erased_arguments(qualified_parts(written)[-1])
        elif written.type == "sized_type_specifier":
            name = " ".join(self.text(written).split()).removesuffix(" int")
        else:
            name = found[1] if (found := _LAST_WORD.search(self.text(written)[-100:])) else ""
        return name + ("()" if "(" in layers else layers)

    def _erased_arguments(self, part: Node) -> str:
        """Without qualifiers and the names of type variables, which two declarations may spell differently."""
        words = _UNQUALIFIED_WORD.findall(self.text(part.child_by_field_name("arguments")))
        plain = (
            ANY_TYPE if self.scope.find(each) in self.type_variables else each for each in words if each != "const"
        )
        return f"<{' '.join(plain)}>" if words else ""
