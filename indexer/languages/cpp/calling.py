"""C and C++ count a call's arguments, and match an override by the types of its parameters."""

from __future__ import annotations

import re

from ...resolver.overloads import ANY_TYPE
from ..base.calling import Calling, Fault, Invocation, Signature, check_count


def _check_call(now: Signature, before: Signature, invocation: Invocation) -> Fault | None:
    return check_count(now, before, invocation.call)


def _check_override(override: Signature, base: Signature) -> Fault | None:
    if len(override.parameters) != len(base.parameters):
        return Fault("override", "it takes another number of parameters")
    pairs = zip(override.shape.split(","), base.shape.split(","), strict=False)
    return None if all(theirs in (own, ANY_TYPE) for own, theirs in pairs) else Fault("override", "its types differ")


CALLING = Calling(_check_call, _check_override, lambda name: False, re.compile("(?!)"), infers_results=True)
