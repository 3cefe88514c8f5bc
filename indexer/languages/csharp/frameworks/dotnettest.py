"""xUnit, NUnit and MSTest: which methods are tests, and what their runners do around them."""

import re
from collections.abc import Iterator

from .....graph.model import Kind
from ....facts import Mention, Trait
from ....facts.builder import Draft, FactsBuilder
from ....facts.expressions import Expr, First, InstanceOf, Provided, Self
from ....resolver.evaluator import Evaluator
from ....resolver.memo import STEP, memoized
from ....resolver.values import Instance, Items
from ....resolver.view import Declaration, File
from ...base.framework import Framework, argument, decorators
from .. import CONSTRUCTOR
from ..projects import project_of

# Libraries derive attributes of their own, and name them after the one that they extend.
_TEST = re.compile(r"\w*(?:Fact|Theory|TestMethod)|Test|TestCase|TestCaseSource")
_SUITES = ("TestFixture", "TestClass")
_AROUND_TESTS = {
    *(f"{once}{when}" for once in ("", "OneTime") for when in ("SetUp", "TearDown")),
    *(f"{what}{when}" for what in ("Test", "Class") for when in ("Initialize", "Cleanup")),
}
_AROUND_ALL = ("AssemblyInitialize", "AssemblyCleanup", "ModuleInitializer")
_LIFE_CYCLE = (CONSTRUCTOR, "<static init>", "InitializeAsync", "Dispose", "DisposeAsync")
_SOURCES = ("MemberData", "TestCaseSource", "DynamicData")
# Members of a class, and lists.
_AROUND, _FIXTURES, _COLLECTION = "<around tests>", "<fixtures>", "<collection>"
_COLLECTIONS, _EVERYWHERE = "dotnet test collections", "dotnet set-ups"


def _on_definition(builder: FactsBuilder, draft: Draft) -> None:
    if draft.kind == Kind.CLASS:
        _on_class(builder, draft)
    elif draft.kind == Kind.METHOD and draft.decorators and draft.owner is not None:
        _on_method(builder, draft, builder.drafts[draft.owner])


def _on_class(builder: FactsBuilder, draft: Draft) -> None:
    if draft.bases and not draft.traits & Trait.ABSTRACT:
        draft.traits |= Trait.SUITE  # it runs the tests of its bases, which may be in other files
    for base in (each for each in map(builder.nodes.get, draft.bases) if type(each) is InstanceOf):
        if _written(builder, base.type) in ("IClassFixture", "ICollectionFixture") and base.arguments:
            builder.add_member(draft.qualified_name, _FIXTURES, base.arguments[0])
    for name, call in decorators(builder, draft):
        key = builder.text_of(given := argument(call, 0)) or _written(builder, given)
        if name in _SUITES:
            draft.traits |= Trait.TEST_CODE
        elif name == "CollectionDefinition":
            builder.offer(f"{_COLLECTIONS} {key}", draft.qualified_name)
        elif name == "Collection":
            builder.members(draft.qualified_name)[_COLLECTION] = builder.expr(Provided("test collection", key))


def _written(builder: FactsBuilder, expr: Expr) -> str:
    node = builder.nodes.get(expr)
    return _written(builder, node.options[0]) if type(node) is First else getattr(node, "name", "")


def _on_method(builder: FactsBuilder, draft: Draft, owner: Draft) -> None:
    this = builder.scope.this
    for name, call in decorators(builder, draft):
        if name in _SOURCES and (source := builder.text_of(argument(call, 0))):
            builder.refer(Mention.FIXTURE, builder.attribute(this, source), draft.at)
        if _TEST.fullmatch(name) and not draft.traits & Trait.TEST:
            draft.traits |= Trait.TEST | Trait.TEST_CODE
            owner.traits |= Trait.TEST_CODE
            if not owner.traits & Trait.ABSTRACT or type(builder.nodes.get(this)) is not Self:
                owner.traits |= Trait.SUITE
            builder.refer(Mention.FIXTURE, builder.expr(Provided("test set-up", "", this)), draft.at)
        elif name in _AROUND_ALL or (name in _AROUND_TESTS and "SetUpFixture" in dict(decorators(builder, owner))):
            builder.offer(_EVERYWHERE, draft.qualified_name)
        elif name in _AROUND_TESTS:
            builder.add_member(owner.qualified_name, _AROUND, draft.expr)


def _set_up(evaluator: Evaluator, file: File, node: Provided) -> Items:
    view = evaluator.view
    classes = (getattr(each, "declaration", None) for each in evaluator.evaluate(file, node.context))
    found = [item for each in classes if each for item in _around(evaluator, each)]
    project = project_of(view, file.path)
    return (*found, *(each for each in view.posted(_EVERYWHERE) if project_of(view, each.file.path) == project))


@memoized(STEP)
def _around(evaluator: Evaluator, suite: Declaration) -> tuple[Declaration, ...]:
    """A fixture is made and disposed of as a suite is."""
    hierarchy = evaluator.hierarchy
    types = list(hierarchy.mro(suite).types)
    for collection in hierarchy.definers(types, _COLLECTION):
        types += hierarchy.mro(collection).types
    types += [each for fixture in _fixtures(evaluator, types) for each in hierarchy.mro(fixture).types]
    classes = [each for each in dict.fromkeys(types) if each.kind == Kind.CLASS]
    return tuple(each for name in (_AROUND, *_LIFE_CYCLE) for each in hierarchy.definers(classes, name))


def _fixtures(evaluator: Evaluator, types: list[Declaration]) -> Iterator[Declaration]:
    for owner in list(types):
        for each in evaluator.hierarchy.own_member(owner, _FIXTURES):
            if type(each) is Instance:
                yield each.declaration


def _collection(evaluator: Evaluator, file: File, node: Provided) -> Items:
    view = evaluator.view
    definitions = view.posted(f"{_COLLECTIONS} {node.name}")
    return tuple(each for each in definitions if project_of(view, each.file.path) == project_of(view, file.path))


FRAMEWORK = Framework(on_definition=_on_definition, providers={"test set-up": _set_up, "test collection": _collection})
