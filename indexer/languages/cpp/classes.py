"""Classes, enums and aliases."""

from __future__ import annotations

from tree_sitter import Node

from ....graph.model import Kind
from ...facts import Mention, Trait, Visibility
from ...facts.builder import Draft
from ...facts.expressions import UNKNOWN, Expr, InstanceOf, Self, TypeVariable
from ..base.lowering import ParsedCode
from ..base.trees import children, point
from .declarators import TEMPLATES, bare, qualified_parts, taken_apart
from .names import Context
from .preprocessor import CppPreprocessor
from .types import SPECIFIERS_OF_TYPES


class CppClasses(CppPreprocessor):
    def __init__(self, code: ParsedCode) -> None:
        super().__init__(code)
        self._parts: dict[Expr, Draft] = {}

    def context_of(self, qualifiers: list[Node], whole: Node) -> Context:
        """For what is defined outside its class, as `Store::open` is. It becomes a member of a part of that class."""
        named = self.scope_named(qualifiers, whole) or UNKNOWN
        if (part := self._parts.get(named)) is None:
            path = ".".join(self.text(bare(each)) for each in qualifiers)
            part = self._parts[named] = self.define_as(path + "{}", self.text(bare(qualifiers[-1])), Kind.CLASS)
            part.traits |= Trait.ANONYMOUS | Trait.PART | (0 if self.context.is_internal else Trait.EXPORTED)
            written = children(qualifiers[-1].child_by_field_name("arguments"))
            part.extends = self.expr(
                InstanceOf(named, tuple(self.expr(TypeVariable(self.text(each))) for each in written))
            )
        classes, scope = self.context.classes, None
        for qualifier in qualifiers:
            scope = self.within(scope, qualifier)
            classes = (self.expr(Self(scope)), *classes)
        # Any of the qualifiers may be a namespace.
        namespace = ".".join(filter(None, [self.context.namespace, *(self.text(bare(each)) for each in qualifiers)]))
        return self.context._replace(namespace=namespace, classes=classes, owner=part, access=Visibility.PUBLIC)

    def define_member(self, name: Node, kind: str, whole: Node) -> Draft:
        """It is named within its class, wherever it is defined."""
        owner = self.context.owner
        within = owner.qualified_name.partition("{}")[0].partition("<>")[0] if owner else None
        draft = self.define(self.spelling(name), kind, point(name), (whole.start_point[0], whole.end_point[0]), within)
        if whole.parent is not None and whole.parent.type == "template_declaration":
            draft.first_row = whole.parent.start_point[0]
        return draft

    def on_struct_specifier(self, node: Node, alias: Node | None = None) -> Expr:
        """`alias` is the name that a `typedef` gives it."""
        written, body = node.child_by_field_name("name") or alias, node.child_by_field_name("body")
        if body is None:
            return self._tagged(written)
        self.read_unparsed(node.start_byte)
        *qualifiers, last = qualified_parts(written or node)
        is_enum, type_parameters = node.type == "enum_specifier", self.take_template_parameters()
        kind, context = Kind.ENUM if is_enum else Kind.CLASS, self.context
        if qualifiers:
            context = self.context_of(qualifiers, written or node)
        elif self.is_c and written is not None:
            context = context._replace(owner=None)  # a tag belongs to no struct
        outer, self.context = self.context, context
        if written is None:
            draft = self.define_anonymous(kind)
        else:
            draft = self.define_member(bare(last), kind, node.parent if alias and node.parent else node)
            draft.signature = draft.name if written == alias else self.heading(last.start_byte, body.start_byte)
            draft.type_parameters = type_parameters
            if last.type in TEMPLATES:  # a specialization, which is used by the name of its template
                self.template_arguments(last)
                self.refer(Mention.TYPE, self.unqualified(draft.name), point(last))
            else:
                self.publish(draft.name, draft)
        if is_enum:
            self._enumerators(draft, node, body)
        else:
            self._members(draft, node, body)
        self.context = outer
        return self.expr(InstanceOf(draft.expr))

    on_class_specifier = on_union_specifier = on_enum_specifier = on_struct_specifier

    def _tagged(self, written: Node | None) -> Expr:
        if written is None or written.type != "type_identifier":
            return self.annotation(written)
        self.refer(Mention.TYPE, named := self.unqualified(self.text(written), is_type=True), point(written))
        return self.expr(InstanceOf(named))

    def _members(self, draft: Draft, node: Node, body: Node) -> None:
        is_named = not draft.traits & Trait.ANONYMOUS
        if not is_named and self.context.owner and node.parent and not node.parent.child_by_field_name("declarator"):
            self.visit_all(body.named_children)  # the members of an anonymous union are those of its class
            return
        with self.inside(source=draft if is_named else None):
            for part in children(node):
                if part.type == "virtual_specifier":
                    draft.traits |= Trait.SEALED
                elif part.type == "base_class_clause":
                    bases = (each for each in children(part) if each.type != "access_specifier")
                    draft.bases = [self.annotation(each, Mention.INHERIT) for each in bases]
            classes = () if self.is_c else (self.expr(Self(draft.expr)), *self.context.classes)
            access = Visibility.PRIVATE if node.type == "class_specifier" else Visibility.PUBLIC
            self.context = self.context._replace(classes=classes, owner=draft, access=access)
            self.visit_all(body.named_children)
            self.read_unparsed(body.end_byte)

    def on_access_specifier(self, node: Node) -> None:
        self.context = self.context._replace(access=Visibility[node.children[0].type.upper()])

    def _enumerators(self, draft: Draft, node: Node, body: Node) -> None:
        is_scoped = any(each.type in ("class", "struct") for each in node.children)
        is_named = not draft.traits & Trait.ANONYMOUS
        draft.bases = [] if is_scoped else [self.builtin("c_int")]
        source, self.source = self.source, draft if is_named else self.source
        entries = children(body)
        for entry in entries:
            name = entry.child_by_field_name("name")
            if entry.type != "enumerator" or name is None:
                entries += children(entry) if entry.type.startswith("preproc_") else []
                continue
            constant = self.define_at(name, Kind.CONSTANT, entry)
            constant.declared = self.expr(InstanceOf(draft.expr))
            constant.signature = self.first_line(entry.start_byte, entry.end_byte)
            self.add_member(draft.qualified_name, constant.name, constant.expr)
            if not is_scoped:
                self.publish(constant.name, constant, is_static=True)
            with self.inside(self.context._replace(classes=(self.expr(Self(draft.expr)), *self.context.classes))):
                self.visit(entry.child_by_field_name("value"))
        self.source = source

    def on_type_definition(self, node: Node) -> None:
        written, declarators = node.child_by_field_name("type"), node.children_by_field_name("declarator")
        if written is not None and written.type in SPECIFIERS_OF_TYPES:
            # `typedef struct node {...} node` and `typedef struct {...} node` each declare one type.
            tag = written.child_by_field_name("name")
            plain = (each for each in declarators if each.type == "type_identifier")
            same = next((each for each in plain if tag is None or self.text(each) == self.text(tag)), None)
            base, declarators = self.on_struct_specifier(written, same), [each for each in declarators if each != same]
            if tag is not None:
                self._tagged(same)
            written = None
        else:
            base = UNKNOWN
        for declarator in declarators:
            if (name := taken_apart(declarator).name) is not None:
                draft = self._alias(name, node)
                with self.inside(source=draft):
                    draft.declared = self.declared_type(self.annotation(written) or base, declarator)

    def on_alias_declaration(self, node: Node) -> None:
        draft = self._alias(node.named_children[0], node)
        with self.inside(source=draft):
            draft.declared = self.annotation(node.child_by_field_name("type"))

    def _alias(self, name: Node, whole: Node) -> Draft:
        draft = self.define_member(name, Kind.TYPE, whole)
        draft.signature = self.first_line(whole.start_byte, whole.end_byte)
        draft.type_parameters, draft.values = self.take_template_parameters(), [UNKNOWN]
        self.publish(draft.name, draft, is_static=True)
        return draft
