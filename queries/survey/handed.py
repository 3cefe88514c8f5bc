"""What the repository hands to code outside it, which may then use any public member: `register_converter(Year)`."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from ...graph.model import Key, Use, key_of
from ...indexer.facts import Mention
from ...indexer.facts.expressions import Builtin, Call, Free
from ...indexer.pipeline.versions.version import Version
from ...indexer.resolver import UNKNOWN_VALUE, Class, External, File, Instance, Module, Value, written_name
from ...indexer.sources.kinds import is_source
from ..snapshot import Snapshot

_CALLS = (Mention.CALL, Mention.DECORATE)


class Handover(NamedTuple):
    key: Key  # of a type or a module
    path: str
    line: int


class Handed:
    def __init__(self, snapshot: Snapshot, version: Version) -> None:
        self._graph, self._view = snapshot.graph, version.view
        self._evaluator = version.linker.evaluator
        self._by_file: dict[str, list[Handover]] = {}

    def places(self, keys: Collection[Key], home: str) -> Iterator[Handover]:
        """Where one of these types or modules, or an instance, is handed out.

        It is looked for at `home`, in its users, and in theirs: a variable or a factory may stand between.
        """
        paths = {home, *self._graph.edges.to_or_to_users_of(keys).files()}
        for path in filter(is_source, sorted(paths)):
            if path not in self._by_file:
                self._by_file[path] = list(self._handed_in(self._view.file(path)))
            yield from (each for each in self._by_file[path] if each.key in keys)

    def _handed_in(self, file: File) -> Iterator[Handover]:
        """A test hands things to its mocks and assertions, which keeps nothing alive."""
        if file.is_test:
            return
        ours = self._graph.edges.in_files([file.path]).of_kind(Use.CALL).claimed().places()
        for each in file.facts.references:
            call = file.nodes.get(each.call)
            if each.mention in _CALLS and type(call) is Call and (file.path, each.line, each.byte) not in ours:
                given = (*call.arguments, *(value for _, value in call.keywords))
                values = (value for expr in given for value in self._evaluator.evaluate(file, expr))
                found = list(_handovers(values, file.path, each.line))
                if found and self._leads_outside(file, call, written_name(file, each)):
                    yield from found
        # What a subclass of a framework's class holds or returns is for the framework: `pagination_class = Pages`.
        for name, place in file.facts.places.items():
            member = self._view.declaration(file, name)
            owner = member and self._evaluator.hierarchy.owner_of(member)
            if member and owner and self._evaluator.hierarchy.mro(owner).has_external_base:
                classes = (each for each in self._evaluator.value_of(member) if type(each) is not Instance)
                yield from _handovers(classes, file.path, place.line)

    def _leads_outside(self, file: File, call: Call, name: str) -> bool:
        """Built-in functions call only the members that the language names."""
        if type(file.nodes.get(call.callee)) in (Free, Builtin) and not (
            file.rules.scopes.may_be_global(file) or file.facts.stars
        ):
            return False
        callees = self._evaluator.callees(file, call.callee)
        if all(each is UNKNOWN_VALUE for each in callees):
            return not self._graph.symbols.named([name]).exists()
        return any(
            type(each) is External
            or (type(each) is Class and self._evaluator.hierarchy.mro(each.declaration).has_external_base)
            for each in callees
        )


def _handovers(values: Iterable[Value], path: str, line: int) -> Iterator[Handover]:
    """With the items of a list or a mapping."""
    for value in values:
        if type(value) is Module:
            yield Handover(key_of(value.place), path, line)
        elif type(value) is Class:
            yield Handover(value.declaration.key, path, line)
        elif type(value) is Instance:
            yield Handover(value.declaration.key, path, line)
            yield from _handovers((each for part in (*value.arguments, *value.items) for each in part), path, line)
