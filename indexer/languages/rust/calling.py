"""Rust counts a call's arguments, a literal names every field, and an impl takes as many as its trait declares."""

import re

from ...facts import ParameterKind
from ..base.calling import Callee, Calling, Fault, Invocation, listed
from .vocabulary import REST_OF_FIELDS


class RustCalling(Calling):
    canary = 'const _: u8 = "";'
    # What Rust's own prelude gives, with its derives, so that it needs no import.
    builtins = re.compile(
        r"drop|Box|Clone|Debug|Hash|Default|Into|IntoIterator|Iterator|(?:DoubleEnded|ExactSize)Iterator|As(?:Ref|Mut)|Future"
        r"|Option|Some|None|Result|Ok|Err|String|Vec"
    )
    standard_names = re.compile(
        r"(?:Hash|BTree)(?:Map|Set)|VecDeque|Arc|Rc|RefCell|Mutex|RwLock|Cow|Path(?:Buf)?|Duration"
    )

    def check_call(self, now: Callee, before: Callee, invocation: Invocation) -> Fault | None:
        given, fields = (
            dict(invocation.call.keywords),
            [each for each in now.parameters if each.kind == ParameterKind.KEYWORD_ONLY],
        )
        if not fields and not before.signature.has(ParameterKind.KEYWORD_ONLY):
            return super().check_call(now, before, invocation)
        if unknown := [name for name in given if name not in (REST_OF_FIELDS, *(each.name for each in fields))]:
            return Fault("surplus-argument", f"`{now.name}` no longer has {listed(unknown)}")
        missing = [each.name for each in fields if not each.optional and each.name not in given]
        if missing and REST_OF_FIELDS not in given:
            return Fault("missing-argument", f"`{now.name}` now needs {listed(missing)}")
        return None

    def check_override(self, override: Callee, base: Callee) -> Fault | None:
        if (count := len(override.parameters)) == len(base.parameters):
            return None
        return Fault(
            "override", f"it takes {count} argument{'' if count == 1 else 's'}, and the trait's {len(base.parameters)}"
        )

    def shows_members(self, path: str) -> bool:
        """An external trait may be implemented for all types."""
        return False


CALLING = RustCalling()
