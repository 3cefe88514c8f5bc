"""Changes to `.proto` files that break a peer which is built from the old ones. The rules are those of buf's `WIRE`,
with what breaks a call or the JSON form: a lost RPC, and another name for a number."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from ...graph.model import symbol_id
from ...indexer.artifacts.protobuf import SCALARS, type_of
from ...indexer.artifacts.protobuf_syntax import Block, Field, Rpc, Word, parse
from ...indexer.contracts.schemas import Format, type_in_scope
from ...indexer.pipeline.versions.version import Version
from ..answers import ApiBreak

_ENCODED_ALIKE = (
    {"int32", "uint32", "int64", "uint64", "bool"},
    {"sint32", "sint64"},
    {"fixed32", "sfixed32"},
    {"fixed64", "sfixed64"},
)
Fault = tuple[str, Word | None, str]
"""Its kind, where it stands if that is not the block's name, and the reason."""


class _Declared(NamedTuple):
    version: Version
    path: str
    name: str
    block: Block

    def full_name(self, written: str) -> str:
        """A type that no file here declares stays as it is written."""
        if SCALARS.fullmatch(written):
            return written
        file = self.version.view.file(self.path)
        found = type_in_scope(self.version.linker.evaluator, file, Format.PROTOBUF, written, self.name)
        return found[0].term.name if found else written.lstrip(".")


def wire_breaks(before: Version, after: Version, paths: Collection[str]) -> Iterator[ApiBreak]:
    (old, old_packages), (new, new_packages) = (_declarations(each, paths) for each in (before, after))
    moved = {path for path in old_packages.keys() & new_packages.keys() if old_packages[path] != new_packages[path]}
    for path in sorted(moved):
        reason = f"the package of {path} is now `{new_packages[path]}`"
        yield ApiBreak(name=old_packages[path], kind="package", reason=reason, symbol=path, path=path, line=1)
    for name, was in old.items():
        if now := new.get(name):
            yield from (_break(now, *each) for each in _Comparison(was, now, old, new).faults())
        elif was.block.rpcs and was.path not in moved:
            yield _break(was, "removed", None, f"the service `{name}` was removed")


def _declarations(version: Version, paths: Collection[str]) -> tuple[dict[str, _Declared], dict[str, str]]:
    """By their full names, and the package of each file."""
    files = {path: parse(version.text(path)) for path in paths if (row := version.file(path)) and not row.problem}
    found, todo = {}, [_Declared(version, path, whole.name.text, whole) for path, whole in files.items()]
    for outer in todo:
        inner = [
            outer._replace(name=f"{outer.name}.{each.name.text}".lstrip("."), block=each) for each in outer.block.blocks
        ]
        found.update({each.name: each for each in inner})
        todo += inner
    return found, {path: whole.name.text for path, whole in files.items()}


def _break(at: _Declared, kind: str, word: Word | None, reason: str) -> ApiBreak:
    line = at.version.text(at.path).count("\n", 0, (word or at.block.name).offset) + 1
    name = f"{at.name}.{word.text}" if word else at.name
    return ApiBreak(name=name, kind=kind, reason=reason, symbol=symbol_id(at.path, name), path=at.path, line=line)


