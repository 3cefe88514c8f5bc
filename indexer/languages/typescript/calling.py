"""TypeScript counts a call's arguments. JavaScript does not, so there a misfit may well be meant."""

import re

from ...facts import ParameterKind, Trait
from ...folders import suffix_of
from ...resolver import Declaration
from ...resolver.hierarchy import Hierarchy
from ..base.calling import Callee, Calling, Fault, Invocation, listed

_TYPED = (".ts", ".tsx", ".mts", ".cts")
# A browser has these too, but a repository often has its own.
_OF_A_BROWSER = re.compile(
    r"(?:Animation|Clipboard|Composition|Custom|Drag|Focus|Input|Keyboard|Message|Mouse|Pointer|Submit|Touch|Transition"
    r"|UI|Wheel)Event|(?:HTML|SVG)\w*Element|Animation|Attr|Audio|Cache|Clipboard|Comment|Document|Element|History|Image"
    r"|Location|Navigator|Node|Notification|Option|Range|Screen|Selection|Storage|Text|Touch|WebSocket|Window|Worker"
    r"|alert|close|confirm|event|focus|history|location|open|origin|print|prompt|screen|scroll|scrollTo|stop"
)


class TypeScriptCalling(Calling):
    canary = ";(0).canary;"
    builtins = re.compile(
        r"fetch|crypto|console|process|performance|structuredClone|queueMicrotask|atob|btoa|(?:set|clear)(?:Timeout|Interval)"
        r"|URL|URLSearchParams|Request|Response|Headers|FormData|Blob|File|Event|EventTarget|Buffer|Promise|Map|Set|Error"
        r"|Awaited|Omit|Pick|Partial|Record|Text(?:En|De)coder|Abort(?:Controller|Signal)|\w+Stream|describe|it|test|expect"
    )
    expects_failure = re.compile(r"@ts-(?:expect-error|ignore)")
    awaiters = frozenset(
        {"then", "catch", "finally", "all", "allSettled", "race", "any", "resolve", "expect", "push", "waitUntil"}
    )
    declares_abstract = infers_results = needs_type_arguments = True

    def check_call(self, now: Callee, before: Callee, invocation: Invocation) -> Fault | None:
        fault = super().check_call(now, before, invocation)
        if fault is None or (invocation.is_indirect and fault.rule == "surplus-argument"):
            return None  # a callback may ignore what it is given
        return fault._replace(is_certain=self.is_typed(now.path))

    def check_override(self, override: Callee, base: Callee) -> Fault | None:
        needs = [each.name for each in override.positional[len(base.positional) :] if not each.optional]
        if needs and not base.signature.has(ParameterKind.REST):
            return Fault("override", f"it needs {listed(needs)}", self.is_typed(override.path))
        lacks = [each.name for each in base.positional[len(override.positional) :] if not each.optional]
        if lacks and not override.signature.has(ParameterKind.REST):
            return Fault("override", f"it ignores {listed(lacks)}", is_certain=False)
        return None

    def check_await(self, name: str) -> None:
        """Any value may be awaited."""

    def check_unawaited(self, name: str, was: Declaration, caller: Declaration | None, leading: str) -> Fault | None:
        """An async function awaits what it returns."""
        is_returned = re.search(r"(?:\breturn|=>|\bvoid)\s+[\w.]*$", leading) and caller and caller.traits & Trait.ASYNC
        gave_promise = "Promise<" in was.file.facts.places[was.qualified_name].signature.rpartition(")")[2]
        return None if is_returned or gave_promise else super().check_unawaited(name, was, caller, leading)

    def can_see(self, hierarchy: Hierarchy, symbol: Declaration, user: Declaration) -> bool | None:
        """Nothing checks what JavaScript uses."""
        return super().can_see(hierarchy, symbol, user) if self.is_typed(user.file.path) else None

    def may_be_global(self, name: str) -> bool:
        return bool(_OF_A_BROWSER.fullmatch(name))

    def is_typed(self, path: str) -> bool:
        return suffix_of(path) in _TYPED


CALLING = TypeScriptCalling()
