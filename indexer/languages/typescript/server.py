"""The language server of TypeScript 7."""

from ..base.server import Launch, Server, Stage, on_path

_LANGUAGE_IDS = {
    **dict.fromkeys((".js", ".mjs", ".cjs"), "javascript"),
    ".tsx": "typescriptreact",
    ".jsx": "javascriptreact",
}


def _launch(program: str, stage: Stage) -> list[Launch]:
    # Type acquisition would run npm, and use the network.
    offline = {"disableAutomaticTypeAcquisition": True, "tsserver": {"automaticTypeAcquisition": {"enabled": False}}}
    return [
        Launch(
            [program, "--lsp", "--stdio"],
            options={"userPreferences": offline},
            configuration=dict.fromkeys(("js/ts", "typescript", "javascript"), offline),
        )
    ]


TSC = Server(
    "tsc",
    "npm install --global typescript@7",
    lambda root: on_path("tsc", root),
    _launch,
    _LANGUAGE_IDS,
    from_npm=("typescript@7",),
    # No such module, or no types for it; no types for Node or a test runner; none for JSX.
    not_installed="(?:2306|2307|2503|2792|2882|7016|258[0-2]|259[1-3]|286[78]|287[45]|7026) ",
)
