"""Go."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..base.harness import Harness
from ..base.language import Language
from .server import GOPLS

if TYPE_CHECKING:
    from ...resolver.rules import Rules
    from ..base.calling import Calling
    from ..base.dialect import Dialect
    from ..base.moving import ImportFixer, Move
    from ..base.syntax import Syntax


def _dialect(suffix: str) -> Dialect:
    from .dialects import GO

    return GO


def _rules() -> Rules:
    from .rules import RULES

    return RULES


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
    ecosystem="go",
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
    load_rules=_rules,
    dialect=_dialect,
    calling=_calling,
    syntax=_syntax,
    moving=_moving,
    server=GOPLS,
    frameworks=("gotest", "nethttp"),
    runners={"go": "runner:GoTest"},
    may_export=lambda name: name[:1].isupper(),
    public_exports=r"(?!(?:.*/)?internal/).*",
)
