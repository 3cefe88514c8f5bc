"""MSBuild's files: the projects that one refers to, and the usings that it gives to all its files."""

from pathlib import PureWindowsPath

from ..facts import FileFacts
from ..facts.builder import FactsBuilder
from ..facts.expressions import Shared
from ..folders import suffix_of
from ..languages.csharp.projects import offer_global
from ..languages.csharp.vocabulary import PROJECTS
from ..markup import parse_xml


def read(name: str, text: str) -> FileFacts:
    builder, project = FactsBuilder(), parse_xml(text)
    if suffix_of(name) == ".csproj":
        paths = (path for each in project.iter("ProjectReference") for path in each.get("Include", "").split(";"))
        builder.offer(PROJECTS, "/".join(PureWindowsPath(path.strip()).name for path in paths))
    for using in project.iter("Using"):
        for included in filter(None, using.get("Include", "").split(";")):
            namespace, _, last = included.strip().rpartition(".")
            offer_global(builder, using.get("Alias", ""), builder.attribute(builder.expr(Shared(namespace)), last))
    return builder.finish()
