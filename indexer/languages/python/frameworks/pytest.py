"""pytest: which functions are tests, and the fixtures that their parameters name."""

from collections.abc import Iterator

from .....graph.model import Kind
from ....channels.texts import Texts
from ....conventions import is_named
from ....facts import MODULE, Mention, ParameterKind, Trait
from ....facts.builder import Draft, FactsBuilder
from ....facts.expressions import (
    ITERATE,
    NOTHING,
    SCALAR,
    UNKNOWN,
    Call,
    Element,
    Expr,
    InstanceOf,
    Provided,
    Text,
    Tuple,
)
from ....folders import folder_of, folders_above
from ....resolver.evaluator import Evaluator
from ....resolver.values import CLOSED, Items
from ....resolver.view import Declaration, File
from ...base.framework import CallSite, Framework, argument, decorators, strings_in
from ..fixtures import AUTOUSE, handed_over

_BUILT_IN = ("tmp_path", "tmp_path_factory", "tmpdir", "capsys", "capfd", "caplog", "monkeypatch", "recwarn")
_USED = "fixtures that it uses"
_XUNIT = {
    f"{when}{what}" for when in ("setup", "teardown") for what in ("", "_method", "_class", "_module", "_function")
}


def _on_definition(builder: FactsBuilder, draft: Draft) -> None:
    if draft.traits & Trait.LOCAL:
        return
    if draft.kind == Kind.CLASS:
        if draft.name.startswith("Test") or is_named(draft.name, builder.conventions.classes):
            draft.traits |= Trait.SUITE
        for mark, call in decorators(builder, draft):
            for name in (name for each in call.arguments for name in strings_in(builder, each)):
                if mark.endswith("usefixtures"):
                    builder.add_member(draft.qualified_name, _USED, builder.expr(Text(name)))
        return
    marks = decorators(builder, draft)
    fixture = next((call for name, call in marks if name.rpartition(".")[2] in ("fixture", "yield_fixture")), None)
    if fixture is not None:
        _declare_fixture(builder, draft, fixture)
    elif draft.name.startswith("test") or _is_configured_test(builder, draft):
        draft.traits |= Trait.TEST
        builder.refer(Mention.FIXTURE, builder.expr(Provided("pytest setup", "", draft.expr)), draft.at)
    else:
        if draft.name in _XUNIT:
            builder.add_member(draft.owner or MODULE, AUTOUSE, draft.expr)
        return
    if draft.owner is not None:
        marks += decorators(builder, builder.drafts[draft.owner])
    if module_marks := builder.drafts.get("pytestmark"):
        marks += _marks_in(builder, module_marks.values)
    _request_fixtures(builder, draft, marks)


def _is_configured_test(builder: FactsBuilder, draft: Draft) -> bool:
    return draft.name not in _XUNIT and is_named(draft.name, builder.conventions.functions)


def _marks_in(builder: FactsBuilder, values: list[Expr] | tuple[Expr, ...]) -> list[tuple[str, Call]]:
    found = []
    for node in map(builder.nodes.get, values):
        if type(node) is Call:
            found.append((builder.dotted(node.callee), node))
        else:
            found += _marks_in(builder, getattr(node, "arguments", None) or getattr(node, "options", ()))
    return found


def _declare_fixture(builder: FactsBuilder, draft: Draft, call: Call) -> None:
    draft.traits |= Trait.FIXTURE
    name = builder.text_of(argument(call, None, "name")) or draft.name
    builder.members(draft.owner or MODULE)[f"fixture {name}"] = draft.expr
    if draft.owner is None:
        builder.offer(f"fixtures named {name}", draft.qualified_name)
    if argument(call, None, "autouse") == SCALAR:
        builder.add_member(draft.owner or MODULE, AUTOUSE, draft.expr)
    if (params := argument(call, None, "params")) and any(each.name == "request" for each in draft.parameters):
        request = builder.define_anonymous(Kind.CLASS)
        request.bases.append(UNKNOWN)
        builder.members(request.qualified_name)["param"] = builder.expr(Element(params, ITERATE))
        draft.supplied["request"] = builder.expr(InstanceOf(request.expr))


