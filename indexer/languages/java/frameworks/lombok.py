"""Lombok: the accessors, constructors and builders that it writes. They carry types, and are no symbols."""

from .....graph.model import Kind
from ....facts import Parameter, ParameterKind, Trait
from ....facts.builder import Draft, FactsBuilder
from ....facts.expressions import NOTHING, UNKNOWN, Expr, InstanceOf
from ...base.framework import Framework, decorators
from .. import CONSTRUCTOR, primitive

_GETTERS, _SETTERS = {"Getter", "Data", "Value"}, {"Setter", "Data"}
_BUILDERS = {"Builder", "SuperBuilder"}
_CONSTRUCTORS = {"AllArgsConstructor", "RequiredArgsConstructor", "NoArgsConstructor", "Data", "Value", *_BUILDERS}
_ANY = Parameter("values", ParameterKind.REST, True)


def _marks(builder: FactsBuilder, draft: Draft) -> set[str]:
    """The names of its annotations, without those of `org.`: Spring has a `@Value` too."""
    names = (name for name, _ in decorators(builder, draft))
    return {name.rpartition(".")[2] for name in names if not name.startswith("org.")}


def _add(builder: FactsBuilder, owner: Draft, name: str, result: Expr, *parameters: Parameter) -> Draft | None:
    """Lombok leaves a member that is written out as it is."""
    if name in builder.members(owner.qualified_name) and name != CONSTRUCTOR:
        return None
    draft = builder.define_as(
        f"{owner.qualified_name}<>{name}", owner.name if name == CONSTRUCTOR else name, Kind.METHOD
    )
    draft.traits, draft.owner = Trait.ANONYMOUS | Trait.SEALED, owner.qualified_name
    draft.declared, draft.parameters = result, list(parameters)
    builder.add_member(owner.qualified_name, name, draft.expr)
    return draft


def _on_class(builder: FactsBuilder, draft: Draft, marks: set[str]) -> None:
    if marks & _CONSTRUCTORS:
        _add(builder, draft, CONSTRUCTOR, UNKNOWN, _ANY)
    if marks & _BUILDERS and "builder" not in builder.members(draft.qualified_name):
        made = builder.define_as(f"{draft.qualified_name}<>Builder", "", Kind.CLASS)
        made.traits, made.bases = Trait.ANONYMOUS, [UNKNOWN]  # it has more than is listed here
        _add(builder, made, "build", builder.expr(InstanceOf(draft.expr)))
        _add(builder, draft, "toBuilder", builder.expr(InstanceOf(made.expr)))
        if start := _add(builder, draft, "builder", builder.expr(InstanceOf(made.expr))):
            start.traits |= Trait.STATIC


def _on_field(builder: FactsBuilder, field: Draft, owner: Draft) -> None:
    marks, title = _marks(builder, field) | _marks(builder, owner), field.name[:1].upper() + field.name[1:]
    value = Parameter(field.name, ParameterKind.POSITIONAL_ONLY, False, field.declared)
    if marks & _GETTERS:
        verb = "is" if field.declared == builder.builtin(primitive("boolean")) else "get"
        _add(builder, owner, verb + title, field.declared)
    if marks & _SETTERS:
        result = builder.expr(InstanceOf(owner.expr)) if "Accessors" in marks else NOTHING
        _add(builder, owner, f"set{title}", result, value)
    if made := builder.drafts.get(f"{owner.qualified_name}<>Builder"):
        _add(builder, made, field.name, builder.expr(InstanceOf(made.expr)), value)


def _on_definition(builder: FactsBuilder, draft: Draft) -> None:
    owner = builder.drafts[draft.owner] if draft.owner else None
    if draft.kind in (Kind.CLASS, Kind.ENUM) and draft.decorators:
        _on_class(builder, draft, _marks(builder, draft))
    elif draft.kind == Kind.FIELD and owner and (draft.decorators or owner.decorators):
        _on_field(builder, draft, owner)


FRAMEWORK = Framework(on_definition=_on_definition)
