"""Files that are no programs. Each kind is registered here, and the first that takes a file reads it."""

from ..languages import cpp, csharp, go, java, python, rust, typescript
from .artifact import Artifact

_BUILD_FOLDERS = ("", "*/", "build/*/", "out/build/*/")

ARTIFACTS = (
    Artifact(r"(?:.*/)?pyproject\.toml", python.LANGUAGE, "pyproject"),
    Artifact(r"(?:.*/)?(?:setup\.cfg|\.?pytest\.(?:ini|toml)|tox\.ini|[^/]*\.pyi)", python.LANGUAGE),
    Artifact(r"(?:.*/)?(?:package\.json|jest\.config\.json|deno\.jsonc?|pnpm-workspace\.yaml)", typescript.LANGUAGE),
    # A tsconfig may extend a file of any name. These are the names that such files have in practice.
    Artifact(
        r"(?:.*/)?(?:[^/]*[tj]sconfig[^/]*|base)\.json|[^/]*(?:ts|typescript-)config[^/]*/[^/]*\.json",
        typescript.LANGUAGE,
    ),
    Artifact(r"(?:.*/)?go\.(?:mod|work)", go.LANGUAGE),
    Artifact(r"(?:.*/)?(?:pom\.xml|build\.gradle(?:\.kts)?)", java.LANGUAGE),
    Artifact(r"(?:.*/)?Cargo\.toml", rust.LANGUAGE),
    Artifact(
        r"(?:.*/)?compile_commands\.json",
        cpp.LANGUAGE,
        ignored_files=tuple(f"{folder}compile_commands.json" for folder in _BUILD_FOLDERS),
    ),
    Artifact(r".*\.csproj|(?:.*/)?Directory\.Build\.(?:props|targets)", csharp.LANGUAGE, "msbuild"),
)
