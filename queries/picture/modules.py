"""The picture of a repository or a folder: its modules, with large folders opened, and how they use each other."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping

import networkx

from ...graph.model import Kind, Role
from ...indexer.folders import folder_of
from ..answers import Arrow, Node, Picture, Site
from ..snapshot import Snapshot
from ..wording import counted

_ENOUGH, _MOST = 12, 24  # nodes
_MOST_NODES = 150
_ARROWS, _SHARE = 3, 0.15  # that are drawn from one module, and the share of its uses that each must have
_FEW_ARROWS = 20
_FILES_LISTED = 60


def of_modules(snapshot: Snapshot, folder: str) -> Picture:
    """`folder` is empty or ends in a slash. Tests use everything, so they are left out unless they are all it has."""
    graph = snapshot.graph
    files = sorted((row.path, row.roles) for row in graph.symbols.files_with(folder).rows())
    files = [(path, roles) for path, roles in files if path.startswith(folder)]
    code = [path for path, roles in files if not roles & Role.TEST_CODE]
    groups = _grouped(code or [path for path, _ in files], folder)
    edges = graph.edges.by(graph.symbols.outside_tests()) if code else graph.edges.everywhere()
    left_out = sorted(groups, key=lambda each: (-len(groups[each]), each))[_MOST_NODES:]
    home = {path: name for name, paths in groups.items() if name not in left_out for path in paths}
    uses, examples = Counter[tuple[str, str]](), dict[tuple[str, str], tuple[float, int, str, int]]()
    for user, used, count, confidence, line in edges.claimed().between_files():
        if user in home and used in home and (pair := (home[user], home[used]))[0] != pair[1]:
            uses[pair] += count
            examples[pair] = max(examples.get(pair, (0, 0, "", 0)), (confidence, count, user, line))
    backbone = _backbone(set(home.values()), uses)
    generations = networkx.topological_generations(backbone.reverse())
    layers = {name: layer for layer, names in enumerate(generations) for name in sorted(names)}
    arrows = [
        Arrow(
            source=user,
            target=used,
            kind="use",
            confidence=confidence,
            site=Site(path=path, line=line),
            text=snapshot.line(path, line),
            uses=uses[user, used],
            is_folded=not backbone.has_edge(user, used),
        )
        for (user, used), (confidence, _, path, line) in sorted(examples.items(), key=lambda each: -uses[each[0]])
    ]
    notes = []
    if any(each.is_folded for each in arrows):
        notes.append("only the heaviest arrows are drawn; choose a module to see all of its own")
    if any(name.endswith("/") for name in layers):
        notes.append("`impact view FOLDER` looks inside a folder")
    if left_out:
        notes.append(f"{counted(len(left_out), 'smaller module')} left out")
    nodes = [_node(name, layer, groups[name], _common_folder(layers)) for name, layer in layers.items()]
    title = f"The modules of {folder or snapshot.root.name}"
    return Picture(subject="modules", title=title, nodes=nodes, arrows=arrows, complete=not left_out, notes=notes)


def _parts(paths: Collection[str], folder: str) -> dict[str, list[str]]:
    parts = defaultdict(list)
    for path in paths:
        name, slash, _ = path.removeprefix(folder).partition("/")
        parts[folder + name + slash].append(path)
    return parts


def _grouped(paths: Collection[str], folder: str) -> dict[str, list[str]]:
    """The largest folder is opened while that still fits. One that holds most of the files is opened anyway."""
    groups = _parts(paths, folder)
    while folders := [name for name in groups if name.endswith("/")]:
        largest = max(folders, key=lambda name: len(groups[name]))
        parts = _parts(groups[largest], largest)
        is_most = len(groups[largest]) > 0.6 * len(paths) and len(groups) < _ENOUGH
        if not is_most and (len(groups) >= _ENOUGH or len(groups) + len(parts) > _MOST):
            break
        del groups[largest]
        groups.update(parts)
    return groups


def _backbone(names: Collection[str], uses: Mapping[tuple[str, str], int]) -> networkx.DiGraph:
    """Each module's heaviest arrows that close no cycle. All of them would be a thicket."""
    graph, totals = networkx.DiGraph(), Counter[str]()
    graph.add_nodes_from(sorted(names))
    for (user, _), count in uses.items():
        totals[user] += count
    for user, used in sorted(uses, key=lambda pair: (-uses[pair], pair)):
        is_heavy = len(graph[user]) < _ARROWS and uses[user, used] >= _SHARE * totals[user]
        if (is_heavy or not graph[user] or len(uses) <= _FEW_ARROWS) and not networkx.has_path(graph, used, user):
            graph.add_edge(user, used)
    return graph


def _common_folder(names: Collection[str]) -> str:
    return f"{posixpath.commonpath([folder_of(name.rstrip('/')) for name in names])}/".lstrip("/")


def _node(name: str, layer: int, paths: list[str], common: str) -> Node:
    is_folder = name.endswith("/")
    return Node(
        id=name,
        name=name.removeprefix(common),
        kind="folder" if is_folder else Kind.MODULE,
        path=name,
        line=1,
        layer=layer,
        role=None,
        detail=counted(len(paths), "file") if is_folder else "",
        breaks=[],
        is_folded=False,
        first_line=1,
        source=[each.removeprefix(name) for each in paths[:_FILES_LISTED] if is_folder],
    )
