"""jdtls. It gets Eclipse projects of our making, and runs neither Maven nor Gradle nor an annotation processor."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..base.server import Launch, Server, Stage, Unusable, on_path

_OFF = {"enabled": False}
_SETTINGS = {
    "java": {
        "import": {"gradle": {**_OFF, "wrapper": _OFF, "annotationProcessing": _OFF}, "maven": _OFF, "exclusions": []},
        "autobuild": _OFF,
        "configuration": {"updateBuildConfiguration": "disabled"},
        "references": {"includeDecompiledSources": False},
        "telemetry": _OFF,
    }
}
# It lives for seconds, so the optimizing compiler would only compete with it.
_SHORT_LIVED = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData")


def _is_ready(method: str, parameters: Mapping[str, Any]) -> bool:
    if method == "language/status" and parameters.get("type") == "Error":
        raise Unusable(f"it could not load the sources: {parameters.get('message')}")
    return method == "language/status" and parameters.get("type") == "ServiceReady"


def _environment(program: str) -> dict[str, str]:
    """Conda's script works only in an activated environment, which also has the Java that it needs."""
    prefix = Path(program).resolve().parent.parent
    if not (prefix / "conda-meta").is_dir():
        return {}
    home = next((each for each in (prefix / "lib/jvm", prefix / "Library/lib/jvm") if each.is_dir()), None)
    return {"CONDA_PREFIX": str(prefix), **({"JAVA_HOME": str(home)} if home else {})}


def _launch(program: str, stage: Stage) -> list[Launch]:
    from .server_projects import write_projects

    write_projects(stage, workspace := stage.scratch / "projects")
    # Its Gradle plug-in would fetch a list of versions even so. With this for the hosts, no name leads outside.
    (hosts := stage.scratch / "hosts").write_text("127.0.0.1 localhost\n", encoding="utf-8")
    places = {"jdk.net.hosts.file": hosts, "java.io.tmpdir": stage.scratch, "user.home": stage.scratch}
    for_java = (*_SHORT_LIVED, *(f"-D{name}={place}" for name, place in places.items()))
    folders = ["-data", str(stage.scratch / "data"), "-configuration", str(stage.scratch / "configuration")]
    return [
        Launch(
            [program, *(f"--jvm-arg={each}" for each in for_java), *folders],
            _environment(program),
            # Without the capability, it gives nothing for a definition in the JDK.
            {"settings": _SETTINGS, "extendedClientCapabilities": {"classFileContentsSupport": True}},
            _SETTINGS,
            is_ready=_is_ready,
            workspace=workspace,
        )
    ]


JDTLS = Server(
    "jdtls",
    "brew install jdtls, or conda install -c conda-forge jdtls",
    lambda root: on_path("jdtls", root),
    _launch,
    sees_copy=True,
    patience=90,
    caveat="sees no library but the JDK, and no generated code",
    from_conda=("jdtls",),
    not_installed=r"\d+ The import \S+ cannot be resolved",
)
