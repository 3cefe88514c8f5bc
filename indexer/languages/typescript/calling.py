"""TypeScript counts a call's arguments. JavaScript does not, so there a misfit may well be meant."""

from __future__ import annotations

import re

from ...facts import Passing
from ...folders import suffix_of
from ..calling import Calling, Fault, Invocation, Signature, check_count, listed

_TYPED = (".ts", ".tsx", ".mts", ".cts")
_GLOBALS = re.compile(
    r"fetch|crypto|console|process|performance|structuredClone|queueMicrotask|atob|btoa|(?:set|clear)(?:Timeout|Interval)"
    r"|URL|URLSearchParams|Request|Response|Headers|FormData|Blob|File|(?:Input|Keyboard|Mouse|Pointer|Touch|Wheel|Focus|Drag)?Event"
    r"|(?:Animation|Clipboard|Composition|Custom|Message|Submit|Transition|UI)Event|HTML\w*Element|EventTarget|Buffer|Promise|Map|Set|Error"
    r"|Awaited|Omit|Pick|Partial|Record|Text(?:En|De)coder|Abort(?:Controller|Signal)|\w+Stream|describe|it|test|expect"
)


def _is_typed(path: str) -> bool:
    return suffix_of(path) in _TYPED


def _check_call(now: Signature, before: Signature, invocation: Invocation) -> Fault | None:
    fault = check_count(now, before, invocation.call)
    if fault is None or (invocation.is_indirect and fault.rule == "surplus-argument"):
        return None  # a callback may ignore what it is given
    return fault._replace(is_certain=_is_typed(now.path))


def _check_override(override: Signature, base: Signature) -> Fault | None:
    needs = [each.name for each in override.positional[len(base.positional) :] if not each.optional]
    if needs and not base.has(Passing.REST):
        return Fault("override", f"it needs {listed(needs)}", _is_typed(override.path))
    lacks = [each.name for each in base.positional[len(override.positional) :] if not each.optional]
    if lacks and not override.has(Passing.REST):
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
)