class _Comparison(NamedTuple):
    was: _Declared
    now: _Declared
    old: dict[str, _Declared]
    new: dict[str, _Declared]

    def faults(self) -> Iterator[Fault]:
        name, was, now = self.now.name, self.was.block, self.now.block
        by_number = {each.number: each for each in reversed(now.fields)}
        for field in was.fields:
            what = f"`{name}.{field.name.text}`"
            namesake = next((each for each in now.fields if each.name.text == field.name.text), None)
            if namesake and namesake.number != field.number:
                yield "field-number", namesake.name, f"{what} has the number {namesake.number}, and had {field.number}"
            if successor := namesake if namesake and namesake.number == field.number else by_number.get(field.number):
                yield from ((kind, successor.name, reason) for kind, reason in self._of_field(what, field, successor))
            elif field.label == "required" or not (namesake or any(field.number in each for each in now.reserved)):
                yield (
                    "removed",
                    None,
                    f"{what} was removed, and its number {field.number} is not reserved"
                    if field.label != "required"
                    else f"{what} was required, and was removed",
                )
        for field in now.fields:
            if any(field.number in each for each in was.reserved):
                yield "field-number", field.name, f"`{name}.{field.name.text}` takes the reserved number {field.number}"
            elif field.label == "required" and all(each.number != field.number for each in was.fields):
                yield "requirement", field.name, f"`{name}.{field.name.text}` is new, and is required"
        freed = [str(each.start) for each in was.reserved if not _covers(now.reserved, each)]
        for each in (*freed, *(each for each in was.reserved_names if each not in now.reserved_names)):
            yield "reservation", None, f"`{name}` no longer reserves `{each}`"
        for rpc in was.rpcs:
            yield from self._of_rpc(rpc, next((each for each in now.rpcs if each.name.text == rpc.name.text), None))

    def _of_field(self, what: str, was: Field, now: Field) -> Iterator[tuple[str, str]]:
        if not self._is_encoded_alike(was, now):
            yield "declaration", f"{what} is now `{type_of(now)}`, and was `{type_of(was)}`"
        if was.name.text != now.name.text:
            yield "field-number", f"the number {was.number} of {what} now belongs to `{now.name.text}`"
        if was.oneof != now.oneof:
            yield (
                "declaration",
                f"{what} moved " + (f"into the oneof `{now.oneof}`" if now.oneof else "out of its oneof"),
            )
        for option in ("default", "json_name"):
            if dict(was.options).get(option) != dict(now.options).get(option):
                yield "declaration", f"{what} has another `{option}`"

    def _is_encoded_alike(self, was: Field, now: Field) -> bool:
        if was.type is None or now.type is None:
            return was.type is now.type
        counts = [
            ("repeated" if each.key else each.label.replace("optional", ""), bool(each.key)) for each in (was, now)
        ]
        old, new = self.was.full_name(was.type.text), self.now.full_name(now.type.text)
        return counts[0] == counts[1] and self._reads(was.key, now.key) and self._reads(old, new)

    def _reads(self, old: str, new: str) -> bool:
        """An enum that moved is the same, if it has kept its name and its values."""
        if old == new or (old, new) == ("string", "bytes") or any({old, new} <= each for each in _ENCODED_ALIKE):
            return True
        was, now = self.old.get(old), self.new.get(new)
        if not (was and now and was.block.keyword == now.block.keyword == "enum"):
            return False
        values = [{(each.name.text, each.number) for each in one.block.fields} for one in (was, now)]
        return was.block.name.text == now.block.name.text and values[0] <= values[1]

    def _of_rpc(self, was: Rpc, now: Rpc | None) -> Iterator[Fault]:
        what = f"`{self.now.name}.{was.name.text}`"
        if now is None:
            yield "removed", None, f"{what} was removed"
            return
        for kind, verb, old, new in (
            ("parameter-type", "takes", was.request, now.request),
            ("result-type", "gives", was.response, now.response),
        ):
            if self.was.full_name(old.text) != self.now.full_name(new.text):
                yield kind, now.name, f"{what} now {verb} `{new.text}`, and not `{old.text}`"
        if was.streams != now.streams:
            yield "declaration", now.name, f"{what} streams in another way"
        if dict(was.options).get("idempotency_level") != dict(now.options).get("idempotency_level"):
            yield "declaration", now.name, f"{what} has another `idempotency_level`"


def _covers(ranges: list[range], wanted: range) -> bool:
    reached = wanted.start
    for each in sorted(ranges, key=lambda each: each.start):
        reached = max(reached, each.stop) if each.start <= reached else reached
    return reached >= wanted.stop
