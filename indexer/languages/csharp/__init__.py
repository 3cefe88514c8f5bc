"""C#."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from ..base.harness import Harness
from ..base.language import Language, Locator, Rules

if TYPE_CHECKING:
    from ...resolver.evaluator import Provider
    from ...resolver.overloads import Chooser
    from ...resolver.view import View
    from ..base.calling import Calling
    from ..base.lowering import Lowering
    from ..base.syntax import Syntax

CONSTRUCTOR = "<init>"
INDEXER = "this[]"
_TEST_FOLDERS = ("[Tt]est", "[Tt]ests", "*Tests", "*.Test", "*.Tests.*", "*.Specs")


def _lowering(suffix: str) -> type[Lowering]:
    from .declarations import CSharpLowering

    return CSharpLowering


def _locator(view: View) -> Locator:
    from .projects import NoModules

    return NoModules()


def _calling() -> Calling:
    from .calling import CALLING

    return CALLING


def _syntax() -> Syntax:
    from .syntax import SYNTAX

    return SYNTAX


def _providers() -> Mapping[str, Provider]:
    from .providers import PROVIDERS

    return PROVIDERS


def _better_overloads() -> Chooser:
    from .overloads import choose

    return choose


LANGUAGE = Language(
    name="csharp",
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
    rules=Rules(
        string_type="String",
        tuple_type="Array",
        protocols={"iterate": ("item",), "index": (INDEXER,), "await": ("awaited",)},
        constructors=(CONSTRUCTOR,),
        call_method="Invoke",
        top_type="Object",
        declared_members=True,
        overloads=True,
        extensible=True,
        prototypes=True,
        marks_members=True,
    ),
    lowering=_lowering,
    locator=_locator,
    calling=_calling,
    syntax=_syntax,
    server=None,
    frameworks=("dotnettest", "aspnet"),
    runners={"dotnet": "runner:DotnetTest"},
    better_overloads=_better_overloads,
    providers=_providers,
    public_exports=".*",
    unread_suffixes=(".razor", ".cshtml"),
)
