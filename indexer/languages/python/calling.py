"""Python's rules for binding arguments to parameters."""

import builtins
import re
from collections.abc import Iterable

from ...facts import ParameterKind
from ...facts.expressions import UNKNOWN, Call
from ...folders import suffix_of
from ..base.calling import Callee, Calling, Fault, Invocation, lacking, listed, surplus

# Those of modules and classes, of other platforms and versions, and of type checkers.
_OTHER_GLOBALS = re.compile(r"__\w+__|WindowsError|PythonFinalizationError|exit|quit|help|reveal_(?:type|locals)")


class PythonCalling(Calling):
    canary = '"" + 0'
    expects_failure = re.compile(r"[rR]aises\w*\(\(?\s*(?:Type|Attribute|Import|ModuleNotFound|Name)Error")
    awaiters = frozenset(
        {"run", "run_until_complete", "run_coroutine_threadsafe", "gather", "wait", "wait_for", "shield"}
        | {"create_task", "ensure_future", "as_completed", "append"}
    )
    infers_results = True

    def check_call(self, now: Callee, before: Callee, invocation: Invocation) -> Fault | None:
        call, positional, name = invocation.call, now.positional, f"`{now.name}()`"
        count, keywords = len(call.arguments), [keyword for keyword, _ in call.keywords]
        kinds = {each.name: each.kind for each in now.parameters if not each.is_variadic}
        if count > len(positional) and not now.signature.has(ParameterKind.REST):
            if moved := [
                each.name for each in before.positional[:count] if kinds.get(each.name) == ParameterKind.KEYWORD_ONLY
            ]:
                return Fault("keyword-only", f"{name} now takes {listed(moved)} by keyword only")
            return surplus(now, before, count)
        if not now.signature.has(ParameterKind.KEYWORD_REST):
            if unknown := [each for each in keywords if each not in kinds]:
                return Fault("unknown-keyword", f"{name} no longer takes {listed(unknown)}")
            if unnamed := [each for each in keywords if kinds[each] == ParameterKind.POSITIONAL_ONLY]:
                return Fault("positional-only", f"{name} now takes {listed(unnamed)} by position only")
        if twice := [
            each.name
            for each in positional[:count]
            if each.name in keywords and each.kind == ParameterKind.POSITIONAL_OR_KEYWORD
        ]:
            return Fault("surplus-argument", f"{name} now gets {listed(twice)} twice, by position and by keyword")
        given = {*keywords, *(each.name for each in positional[:count])}
        missing = [each for each in now.parameters if not each.optional and each.name not in given]
        return lacking(now, before, missing) if missing and not call.spread else None

    def check_override(self, override: Callee, base: Callee) -> Fault | None:
        """It must take the shortest call of its base, and the longest."""
        for with_optional in (False, True):
            chosen = [each for each in base.parameters if not each.is_variadic and (with_optional or not each.optional)]
            keywords = tuple((each.name, UNKNOWN) for each in chosen if each.kind == ParameterKind.KEYWORD_ONLY)
            call = Call(
                UNKNOWN, (UNKNOWN,) * (len(chosen) - len(keywords)), keywords, base.signature.has(ParameterKind.REST)
            )
            if self.check_call(override, override, Invocation(base.path, call)):
                theirs, ours = ({each.name for each in signature.parameters} for signature in (base, override))
                if lacks := [each.name for each in chosen if each.name not in ours]:
                    return Fault("override", f"it does not take {listed(lacks)}")
                needs = [each.name for each in override.parameters if not each.optional and each.name not in theirs]
                return Fault(
                    "override", f"it needs {listed(needs)}" if needs else "it takes its arguments in another way"
                )
        pairs = zip(base.positional, override.positional, strict=False)
        renamed = [
            theirs.name
            for theirs, ours in pairs
            if theirs.kind == ParameterKind.POSITIONAL_OR_KEYWORD and theirs.name != ours.name.lstrip("_")
        ]
        return (
            Fault("override", f"it does not take {listed(renamed)} by keyword", is_certain=False) if renamed else None
        )

    def why_unbound(self, name: str, path: str, sources: Iterable[str]) -> str | None:
        """A notebook's magics may bind it."""
        return None if suffix_of(path) == ".ipynb" else f"`{name}` is not defined or imported"

    def is_builtin(self, name: str) -> bool:
        return hasattr(builtins, name) or bool(_OTHER_GLOBALS.fullmatch(name))

    def builtin_lacks(self, type_name: str, member: str) -> bool:
        return type_name in ("str", "list", "dict", "set") and not hasattr(getattr(builtins, type_name), member)

    def is_typed(self, path: str) -> bool:
        return False

    def shows_names(self, path: str) -> bool:
        return True


CALLING = PythonCalling()
