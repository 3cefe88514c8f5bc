"""Jest, Vitest and Playwright, and the runners that share their words: each `describe` and `it` is a symbol."""

from .....graph.model import Kind
from ....facts import Mention
from ....facts.builder import FactsBuilder
from ....facts.expressions import Call, Expr, Import
from ...base.framework import BlockSymbol, CallSite, Framework, argument

_KINDS = {"it": Kind.TEST, "test": Kind.TEST, "describe": Kind.SUITE, "suite": Kind.SUITE}
_MODIFIERS = (
    *("only", "skip", "concurrent", "sequential", "fails", "failing", "each", "for", "skipIf", "runIf"),
    *("serial", "parallel", "fixme", "fail"),
)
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


FRAMEWORK = Framework(
    blocks=dict.fromkeys((*_KINDS, *_MODIFIERS), _block),
    on_call={"spyOn": _spy, **dict.fromkeys(("mock", "doMock", "requireActual", "importActual"), _mock_module)},
)
