"""TypeScript and JavaScript, which import each other and so are one language here."""

from ..base.harness import Harness
from ..base.language import Exports, Language
from .server import TSC

_INDEX = r"(?:.*/)?(?:index|mod)\.[cm]?[jt]sx?"


LANGUAGE = Language(
    name="typescript",
    ecosystem="javascript",
    suffixes=(".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".vue", ".svelte"),
    grammars=("tree-sitter-typescript", "tree-sitter-javascript"),
    harness=Harness(
        "JavaScript and TypeScript",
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
        package_files=r"package\.json|deno\.jsonc?",
        set_up_files=r"package-lock\.json|npm-shrinkwrap\.json|pnpm-(?:lock|workspace)\.yaml|(?:yarn|bun|deno)\.lockb?"
        r"|\.(?:npmrc|nvmrc|node-version|swcrc)|\.(?:babelrc|mocharc|yarnrc)[^/]*|setupTests\.\w+"
        r"|(?:jest|vitest|vite|babel|playwright|cypress|karma)\.(?:[^/]*\.)?(?:config|conf|workspace|setup)\.[^/]+",
        tools=r"@(?:jest|vitest|vitejs|babel|swc|playwright|types)/.*|.*(?:jest|babel|vite|mocha|karma|-dom|jsdom).*"
        r"|typescript|tsx|ts-node|tslib|esbuild|playwright.*|cypress",
        callbacks=r"render|toString|toJSON|valueOf",
        runners={"vitest": "runners:Vitest", "jest": "runners:Jest", "playwright": "runners:Playwright"},
        test_settings=r"(?:jest|vitest|vite|playwright)\.config\.\w+|package\.json",
    ),
    server=TSC,
    embedded_suffixes=(".vue", ".svelte"),
    stub_suffixes=(".d.ts", ".d.mts", ".d.cts"),
    unread_suffixes=(".astro",),
    asset_suffixes=("", ".json", ".node"),
    exports=Exports(_INDEX, reexporting_files=_INDEX, folder_modules=_INDEX),
)
