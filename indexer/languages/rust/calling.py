"""Rust counts a call's arguments, and an impl takes as many as its trait declares."""

from __future__ import annotations

import re

from ..calling import Calling, Fault, Invocation, Signature, check_count


def _check_call(now: Signature, before: Signature, invocation: Invocation) -> Fault | None:
    return check_count(now, before, invocation.call)


def _check_override(override: Signature, base: Signature) -> Fault | None:
    if (count := len(override.parameters)) == len(base.parameters):
        return None
    return Fault("override", f"it takes {count} argument{'s' * (count != 1)}, and the trait's {len(base.parameters)}")


CALLING = Calling(_check_call, _check_override, lambda name: name == "drop", re.compile("(?!)"))
