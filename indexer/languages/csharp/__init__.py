"""C#."""

from ..base.harness import Harness
from ..base.language import Exports, Language

CONSTRUCTOR = "<init>"
INDEXER = "this[]"
_TEST_FOLDERS = ("[Tt]est", "[Tt]ests", "*Tests", "*.Test", "*.Tests.*", "*.Specs")


LANGUAGE = Language(
    name="csharp",
    ecosystem="dotnet",
    suffixes=(".cs",),
    grammars=("tree-sitter-c-sharp",),
    harness=Harness(
        "C#",
        test_files=("*Tests.cs", *(f"**/{folder}/**/*.cs" for folder in _TEST_FOLDERS)),
        package_files=r"[^/]*\.(?:csproj|slnx?)",
        set_up_files=r"Directory\.Packages\.props|packages\.lock\.json|global\.json|(?i:nuget\.config)|[^/]*\.runsettings"
        r"|appsettings[^/]*\.json|xunit\.runner\.json",
        companions=(".fs", ".vb"),
        callbacks=r"ToString|Equals|GetHashCode|CompareTo|GetEnumerator|Dispose",
        runners={"dotnet": "runner:DotnetTest"},
    ),
    exports=Exports(".*", marks_members=True),
)