def _request_fixtures(builder: FactsBuilder, draft: Draft, marks: list[tuple[str, Call]]) -> None:
    wanted = [each.name for each in draft.parameters if not each.optional and each.kind < ParameterKind.REST]
    parameters, points = set(wanted), dict(draft.parameter_points)
    for mark, call in marks:
        if mark.endswith("usefixtures"):
            names = [name for each in call.arguments for name in strings_in(builder, each)]
            wanted += names
            points = builder.string_points.get(builder.expr(call), {}) | points
        elif mark.endswith("parametrize") and not argument(call, None, "indirect"):
            names = [
                name.strip() for text in strings_in(builder, argument(call, 0, "argnames")) for name in text.split(",")
            ]
            row = builder.expr(Element(argument(call, 1, "argvalues"), ITERATE))
            for position, name in enumerate(names := list(filter(None, names))):
                if name in parameters:
                    draft.supplied[name] = row if len(names) == 1 else builder.expr(Element(row, ITERATE, position))
    for name in wanted:
        if name not in draft.supplied:
            at = points.get(name, draft.at)
            builder.refer(Mention.FIXTURE, builder.expr(Provided("pytest fixture", name, draft.expr)), at)
            if name in parameters:
                draft.supplied[name] = builder.expr(Provided("pytest value", name, draft.expr))


def _param(builder: FactsBuilder, site: CallSite) -> Expr | None:
    if builder.dotted(site.call.callee) != "pytest.param":
        return None
    values = site.call.arguments
    return builder.expr(Tuple(values)) if len(values) > 1 else next(iter(values), NOTHING)


def _use_fixtures(builder: FactsBuilder, site: CallSite) -> None:
    """Equal calls are one expression, so a test gets the places of the last, which is the nearest above it."""
    written = zip(site.call.arguments, site.points, strict=False)
    points = {name: at for each, at in written for name in strings_in(builder, each)}
    builder.string_points[builder.expr(site.call)] = points


def _get_fixture_value(builder: FactsBuilder, site: CallSite) -> Expr | None:
    if not (name := builder.text_of(argument(site.call, 0))):
        return None
    builder.refer(Mention.FIXTURE, builder.expr(Provided("pytest fixture", name, builder.source.expr)), site.at)
    return builder.expr(Provided("pytest value", name, builder.source.expr))


def _conftests(evaluator: Evaluator, file: File) -> Iterator[str]:
    """The file itself, then each `conftest.py` on the way to the root."""
    yield file.path
    for folder in folders_above(folder_of(file.path)):
        if (path := folder + "conftest.py") != file.path and evaluator.view.is_file(path):
            yield path


def _classes(evaluator: Evaluator, file: File, node: Provided) -> tuple[Declaration | None, list[Declaration]]:
    """The function that asks, and the MRO of its class."""
    asker = next((each for each in evaluator.lookup(file, node.context) if type(each) is Declaration), None)
    owner = evaluator.hierarchy.owner_of(asker) if asker else None
    return asker, list(evaluator.hierarchy.mro(owner).types) if owner else []


def _candidates(evaluator: Evaluator, file: File, name: str, classes: list[Declaration]) -> Iterator[object]:
    yield from evaluator.hierarchy.definers(classes, f"fixture {name}")
    for path in _conftests(evaluator, file):
        yield from evaluator.modules.member(file.language, path, f"fixture {name}")
        yield from evaluator.modules.member(file.language, path, name)  # one that is imported there
    for plugin in evaluator.view.posted(f"fixtures named {name}"):
        if not plugin.file.path.rpartition("/")[2].startswith(("test_", "conftest.")):
            yield plugin


def _fixture(evaluator: Evaluator, file: File, node: Provided) -> Items:
    asker, classes = _classes(evaluator, file, node)
    for found in _candidates(evaluator, file, node.name, classes) if file.is_test else ():
        # A fixture that asks for its own name gets the one that it overrides.
        if type(found) is Declaration and found.traits & Trait.FIXTURE and found is not asker:
            return (found,)
    return ()


def _value(evaluator: Evaluator, file: File, node: Provided) -> Items:
    found = [each for each in _fixture(evaluator, file, node) if type(each) is Declaration]
    if not found and node.name in _BUILT_IN:
        return (CLOSED,)
    return tuple(value for fixture in found for value in handed_over(evaluator, fixture))


def _setup(evaluator: Evaluator, file: File, node: Provided) -> Items:
    if not file.is_test:
        return ()
    classes = _classes(evaluator, file, node)[1]
    found: Items = evaluator.hierarchy.definers(classes, AUTOUSE)
    for base in classes[1:]:  # a class's marks are inherited
        if used := evaluator.view.member(base.file, base.qualified_name, _USED):
            for name in Texts(evaluator, base.file).of(used):
                found += _fixture(evaluator, file, Provided("pytest fixture", name, node.context))
    for path in _conftests(evaluator, file):
        found += evaluator.modules.member(file.language, path, AUTOUSE)
    return found


FRAMEWORK = Framework(
    on_definition=_on_definition,
    on_call={"param": _param, "usefixtures": _use_fixtures, "getfixturevalue": _get_fixture_value},
    providers={"pytest fixture": _fixture, "pytest value": _value, "pytest setup": _setup},
)
