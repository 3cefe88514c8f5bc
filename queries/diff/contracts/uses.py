"""Reads the code as it is now against the contracts as they were, and as they are. What it loses is broken."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from ....graph.confidence import confidence_of
from ....graph.evidence import Rule
from ....graph.model import OF_CONTRACTS, Kind, Use, key_of, symbol_id
from ....indexer.channels.routes import ROUTES
from ....indexer.contracts import environment, topics
from ....indexer.contracts.generated import source_of
from ....indexer.contracts.linking import crossings, requests
from ....indexer.contracts.schemas import SCHEMAS
from ....indexer.contracts.sql.queries import QUERY
from ....indexer.contracts.sql.schema import STEPS
from ....indexer.facts import Mention, Reference
from ....indexer.pipeline.versions.version import Version
from ....indexer.resolver import Crossing, Declaration, Evaluator, File
from ....indexer.text import as_quoted, column_of, line_of
from ...answers import Break
from ...comparison.compared import Compared
from ...comparison.contracts import alters_tables
from ...comparison.failures import Failures
from ...migrations import is_migration
from ..doubts.doubt import LIKELY, Doubt, in_code
from ..doubts.edges import Edges
from ..findings import symbol_around

Site = tuple[int, int, str]
Verdict = tuple[bool, str]
"""Whether a use is known to be broken, and why it may be."""


class ContractUses:
    def __init__(self, compared: Compared, edges: Edges, failures: Failures) -> None:
        self._compared, self._edges, self._failures = compared, edges, failures
        self._before, self._after = compared.before, compared.after
        self._successors = {each.before.id: each.after for each in compared.edits if each.before and each.after}
        self._has_new_tables = alters_tables(self._before, self._after, compared.changed)
        self._current: dict[str, list[Crossing]] = {}

    @cached_property
    def old_world(self) -> Evaluator:
        return self._before.evaluator_with(self._after)

    def in_old_world(self, path: str) -> File:
        """A file as it is now."""
        is_same = self._before.digests.get(path, self._after.digests[path]) == self._after.digests[path]
        return (self.old_world if is_same else self._after).view.file(path)

    def now(self, path: str) -> list[Crossing]:
        if path not in self._current:
            self._current[path] = self._crossings(self._after.linker.evaluator, self._after.view.file(path))
        return self._current[path]

    def _crossings(self, evaluator: Evaluator, file: File) -> list[Crossing]:
        references = [each for each in file.facts.references if self._has_new_tables or not _is_a_query(file, each)]
        return [*crossings(evaluator, file, references), *requests(evaluator, file, references)]

    def find(self) -> tuple[list[Break], list[Doubt]]:
        breaks, doubts = [], []
        for path in self._suspects():
            with self._failures.contained(path):
                for was, (is_certain, reason) in self._in_file(path):
                    if is_certain:
                        breaks += self._breaks(path, was, reason)
                    else:
                        doubts.append(in_code(self._after, (path, was.line, was.byte), reason, was.target.id, LIKELY))
        return list({(each.path, each.line): each for each in reversed(breaks)}.values())[::-1], doubts

    def _suspects(self) -> list[str]:
        """The files that have to do with contracts, and that read something which differs."""
        before, after, changed = self._before, self._after, self._compared.changed
        offered = {each.key for each in before.postings(changed) ^ after.postings(changed)}
        paths = before.unlike_index() | after.unlike_index() | after.readers(offered)
        gates = [ROUTES.key(""), STEPS.key(""), f"{topics.TITLE}: "]
        gates += [SCHEMAS.key("")] if any(each.view.postings(SCHEMAS.key("")) for each in (before, after)) else []
        variables = (
            each.row.name.removeprefix(environment.PREFIX)
            for each in self._compared.edits
            if each.row.kind == Kind.ENVIRONMENT
        )
        users = after.readers([*map(key_of, (*gates, *map(environment.VARIABLES.key, variables)))]) | after.replaced
        found = sorted(path for path in paths & users & after.digests.keys() if not is_migration(path))
        for version in (before, after):
            version.prepare(found)
        return found

    def _in_file(self, path: str) -> Iterator[tuple[Crossing, Verdict]]:
        if not (old := _by_site(self._crossings(self.old_world, self.in_old_world(path)))):
            return
        new = _by_site(self.now(path))
        lost = [were[0] for site, were in old.items() if site not in new and were[0].target.kind == Kind.SCHEMA_FIELD]
        broken = {each.source for each in lost if self._after.view.symbol(each.target.id) is None}
        for site, were in old.items():
            if were[0] in lost and were[0].source in broken and self._after.view.symbol(were[0].target.id):
                continue  # it hangs on a field that is gone, and that is told
            if were[0] in lost and were[0].shape and self._has_lost_its_owner(were[0].target):
                continue
            was = max(were, key=lambda each: (each.is_sure, not self._is_kept(each, new.get(site, []))))
            if verdict := self._judge(was, were, new.get(site, [])):
                # A test that was changed with it may expect the failure.
                is_expected = (
                    path in self._compared.changed and self._after.view.file(path).is_test and was.kind == Use.REQUEST
                )
                yield was, (verdict[0] and was.is_sure and not is_expected, verdict[1])

    def _has_lost_its_owner(self, field: Declaration) -> bool:
        """Then the break is where the value gets its type. The field's name may well fit the new one."""
        return self._after.view.symbol(symbol_id(field.file.path, field.qualified_name.rpartition(".")[0])) is None

    def _is_kept(self, was: Crossing, now: list[Crossing]) -> bool:
        return any(each.target.id == was.target.id for each in now)

    def _judge(self, was: Crossing, were: list[Crossing], now: list[Crossing]) -> Verdict | None:
        name, path = self._name(self._before, was.target), was.target.file.path
        if (row := self._after.file(path)) and row.problem and not self._is_kept(was, now):
            return False, f"`{name}` may have changed, and {path} could not be read"
        if not now:
            return self._lost(was, name)
        if faults := sorted({each.fault for each in now} - {"", *(each.fault for each in were)}):
            return True, faults[0]
        if max(each.precision for each in now) < was.precision:
            return False, f"{self._lost(was, name)[1]}, and this now reaches `{self._name(self._after, now[0].target)}`"
        if (
            len({each.target.id for each in now}) < len({each.target.id for each in were})
            and was.target.kind in OF_CONTRACTS
        ):
            return False, f"`{name}` is gone from {path}, though {now[0].target.file.path} still has it"
        if was.is_sure and not any(each.is_sure for each in now):
            return False, f"what changes `{name}` could not be read"
        shape = min({each.shape for each in now} - {"", *(each.shape for each in were)}, default="")
        if shape and was.kind != Use.IMPORT:
            return False, f"`{name}` is now `{shape}`" + (f", and was `{was.shape}`" if was.shape else "")
        return None

    def _lost(self, was: Crossing, name: str) -> Verdict:
        target, after = was.target, self._after
        same = after.view.symbol(target.id)
        if was.evidence == Rule.SIGNAL or target.kind == Kind.TOPIC:
            is_renamed = self._is_renamed(target) if target.kind == Kind.TOPIC else same is not None
            return is_renamed, f"nothing {was.need} any more"
        if was.need.startswith("handler"):
            return True, f"`{name}` no longer serves this"
        if target.kind == Kind.ENVIRONMENT:
            return True, f"`{name.removeprefix(environment.PREFIX)}` is no longer set, as it was in {target.file.path}"
        if target.kind in (Kind.TABLE, Kind.COLUMN):
            return target.file.path in after.digests, f"the {target.kind} `{was.need}` is gone"
        if was.need.startswith(("route", "operation")):
            return self._lost_route(target, name, same)
        if same is not None:
            return False, f"this no longer leads to `{name}`"
        return target.file.path in after.digests, f"`{name}` was removed"

    def _is_renamed(self, topic: Declaration) -> bool:
        """A subscriber that is only deleted may live on elsewhere."""
        edits = (each for each in self._compared.edits if each.change == "added")
        return any(each.row.kind == Kind.TOPIC and each.row.path == topic.file.path for each in edits)

    def _lost_route(self, route: Declaration, name: str, same: Declaration | None) -> Verdict:
        successor = self._successors.get(route.id)
        now = same or (successor and self._after.view.symbol(successor.id))
        if not now:
            return route.kind != Kind.OPERATION or route.file.path in self._after.digests, f"`{name}` is gone"
        if (new := self._entry_point(self._after, now)) == name:
            return False, f"this no longer asks for `{name}`"
        if not new:  # it may be served in a way that is not read
            return not now.definition.decorators and bool(route.definition.decorators), f"`{name}` is gone"
        return True, f"`{name}` is now `{new}`"

    def _name(self, version: Version, symbol: Declaration) -> str:
        return (
            self._entry_point(version, symbol)
            if self._is_a_route(version, symbol)
            else symbol.qualified_name.partition("#")[0]
        )

    def _is_a_route(self, version: Version, symbol: Declaration) -> bool:
        return "/" in self._entry_point(version, symbol)

    def _entry_point(self, version: Version, symbol: Declaration) -> str:
        """With the prefixes that it is mounted under."""
        file, name = version.view.file(symbol.file.path), symbol.qualified_name
        own = version.linker.entry_points(file).get(name) or (
            name in file.facts.places and file.facts.places[name].entry_point
        )
        if own or symbol.kind in OF_CONTRACTS:
            return own or ""
        return next((row.entry_point for row in version.symbols([file.path]) if row.qualified_name == name), "")

    def _breaks(self, path: str, was: Crossing, reason: str) -> Iterator[Break]:
        """Generated code stands for its source, so those who call it are broken too."""
        view = self._after.view
        places = [(path, was.line, was.byte, symbol_id(path, was.source))]
        if source_of(view, view.file(path)) is not None and was.source and (function := view.symbol(places[0][3])):
            for edge in self._edges.to(function):
                if edge.kind in (Use.CALL, Use.REFERENCE) and source_of(view, view.file(edge.path)) is None:
                    places.append((*edge[:3], symbol_id(edge.path, symbol_around(view.file(edge.path), edge.line))))
        for home, line, byte, source in places:
            text = line_of(self._after.lines(home), line)
            yield Break(
                path=home,
                line=line,
                symbol=was.target.id,
                source=source,
                rule="contract",
                reason=reason,
                confidence=confidence_of(was.evidence),
                text=as_quoted(text),
                column=column_of(text, byte),
            )


def _is_a_query(file: File, reference: Reference) -> bool:
    return reference.mention == Mention.CONTRACT and getattr(file.nodes[reference.expr], "provider", "") == QUERY


def _by_site(found: list[Crossing]) -> dict[Site, list[Crossing]]:
    sites = defaultdict(list)
    for each in found:
        sites[each.line, each.byte, each.need].append(each)
    return sites
