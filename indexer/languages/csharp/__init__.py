"""C#."""

from ..base.harness import Harness
from ..base.language import Language

CONSTRUCTOR = "<init>"
INDEXER = "this[]"
_TEST_FOLDERS = ("[Tt]est", "[Tt]ests", "*Tests", "*.Test", "*.Tests.*", "*.Specs")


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
    runners={"dotnet": "runner:DotnetTest"},
    marks_members=True,
    public_exports=".*",
    unread_suffixes=(".razor", ".cshtml"),
)
