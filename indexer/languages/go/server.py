"""gopls."""

import re

from ..base.server import Launch, Server, Stage, on_path

# Otherwise `go list` may fetch and run another toolchain, run the C compiler or a driver, or rewrite go.mod.
_INERT = {
    "GOTOOLCHAIN": "local",
    "GOPROXY": "off",
    "CGO_ENABLED": "0",
    "GOPACKAGESDRIVER": "off",
    "GOFLAGS": "-mod=readonly",
}


def _launch(program: str, stage: Stage) -> list[Launch]:
    def launch(environment: dict[str, str], **more: object) -> Launch:
        settings = {"diagnosticsTrigger": "Save", "pullDiagnostics": True, **more}
        return Launch([program, "serve"], environment, settings, {"gopls": settings})

    launches = [launch(_INERT)]
    if lines := re.findall(r"^module\s.*\n", stage.view.manifest("go.mod") + "\n", re.MULTILINE):
        # If the dependencies are not downloaded, or a newer Go is asked for, nothing loads. The module alone does.
        (alone := stage.scratch / "alone.mod").write_text(lines[0] + "go 1.21\n", encoding="utf-8")
        launches.append(launch({**_INERT, "GOWORK": "off"}, buildFlags=[f"-modfile={alone}"]))
    return launches


GOPLS = Server(
    "gopls",
    "go install golang.org/x/tools/gopls@latest",
    lambda root: on_path("gopls", root),
    _launch,
    from_conda=("gopls", "go-nocgo"),
    not_installed="BrokenImport |.*(?:could not import|no required module|missing go.sum|module lookup disabled)",
    # A file that imports a missing dependency, which a test imports too, is taken for that dependency's source.
    misplaced="missing metadata for import",
    absent="//go:build ignore\n\npackage absent\n",  # an empty file has a syntax error, which hides all others
)
