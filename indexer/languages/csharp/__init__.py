"""C#."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..base.harness import Harness
from ..base.language import Language

if TYPE_CHECKING:
    from ...resolver.rules import Rules
    from ..base.calling import Calling
    from ..base.dialect import Dialect
    from ..base.syntax import Syntax

CONSTRUCTOR = "<init>"
INDEXER = "this[]"
_TEST_FOLDERS = ("[Tt]est", "[Tt]ests", "*Tests", "*.Test", "*.Tests.*", "*.Specs")


def _dialect(suffix: str) -> Dialect:
    from .dialects import CSHARP

    return CSHARP


def _rules() -> Rules:
    from .rules import RULES

    return RULES


def _calling() -> Calling:
    from .calling import CALLING

    return CALLING


def _syntax() -> Syntax:
    from .syntax import SYNTAX

    return SYNTAX


LANGUAGE = Language(
    name="csharp",
    ecosystem="dotnet",
    suffixes=(".cs",),
    grammars=("tree-sitter-c-sharp",),
    manifests=r".*\.csproj|(?:.*/)?Directory\.Build\.(?:props|targets)",
    test_files=("*Tests.cs", *(f"**/{folder}/**/*.cs" for folder in _TEST_FOLDERS)),
    harness=Harness(
        "C#",
        package_files=r"[^/]*\.(?:csproj|slnx?)",
        set_up_files=r"Directory\.Packages\.props|packages\.lock\.json|global\.json|(?i:nuget\.config)|[^/]*\.runsettings"
        r"|appsettings[^/]*\.json|xunit\.runner\.json",
        companions=(".fs", ".vb"),
        callbacks=r"ToString|Equals|GetHashCode|CompareTo|GetEnumerator|Dispose",
    ),
    load_rules=_rules,
    dialect=_dialect,
    calling=_calling,
    syntax=_syntax,
    server=None,
    frameworks=("dotnettest", "aspnet"),
    runners={"dotnet": "runner:DotnetTest"},
    marks_members=True,
    public_exports=".*",
    unread_suffixes=(".razor", ".cshtml"),
)
