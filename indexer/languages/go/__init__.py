"""Go."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..base.harness import Harness
from ..base.language import Language, Locator, Rules
from .server import GOPLS

if TYPE_CHECKING:
    from ...resolver.view import View
    from ..base.calling import Calling
    from ..base.lowering import Lowering
    from ..base.moving import ImportFixer, Move
    from ..base.syntax import Syntax


def _lowering(suffix: str) -> type[Lowering]:
    from .statements import GoLowering

    return GoLowering


def _locator(view: View) -> Locator:
    from .locator import GoLocator

    return GoLocator(view)


def _calling() -> Calling:
    from .calling import CALLING

    return CALLING


def _syntax() -> Syntax:
    from .syntax import SYNTAX

    return SYNTAX


def _moving(move: Move) -> ImportFixer:
    from .moving import GoImportFixer

    return GoImportFixer(move)


LANGUAGE = Language(
    name="go",
    suffixes=(".go",),
    grammars=("tree-sitter-go",),
    manifests=r"(?:.*/)?go\.(?:mod|work)",
    test_files=("*_test.go",),
    harness=Harness(
        "Go",
        package_files=r"go\.(?:mod|work)",
        set_up_files=r"go\.(?:work\.)?sum|vendor/modules\.txt",
        run_on_load=("init",),
        callbacks=r"String|Error|ServeHTTP|(?:Unm|M)arshal\w+|Len|Less|Swap",
    ),
    rules=Rules(
        string_type="string",
        tuple_type="slice",
        protocols={"iterate": ("item",), "index": ("item",), "first of range": ("first",)},
        call_method="()",
        package_wide=True,
        embeds=True,
    ),
    lowering=_lowering,
    locator=_locator,
    calling=_calling,
    syntax=_syntax,
    moving=_moving,
    server=GOPLS,
    frameworks=("gotest", "nethttp"),
    runners={"go": "runner:GoTest"},
    public_exports=r"(?!(?:.*/)?internal/).*",
)
