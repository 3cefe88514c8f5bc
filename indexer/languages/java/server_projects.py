"""The Eclipse projects that jdtls gets, made from the packages that the files declare."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

from ...folders import folder_of
from ..base.server import Stage

_PACKAGE = re.compile(r"""/\*.*?\*/|//[^\n]*|"[^"\n]*"|\bpackage\s+([\w.$\s]+);|(\{)""", re.DOTALL)
_PROJECT = """<?xml version="1.0" encoding="UTF-8"?>
<projectDescription><name>{name}</name>
<natures><nature>org.eclipse.jdt.core.javanature</nature></natures>
<linkedResources>{links}</linkedResources></projectDescription>
"""
_LINK = "<link><name>{name}</name><type>2</type><locationURI>{uri}</locationURI></link>"
_CLASSPATH = """<?xml version="1.0" encoding="UTF-8"?>
<classpath>{entries}
<classpathentry kind="con" path="org.eclipse.jdt.launching.JRE_CONTAINER"/>
<classpathentry kind="output" path="classes"/></classpath>
"""
_PREFERENCES = {
    "org.eclipse.core.resources": "encoding/<project>=UTF-8",
    "org.eclipse.jdt.core": "org.eclipse.jdt.core.circularClasspath=warning\n"
    "org.eclipse.jdt.core.compiler.maxProblemPerUnit=100000",  # a missing library alone makes the usual 100
}


def write_projects(stage: Stage, workspace: Path) -> None:
    """They link to their sources, and so may not lie among them."""
    files: dict[str, set[str]] = defaultdict(set)  # the paths within each source root
    for path in stage.copied:
        if path.rpartition("/")[2] == "module-info.java":
            (stage.folder / path).unlink()  # it would hide all that it does not require, and a project can have one
        else:
            root = _source_root(path, (stage.folder / path).read_text(encoding="utf-8"))
            files[root].add(path.removeprefix(root))
    projects = {f"project{number}": roots for number, roots in enumerate(_without_clashes(files))}
    for name, roots in projects.items():
        links = {f"source{number}": root for number, root in enumerate(roots)}
        entries = [_source_entry(link, root, files) for link, root in links.items()]
        entries += [f'<classpathentry kind="src" path="/{other}"/>' for other in projects if other != name]
        linked = (_LINK.format(name=link, uri=escape((stage.folder / root).as_uri())) for link, root in links.items())
        _write(
            workspace / name,
            {
                ".project": _PROJECT.format(name=name, links="".join(linked)),
                ".classpath": _CLASSPATH.format(entries="".join(entries)),
                **{
                    f".settings/{key}.prefs": f"eclipse.preferences.version=1\n{each}\n"
                    for key, each in _PREFERENCES.items()
                },
            },
        )


def _source_root(path: str, text: str) -> str:
    declared = next((match[1] or "" for match in _PACKAGE.finditer(text) if match[1] or match[2]), "")
    package, folder = "".join(declared.split()).replace(".", "/") + "/", folder_of(path)
    return folder.removesuffix(package) if f"/{folder}".endswith(f"/{package}") else folder


def _without_clashes(files: Mapping[str, Collection[str]]) -> list[list[str]]:
    """Source roots in as few groups as will do. Two modules that declare the same class must each find their own."""
    modules: dict[str, list[str]] = defaultdict(list)
    for root in sorted(files):
        modules[f"/{root}".rpartition("/src/")[0] if "/src/" in f"/{root}" else root].append(root)
    groups: list[tuple[list[str], set[str]]] = []
    for roots in modules.values():
        classes = {path for root in roots for path in files[root] if not path.endswith("package-info.java")}
        if (group := next((each for each in groups if classes.isdisjoint(each[1])), None)) is None:
            groups.append(group := ([], set()))
        group[0].extend(roots)
        group[1].update(classes)
    return [roots for roots, _ in groups]


def _source_entry(link: str, root: str, others: Iterable[str]) -> str:
    nested = "|".join(each.removeprefix(root) for each in others if each != root and each.startswith(root))
    return f'<classpathentry kind="src" path="{link}" excluding={quoteattr(nested)}/>'


def _write(folder: Path, files: Mapping[str, str]) -> None:
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")
