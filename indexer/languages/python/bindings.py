"""The statements that bind names in Python: assignments, imports and patterns."""

from __future__ import annotations

import re

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Mention, Trait
from ...facts.builder import Draft
from ...facts.expressions import ITERATE, NOTHING, UNKNOWN, ClassOf, Element, Expr, Import, InstanceOf, Self
from ...facts.scopes import Variable
from ..base.trees import children, only_child, point
from .expressions import PythonExpressions

_SEQUENCE_TARGETS = frozenset({"pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list"})
_TYPE_NAME = re.compile(r"_*[A-Z]\w*[a-z]\w*")


class PythonBindings(PythonExpressions):
    def on_assignment(self, node: Node) -> Expr:
        target, right = node.named_children[0], node.child_by_field_name("right")
        hint = node.child_by_field_name("type")
        if target.type == "identifier" and self.scope.owner is not None:
            return self._assign_member(node, target, hint, right)
        declared = self.annotation(hint)
        value = self.visit(right) if right is not None else NOTHING
        if hint is not None and target.type == "identifier":
            self.scope.declare(self.text(target)).declared = declared
            value = self.fallback(declared, value)
        elif target.type == "attribute":
            self._assign_attribute(target, value, declared, node)
            return value
        self.assign_to(target, value)
        return value

    def _assign_member(self, node: Node, target: Node, hint: Node | None, right: Node | None) -> Expr:
        """`NAME = value` in a module or a class. The code on the right belongs to that symbol."""
        name = self.text(target)
        if name == "__all__" and self.scope is self.top:
            self.facts.public = ()
            return self._publish(right)
        known = self.scope.variables.get(name)
        draft = (known and known.symbol) or self._define_variable(target, node)
        outer, self.source = self.source, draft
        if hint is not None:
            draft.declared = self.annotation(hint)
        if right is None:
            value = NOTHING
        elif self._is_alias(name, hint, right):
            draft.kind = Kind.TYPE
            value = self.annotation(right)
        else:
            value = self.visit(right)
        self.source = outer
        if known is None or known.symbol is None:
            self.bind_name(name, draft.expr).symbol = draft
        draft.values.append(value)
        return value

    def _is_alias(self, name: str, hint: Node | None, right: Node) -> bool:
        if hint is not None:
            return self.text(hint).strip("\"'").endswith("TypeAlias")
        if right.type == "binary_operator" and self.text(right.child_by_field_name("operator")) == "|":
            return bool(_TYPE_NAME.fullmatch(name))
        if right.type == "subscript" and _TYPE_NAME.fullmatch(name):
            head = self.text(right.named_children[0]).rpartition(".")[2]
            return bool(_TYPE_NAME.fullmatch(head)) or head in ("list", "dict", "set", "tuple", "type")
        return False

    def _publish(self, names: Node | None) -> Expr:
        """Add to `__all__`. Each name there is a use, since renaming the symbol must change it."""
        if names is None or names.type not in ("list", "tuple", "expression_list"):
            self.facts.public = None
            return self.visit(names)
        for item in children(names):
            if (name := self.text_of(self.visit(item))) and self.facts.public is not None:
                self.facts.public += (name,)
                self.refer(Mention.IMPORT, self.expr(Import("", name)), point(item))
        return UNKNOWN

    def _define_variable(self, name: Node, statement: Node) -> Draft:
        owner = self.scope.owner or self.module
        is_field = owner is not self.module
        kind = Kind.FIELD if is_field else Kind.CONSTANT if self.text(name).isupper() else Kind.VARIABLE
        draft = self.define_at(name, kind, statement, owner.qualified_name)
        draft.owner = owner.qualified_name if is_field else None
        draft.signature = self.first_line(name.start_byte, statement.end_byte)
        return draft

    def assign_to(self, target: Node | None, value: Expr) -> None:
        if target is None:
            return
        kind = target.type
        if kind == "identifier":
            variable = self.scope.declare(self.text(target))
            if self.scope.owner is not None and variable.symbol is None:
                symbol = self._define_variable(target, target)
                self.bind_name(symbol.name, symbol.expr).symbol = symbol
            elif variable.symbol is not None and self.scope.owner is None:
                self.refer(Mention.READ, variable.value, point(target))
            self.assign(variable, self.fallback(value, variable.declared))
        elif kind == "attribute":
            self._assign_attribute(target, value, UNKNOWN, target)
        elif kind in _SEQUENCE_TARGETS:
            position = 0
            for item in children(target):
                if item.type in ("list_splat_pattern", "list_splat"):
                    self.assign_to(only_child(item), self.builtin("list", self.expr(Element(value, ITERATE))))
                    position = -1
                else:
                    self.assign_to(item, self.expr(Element(value, ITERATE, position)))
                    position += position >= 0
        elif kind == "subscript":
            self.on_subscript(target, "__setitem__")
            self.store_into(target.named_children[0], self.builtin("dict", NOTHING, value))
        elif kind in ("as_pattern_target", "parenthesized_expression"):
            self.assign_to(only_child(target), value)
        else:
            self.visit(target)

    def _own_field(self, target: Node) -> tuple[Draft, dict[str, Expr], str] | None:
        """For `self.name` or `cls.name`: the class, its members and the name."""
        parts = target.named_children
        variable = self.scope.find(self.text(parts[0])) if parts[0].type == "identifier" else None
        node = self.nodes.get(variable.value) if variable else None
        if type(node) is ClassOf:
            node = self.nodes.get(node.instance)
        if type(node) is not Self:
            return None
        owner = self.drafts[self.dotted(node.type)]
        return owner, self.members(owner.qualified_name), self.text(parts[-1])

    def _assign_attribute(self, target: Node, value: Expr, declared: Expr, statement: Node) -> None:
        if found := self._own_field(target):
            owner, members, name = found
            if name not in members:
                field = self.define_at(target.named_children[-1], Kind.FIELD, target, owner.qualified_name)
                field.owner, field.traits = owner.qualified_name, owner.traits & Trait.LOCAL | Trait.ASSIGNED
                field.signature = self.first_line(target.named_children[-1].start_byte, statement.end_byte)
                members[name] = field.expr
            field = self.drafts.get(self.dotted(members[name]))
            if field is not None and field.kind == Kind.FIELD:
                field.values.append(value)
                field.declared = field.declared or declared
        self.on_attribute(target)

    def store_into(self, container: Node, filled: Expr) -> None:
        """A container that starts empty has the type of what is put into it."""
        if container.type == "identifier":
            variable = self.scope.find(self.text(container))
            if variable is not None and variable.symbol is not None:
                self._fill(variable.symbol, filled)
            elif variable is not None and not variable.declared and self._is_literal(variable.value):
                variable.value = self.union([variable.value, filled])
        elif container.type == "attribute" and (found := self._own_field(container)):
            _, members, name = found
            if name in members and (field := self.drafts.get(self.dotted(members[name]))):
                self._fill(field, filled)

    def _fill(self, symbol: Draft, filled: Expr) -> None:
        if symbol.kind != Kind.PROPERTY and any(map(self._is_literal, symbol.values)):
            symbol.values.append(filled)

    def _is_literal(self, value: Expr) -> bool:
        node = self.nodes.get(value)
        node = self.nodes.get(getattr(node, "options", (value,))[0])
        return type(node) is InstanceOf and self.dotted(node.type) in ("list", "set", "dict")

    def on_augmented_assignment(self, node: Node) -> None:
        target, right = node.named_children[0], node.child_by_field_name("right")
        if self.scope is self.top and self.text(target) == "__all__":
            self._publish(right)
            return
        left, added = self.visit(target), self.visit(right)
        result = self.operate(left, node.child_by_field_name("operator"), added)
        if self._is_literal(left):
            self.store_into(target, added)
        elif self.text_of(left) is not None and target.type == "identifier" and self.scope.owner is None:
            self.assign_to(target, result)

    def on_delete_statement(self, node: Node) -> None:
        target = only_child(node)
        if target is not None and target.type == "subscript":
            self.on_subscript(target, "__delitem__")
        else:
            self.visit(target)

    def on_global_statement(self, node: Node) -> None:
        outer = self.top if node.type == "global_statement" else self.scope.parent
        for name in map(self.text, children(node)):
            if outer is not None and (variable := outer.find(name)):
                self.scope.variables[name] = variable

    on_nonlocal_statement = on_global_statement

    def on_type_alias_statement(self, node: Node) -> None:
        left = only_child(node.child_by_field_name("left"))
        if left is None:
            return
        name, *parameters = children(left) if left.type == "generic_type" else [left]
        draft = self.define_at(name, Kind.TYPE, node)
        draft.signature = self.first_line(name.start_byte, node.end_byte)
        self.bind_name(draft.name, draft.expr)
        outer = self.scope, self.source
        self.source = draft
        draft.type_parameters = self.enter_type_parameters(parameters[0] if parameters else None)
        draft.values.append(self.annotation(node.child_by_field_name("right")))
        self.scope, self.source = outer

    # Imports

    def _dotted_name(self, node: Node | None) -> str:
        return "".join(self.text(node).replace("\\", "").split())

    def on_import_statement(self, node: Node) -> None:
        for item in node.children_by_field_name("name"):
            alias = item.child_by_field_name("alias")
            module = self._dotted_name(item.child_by_field_name("name") or item)
            whole = self.expr(Import(module))
            self.refer(Mention.IMPORT, whole, point(item))
            first = module.partition(".")[0]
            self.bind_name(self.text(alias) or first, whole if alias else self.expr(Import(first)))

    def on_import_from_statement(self, node: Node) -> None:
        origin = node.child_by_field_name("module_name") or node
        module = self._dotted_name(origin)
        self.refer(Mention.IMPORT, self.expr(Import(module)), point(origin))
        names = node.children_by_field_name("name")
        if not names:
            self.facts.stars = (module, *self.facts.stars)
        for item in names:
            name = self.text(item.child_by_field_name("name") or item)
            imported = self.expr(Import(module, name))
            self.refer(Mention.IMPORT, imported, point(item))
            self.bind_name(self.text(item.child_by_field_name("alias")) or name, imported)

    def on_future_import_statement(self, node: Node) -> None:
        pass

    # Patterns

    def match_pattern(self, node: Node, subject: Expr) -> Expr:
        """Bind a pattern's captures, and give what it shows the subject to be."""
        parts = children(node)
        match node.type:
            case "dotted_name" if len(parts) == 1:
                self.assign_to(parts[0], subject)
            case "dotted_name":
                self._pattern_name(parts)
            case "class_pattern":
                instance = self.expr(InstanceOf(self._pattern_name(children(parts[0]))))
                for part in parts[1:]:
                    inner = only_child(part)
                    is_keyword = inner is not None and inner.type == "keyword_pattern"
                    self.match_pattern(part, instance if is_keyword else UNKNOWN)
                return instance
            case "keyword_pattern":
                field = self.attribute(subject, self.text(parts[0]))
                self.refer(Mention.READ, field, point(parts[0]))
                for part in parts[1:]:
                    self.match_pattern(part, field)
            case "as_pattern":
                matched = self.match_pattern(parts[0], subject)
                self.assign_to(parts[-1], matched)
                return matched
            case "case_pattern" | "union_pattern" if parts:
                return self.union([self.match_pattern(part, subject) for part in parts])
            case "identifier":
                self.assign_to(node, UNKNOWN)
            case _:
                for part in parts:
                    self.match_pattern(part, self.expr(Element(subject, ITERATE)))
        return subject

    def _pattern_name(self, parts: list[Node]) -> Expr:
        expr = self.visit(parts[0])
        for part in parts[1:]:
            expr = self.attribute(expr, self.text(part))
            self.refer(Mention.READ, expr, point(part))
        return expr

    def local_variable(self, node: Node | None) -> Variable | None:
        variable = self.scope.find(self.text(node)) if node is not None and node.type == "identifier" else None
        return variable if variable is not None and not variable.is_name else None
