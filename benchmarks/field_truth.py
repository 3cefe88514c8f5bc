"""Ground truth for reads and writes of fields, and how a graph is judged against it.

An oracle writes a place as `[path, line]`, and these lists:

    fields            [path, line, name, the places that declare what the name touched, whether that is all of them]
    field_overrides   [place, place]: a member, and one of a base that it takes the place of
    field_protocols   the places of members that a class may have without naming their interface
"""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from truth import Place, ancestors, read_truth

from impact import Edge


class FieldUse(NamedTuple):
    path: str
    line: int
    name: str
    field: Place


class FieldTruth:
    def __init__(self, file: Path, corpora: Path) -> None:
        """`NAME.json` or `NAME.json.gz` describes the checkout `corpora/NAME`."""
        raw = read_truth(file)
        self.name = file.name.partition(".")[0]
        self.folder = corpora / self.name
        self._touched: dict[tuple[str, int, str], set[Place]] = defaultdict(set)
        self._unknown: set[tuple[str, int, str]] = set()
        for path, line, name, places, is_known in raw["fields"]:
            self._touched[path, line, name].update(map(tuple, places))
            if not is_known:
                self._unknown.add((path, line, name))
        self._parents: dict[Place, set[Place]] = defaultdict(set)
        for member, base in raw.get("field_overrides", ()):
            self._parents[tuple(member)].add(tuple(base))
        self._protocols = set(map(tuple, raw.get("field_protocols", ())))

    def verdict(self, use: FieldUse) -> bool | None:
        """None where the oracle cannot tell: no test ran the line, or it touched another override of the field."""
        site = use.path, use.line, use.name
        if site not in self._touched:
            return None
        touched = {each for place in self._touched[site] for each in ancestors(self._parents, place)}
        if use.field in touched:
            return True
        if site in self._unknown or use.field in self._protocols or touched & ancestors(self._parents, use.field):
            return None
        return False


def field_uses(edges: Iterable[Edge]) -> dict[FieldUse, Edge]:
    """The strongest edge for each line and field. A property counts as a field, since it is used like one."""
    found = {}
    for edge in sorted(edges, key=lambda edge: edge.confidence):
        target = edge.target
        if target.kind in ("field", "property") and edge.kind not in ("override", "import"):
            found[FieldUse(edge.site.path, edge.site.line, target.name, (target.path, target.line))] = edge
    return found
