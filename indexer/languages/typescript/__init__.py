"""TypeScript and JavaScript, which import each other and so are one language here."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..base.harness import Harness
from ..base.language import Language
from .server import TSC

if TYPE_CHECKING:
    from ...conventions import Conventions

_INDEX = r"(?:.*/)?(?:index|mod)\.[cm]?[jt]sx?"


def _conventions(path: str, text: str) -> Conventions:
    from .runner_settings import conventions

    return conventions(path, text)


LANGUAGE = Language(
    name="typescript",
    ecosystem="javascript",
    suffixes=(".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".vue", ".svelte"),
    grammars=("tree-sitter-typescript", "tree-sitter-javascript"),
    # A tsconfig may extend a file of any name. These are the names that such files have in practice.
    manifests=(
        r"(?:.*/)?(?:package|[^/]*[tj]sconfig[^/]*|base)\.json|[^/]*(?:ts|typescript-)config[^/]*/[^/]*\.json"
        r"|(?:.*/)?(?:jest\.config\.json|deno\.jsonc?|pnpm-workspace\.yaml)"
    ),
    test_files=(
        "*.test.[jt]s",
        "*.test.[jt]sx",
        "*.test.[cm][jt]s",
        "*.spec.[jt]s",
        "*.spec.[jt]sx",
        "*.spec.[cm][jt]s",
        "__tests__/",
        "__mocks__/",
        "test/",
        "tests/",
    ),
    harness=Harness(
        "JavaScript and TypeScript",
        package_files=r"package\.json|deno\.jsonc?",
        set_up_files=r"package-lock\.json|npm-shrinkwrap\.json|pnpm-(?:lock|workspace)\.yaml|(?:yarn|bun|deno)\.lockb?"
        r"|\.(?:npmrc|nvmrc|node-version|swcrc)|\.(?:babelrc|mocharc|yarnrc)[^/]*|setupTests\.\w+"
        r"|(?:jest|vitest|vite|babel|playwright|cypress|karma)\.(?:[^/]*\.)?(?:config|conf|workspace|setup)\.[^/]+",
        callbacks=r"render|toString|toJSON|valueOf",
    ),
    server=TSC,
    embedded_suffixes=(".vue", ".svelte"),
    stub_suffixes=(".d.ts", ".d.mts", ".d.cts"),
    unread_suffixes=(".astro",),
    asset_suffixes=("", ".json", ".node"),
    runners={"vitest": "runners:Vitest", "jest": "runners:Jest", "playwright": "runners:Playwright"},
    test_settings=r"(?:jest|vitest|vite|playwright)\.config\.\w+|package\.json",
    conventions=_conventions,
    public_exports=_INDEX,
    public_imports=_INDEX,
)
