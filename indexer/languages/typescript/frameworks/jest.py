"""Jest, Vitest and Playwright, and the runners that share their words: each `describe` and `it` is a symbol."""

from collections.abc import Iterable
from pathlib import PurePosixPath

from .....graph.model import Kind
from ....facts import MODULE, Mention
from ....facts.builder import FactsBuilder
from ....facts.expressions import Call, Expr, Import, Provided
from ....folders import folder_of, folders_above
from ....resolver.evaluator import Evaluator
from ....resolver.values import Items
from ....resolver.view import File
from ...base.framework import BlockSymbol, CallSite, Framework, argument

_KINDS = {"it": Kind.TEST, "test": Kind.TEST, "describe": Kind.SUITE, "suite": Kind.SUITE}
_MODIFIERS = (
    *("only", "skip", "concurrent", "sequential", "fails", "failing", "each", "for", "skipIf", "runIf"),
    *("serial", "parallel", "fixme", "fail"),
)
_MOCK, _SNAPSHOT = "manual mock", "snapshot"
_PACKAGES = ("vitest.", "@jest/globals.", "@playwright/test.")


def _block(builder: FactsBuilder, callee: Expr, title: str, has_callback: bool) -> BlockSymbol | None:
    if type(call := builder.nodes.get(callee)) is Call:
        callee = call.callee
    written = builder.dotted(callee)
    words = [word for word in written.split(".") if word not in _MODIFIERS]
    # `pattern.test(text, ...)` is no test, and has no function among its arguments.
    kind = _KINDS.get(words[-1]) if words and (has_callback or len(words) == 1) else None
    # A shared helper declares tests wherever it lies, while `schema.test("name", check)` is production code.
    is_sure = has_callback and (written.startswith(_PACKAGES) or words in (["it"], ["describe"]))
    return BlockSymbol(kind, title, is_test_code=is_sure) if kind else None


def _spy(builder: FactsBuilder, site: CallSite) -> None:
    if name := builder.text_of(argument(site.call, 1)):
        builder.refer(Mention.STRING, builder.attribute(site.call.arguments[0], name), site.points[1])


def _mock_module(builder: FactsBuilder, site: CallSite) -> None:
    if module := builder.text_of(argument(site.call, 0)):
        builder.refer(Mention.IMPORT, builder.expr(Import(module)), site.points[0])
        if site.name.lower().endswith("mock") and len(site.call.arguments) == 1:
            builder.refer(Mention.HOOK, builder.expr(Provided(_MOCK, module)), site.points[0])


def _manual_mock(evaluator: Evaluator, file: File, use: Provided) -> Items:
    """It lies in `__mocks__` beside the module or, for a package, in any folder above the test."""
    places = evaluator.modules.places(file, use.name) or ()
    stems = [f"{folder_of(each)}__mocks__/{PurePosixPath(each).stem}" for each in places]
    stems = stems or [f"{folder}__mocks__/{use.name}" for folder in folders_above(folder_of(file.path))]
    return _modules(evaluator, (stem + suffix for stem in stems for suffix in (".js", ".ts", ".jsx", ".tsx")))


def _match_snapshot(builder: FactsBuilder, site: CallSite) -> None:
    builder.refer(Mention.STRING, builder.expr(Provided(_SNAPSHOT, "")), site.at, aliased=True)


def _snapshot(evaluator: Evaluator, file: File, use: Provided) -> Items:
    return _modules(evaluator, [f"{folder_of(file.path)}__snapshots__/{PurePosixPath(file.path).name}.snap"])


def _modules(evaluator: Evaluator, paths: Iterable[str]) -> Items:
    view = evaluator.view
    return tuple(filter(None, (view.declaration(view.file(path), MODULE) for path in filter(view.is_file, paths))))


FRAMEWORK = Framework(
    blocks=dict.fromkeys((*_KINDS, *_MODIFIERS), _block),
    on_call={
        "spyOn": _spy,
        **dict.fromkeys(("mock", "doMock", "requireActual", "importActual"), _mock_module),
        **dict.fromkeys(("toMatchSnapshot", "toThrowErrorMatchingSnapshot"), _match_snapshot),
    },
    providers={_MOCK: _manual_mock, _SNAPSHOT: _snapshot},
)
