"""The file that traces are kept in. It is the user's data: no rebuild touches it, and every later release reads it."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from ....graph.errors import ImpactError
from ....graph.locks import Lock
from ....graph.model import key_of

TRACE_FORMAT = 1


class Observation(NamedTuple):
    source: str  # the qualified name of the calling symbol
    site: str  # the fingerprint of the calling line
    target: str  # an id


class Trace(msgspec.Struct):
    format: int = TRACE_FORMAT
    calls: dict[str, list[Observation]] = {}  # by the caller's path
    symbols: list[str] = []
    tests: dict[str, list[int]] = {}  # for each test's id, the indexes of the symbols that it ran

    def ran_by_test(self) -> dict[str, set[str]]:
        return {test: {self.symbols[index] for index in ran} for test, ran in self.tests.items()}


class _Header(msgspec.Struct):
    format: int


def fingerprint(line: str) -> str:
    """Of a line's code. Blanks, the kind of quotes and a comment do not count."""
    code = line.rpartition("  #")[0] or line
    return f"{key_of(''.join(code.replace(chr(39), chr(34)).split())):x}"


class TraceFile:
    def __init__(self, folder: Path, read_only: Sequence[Path] = ()) -> None:
        """In a sandbox, the traces in a `read_only` folder count until some are added."""
        self._own = folder / "trace.json"
        self._others = [each / "trace.json" for each in read_only]

    @property
    def path(self) -> Path:
        return next(filter(os.path.exists, (self._own, *self._others)), self._own)

    def stamp(self) -> str:
        """Changes whenever the file does. Empty if there is none."""
        try:
            status = self.path.stat()
        except OSError:
            return ""
        return f"{status.st_size} {status.st_mtime_ns} {status.st_ino}"

    def read(self) -> Trace:
        if not self.path.exists():
            return Trace()
        data = self.path.read_bytes()
        try:
            if msgspec.json.decode(data, type=_Header).format > TRACE_FORMAT:
                raise ImpactError(f"{self.path} was written by a newer impact; upgrade to use it")
            return msgspec.json.decode(data, type=Trace)
        except msgspec.DecodeError as error:
            raise ImpactError(f"{self.path} is damaged ({error}); `impact trace --clear` removes it") from None

    def add(self, calls: dict[str, set[Observation]], tests: dict[str, set[str]]) -> None:
        """What was recorded before stays, since this run may have been a part of the suite."""
        self._own.parent.mkdir(parents=True, exist_ok=True)
        with Lock(self._own.with_suffix(".lock")):
            old = self.read()
            old_tests = old.ran_by_test()
            tests = {test: tests.get(test, set()) | old_tests.get(test, set()) for test in sorted({*tests, *old_tests})}
            symbols = {symbol: index for index, symbol in enumerate(sorted(set().union(*tests.values())))}
            merged = Trace(
                calls={
                    path: sorted({*calls.get(path, ()), *old.calls.get(path, ())})
                    for path in sorted({*calls, *old.calls})
                },
                symbols=list(symbols),
                tests={test: sorted(map(symbols.__getitem__, ran)) for test, ran in tests.items()},
            )
            draft = self._own.with_suffix(".part")
            draft.write_bytes(msgspec.json.encode(merged))
            draft.replace(self._own)

    def clear(self) -> None:
        self.path.unlink(missing_ok=True)
