"""Go counts a call's arguments and its results, and matches methods by their exact types."""

import re
from collections.abc import Iterable

from ...folders import folder_of
from ..base.calling import Callee, Calling, Fault, Invocation


class GoCalling(Calling):
    canary = 'var _ int = ""'
    builtins = re.compile("_|min|max|clear|any")
    standard_names = re.compile(
        r"bufio|bytes|context|errors|filepath|fmt|http|io|json|log|maps|math|os|regexp|slices|slog|sort|strconv|strings"
        r"|sync|testing|time"
    )
    needs_type_arguments = True

    def check_call(self, now: Callee, before: Callee, invocation: Invocation) -> Fault | None:
        if fault := super().check_call(now, before, invocation):
            # `f(g())` passes as many values as `g` gives.
            return fault._replace(is_certain=not invocation.passes_call or len(before.positional) == 1)
        if invocation.results and (count := len(now.signature.results)) != invocation.results:
            return Fault(
                "results",
                f"`{now.name}()` now gives {count} value{'' if count == 1 else 's'}, not {invocation.results}",
            )
        return None

    def check_override(self, override: Callee, base: Callee) -> Fault | None:
        return None if override.signature.erasure == base.signature.erasure else Fault("override", "its types differ")

    def check_unused(self, name: str) -> Fault:
        return Fault("unused-import", f"`{name}` is imported and not used")

    def why_unbound(self, name: str, path: str, sources: Iterable[str]) -> str | None:
        is_a_package = any(f"/{folder_of(each)}".endswith(f"/{name}/") for each in sources)
        return f"`{name}` is not imported" if is_a_package else super().why_unbound(name, path, sources)


CALLING = GoCalling()
