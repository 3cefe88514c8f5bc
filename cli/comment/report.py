"""A report that one job makes and another posts. The author of a pull request may have written every byte of it."""

import json
from pathlib import Path

import msgspec
from msgspec.structs import replace

from ... import Diff, ImpactError, Unverified
from ..options import SCHEMA
from ..reports.text import one_line

LARGEST = 10_000_000  # bytes
_OUTDATED = "the report is from an older version of impact, which does not list what it could not check"


class _Envelope(msgspec.Struct):
    schema: int
    error: str | None = None


def write_report(path: Path, diff: Diff) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({"schema": SCHEMA, **msgspec.to_builtins(diff)}) + "\n", encoding="utf-8")
    except OSError as error:
        raise ImpactError(f"{path} cannot be written: {error.strerror}") from None


def read_report(path: Path) -> Diff:
    if path.is_symlink() or not path.is_file():
        raise ImpactError(f"{path} is not a regular file")
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST + 1)
        if len(content) > LARGEST:
            raise ImpactError(f"{path} is larger than {LARGEST // 1_000_000} MB")
        fields = json.loads(content)  # msgspec's parser refuses the lone surrogates of a path that is not UTF-8
        envelope = msgspec.convert(fields, _Envelope)
        if envelope.schema != SCHEMA:
            raise ImpactError(f"{path} has another schema than {SCHEMA}: use one version of impact in both jobs")
        if envelope.error is not None:
            raise ImpactError(f"the job that made {path} failed: {one_line(envelope.error)}")
        diff = msgspec.convert(fields, Diff)  # its verdict follows from its lists, whatever the file says
        return diff if "unverified" in fields else _outdated(diff)
    except OSError as error:
        raise ImpactError(f"{path} cannot be read: {error.strerror}") from None
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise ImpactError(f"{path} is not a report of `impact diff --json`: {one_line(str(error))}") from None


def _outdated(diff: Diff) -> Diff:
    """A fork may still run a version without verdicts, whose silence is no evidence."""
    places = [
        Unverified(path=each.path, line=each.line, reason=each.reason, symbol=each.symbol, text=each.text)
        for each in diff.uncertain
    ]
    paths = dict.fromkeys(each.path for each in (*diff.changes, *diff.not_analysed))
    return replace(diff, unverified=places + [Unverified(path=path, line=None, reason=_OUTDATED) for path in paths])
