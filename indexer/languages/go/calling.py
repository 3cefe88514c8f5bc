"""Go counts a call's arguments and its results, and matches methods by their exact types."""

from __future__ import annotations

import re

from ..base.calling import Callee, Calling, Fault, Invocation, check_count


def _check_call(now: Callee, before: Callee, invocation: Invocation) -> Fault | None:
    if fault := check_count(now, before, invocation):
        # `f(g())` passes as many values as `g` gives.
        return fault._replace(is_certain=not invocation.passes_call or len(before.positional) == 1)
    if invocation.results and (count := len(now.signature.results)) != invocation.results:
        return Fault("results", f"`{now.name}()` now gives {count} value{'s' * (count != 1)}, not {invocation.results}")
    return None


def _check_override(override: Callee, base: Callee) -> Fault | None:
    return None if override.signature.erasure == base.signature.erasure else Fault("override", "its types differ")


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
