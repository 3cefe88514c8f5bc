"""Go counts a call's arguments and its results, and matches methods by their exact types."""

from __future__ import annotations

import re

from ..base.calling import Calling, Fault, Invocation, Signature, check_count


def _result_count(signature: Signature) -> int:
    results = signature.shape.rpartition("->")[2]
    while (flatter := re.sub(r"\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}", "_", results)) != results:
        results = flatter
    return results.count(",") + bool(results)


def _check_call(now: Signature, before: Signature, invocation: Invocation) -> Fault | None:
    if fault := check_count(now, before, invocation.call):
        # `f(g())` passes as many values as `g` gives.
        return fault._replace(is_certain=not invocation.passes_call or len(before.positional) == 1)
    if invocation.results and (count := _result_count(now)) != invocation.results:
        return Fault("results", f"`{now.name}()` now gives {count} value{'s' * (count != 1)}, not {invocation.results}")
    return None


def _check_override(override: Signature, base: Signature) -> Fault | None:
    return None if override.shape == base.shape else Fault("override", "its types differ")


_STANDARD = re.compile(
    r"bufio|bytes|context|errors|filepath|fmt|http|io|json|log|maps|math|os|regexp|slices|slog|sort|strconv|strings"
    r"|sync|testing|time"
)

CALLING = Calling(
    _check_call,
    _check_override,
    lambda name: name in ("_", "min", "max", "clear", "any"),
    re.compile("(?!)"),
    rejects_unused_imports=True,
    needs_import=lambda name: bool(_STANDARD.fullmatch(name)),
)
