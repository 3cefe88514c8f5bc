"""Rust counts a call's arguments, a literal names every field, and an impl takes as many as its trait declares."""

from __future__ import annotations

import re

from ...facts import ParameterKind
from ..base.calling import Callee, Calling, Fault, Invocation, check_count, listed
from .vocabulary import REST_OF_FIELDS


def _check_call(now: Callee, before: Callee, invocation: Invocation) -> Fault | None:
    given, fields = (
        dict(invocation.call.keywords),
        [each for each in now.parameters if each.kind == ParameterKind.KEYWORD_ONLY],
    )
    if not fields and not before.signature.has(ParameterKind.KEYWORD_ONLY):
        return check_count(now, before, invocation)
    if unknown := [name for name in given if name not in (REST_OF_FIELDS, *(each.name for each in fields))]:
        return Fault("surplus-argument", f"`{now.name}` no longer has {listed(unknown)}")
    missing = [each.name for each in fields if not each.optional and each.name not in given]
    if missing and REST_OF_FIELDS not in given:
        return Fault("missing-argument", f"`{now.name}` now needs {listed(missing)}")
    return None


def _check_override(override: Callee, base: Callee) -> Fault | None:
    if (count := len(override.parameters)) == len(base.parameters):
        return None
    return Fault("override", f"it takes {count} argument{'s' * (count != 1)}, and the trait's {len(base.parameters)}")


# What Rust's own prelude gives, with its derives, so that it needs no import.
_IN_SCOPE = re.compile(
    r"drop|Box|Clone|Debug|Hash|Default|Into|IntoIterator|Iterator|(?:DoubleEnded|ExactSize)Iterator|As(?:Ref|Mut)|Future"
    r"|Option|Some|None|Result|Ok|Err|String|Vec"
)

_STANDARD = re.compile(r"(?:Hash|BTree)(?:Map|Set)|VecDeque|Arc|Rc|RefCell|Mutex|RwLock|Cow|Path(?:Buf)?|Duration")

CALLING = Calling(
    _check_call,
    _check_override,
    lambda name: bool(_IN_SCOPE.fullmatch(name)),
    re.compile("(?!)"),
    closed_extensions=True,
    needs_import=lambda name: bool(_STANDARD.fullmatch(name)),
)
