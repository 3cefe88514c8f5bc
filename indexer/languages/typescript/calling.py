"""TypeScript counts a call's arguments. JavaScript does not, so there a misfit may well be meant."""

from __future__ import annotations

import re

from ...facts import ParameterKind
from ...folders import suffix_of
from ..base.calling import Callee, Calling, Fault, Invocation, check_count, listed

_TYPED = (".ts", ".tsx", ".mts", ".cts")
_GLOBALS = re.compile(
    r"fetch|crypto|console|process|performance|structuredClone|queueMicrotask|atob|btoa|(?:set|clear)(?:Timeout|Interval)"
    r"|URL|URLSearchParams|Request|Response|Headers|FormData|Blob|File|Event|EventTarget|Buffer|Promise|Map|Set|Error"
    r"|Awaited|Omit|Pick|Partial|Record|Text(?:En|De)coder|Abort(?:Controller|Signal)|\w+Stream|describe|it|test|expect"
)
# A browser has these too, but a repository often has its own.
_OF_A_BROWSER = re.compile(
    r"(?:Animation|Clipboard|Composition|Custom|Drag|Focus|Input|Keyboard|Message|Mouse|Pointer|Submit|Touch|Transition"
    r"|UI|Wheel)Event|(?:HTML|SVG)\w*Element|Animation|Attr|Audio|Cache|Clipboard|Comment|Document|Element|History|Image"
    r"|Location|Navigator|Node|Notification|Option|Range|Screen|Selection|Storage|Text|Touch|WebSocket|Window|Worker"
    r"|alert|close|confirm|event|focus|history|location|open|origin|print|prompt|screen|scroll|scrollTo|stop"
)


def _is_typed(path: str) -> bool:
    return suffix_of(path) in _TYPED


def _check_call(now: Callee, before: Callee, invocation: Invocation) -> Fault | None:
    fault = check_count(now, before, invocation)
    if fault is None or (invocation.is_indirect and fault.rule == "surplus-argument"):
        return None  # a callback may ignore what it is given
    return fault._replace(is_certain=_is_typed(now.path))


def _check_override(override: Callee, base: Callee) -> Fault | None:
    needs = [each.name for each in override.positional[len(base.positional) :] if not each.optional]
    if needs and not base.signature.has(ParameterKind.REST):
        return Fault("override", f"it needs {listed(needs)}", _is_typed(override.path))
    lacks = [each.name for each in base.positional[len(override.positional) :] if not each.optional]
    if lacks and not override.signature.has(ParameterKind.REST):
        return Fault("override", f"it ignores {listed(lacks)}", is_certain=False)
    return None


CALLING = Calling(
    _check_call,
    _check_override,
    is_builtin=lambda name: bool(_GLOBALS.fullmatch(name)),
    expects_failure=re.compile(r"@ts-(?:expect-error|ignore)"),
    awaiters=frozenset(
        {"then", "catch", "finally", "all", "allSettled", "race", "any", "resolve", "expect", "push", "waitUntil"}
    ),
    awaits_anything=True,
    is_typed=_is_typed,
    infers_results=True,
    may_be_global=lambda name: bool(_OF_A_BROWSER.fullmatch(name)),
)
