"""Rust counts a call's arguments, a literal names every field, and an impl takes as many as its trait declares."""

import re

from ...facts import ParameterKind, Visibility
from ...folders import folder_of
from ...resolver.hierarchy import Hierarchy
from ...resolver.view import Declaration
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
    needs_type_arguments = True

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

    def can_see(self, hierarchy: Hierarchy, symbol: Declaration, user: Declaration) -> bool | None:
        """A private item is seen in its module and those below. `pub(...)` reaches no other crate."""
        home, path = symbol.file.path, user.file.path
        if symbol.definition.visibility == Visibility.PUBLIC:
            return True
        if _crate_folder(home) != _crate_folder(path):
            return None if "src" not in home.split("/") else False
        below = folder_of(home) if home.rpartition("/")[2] in ("lib.rs", "main.rs", "mod.rs") else f"{home[:-3]}/"
        is_in_a_file_module = "." not in (symbol.definition.owner or symbol.qualified_name)
        if path == home or path.startswith(below):
            return True if is_in_a_file_module else None
        return False if symbol.definition.visibility == Visibility.PRIVATE else None

    def shows_members(self, path: str) -> bool:
        """An external trait may be implemented for all types."""
        return False


def _crate_folder(path: str) -> str:
    """By Cargo's usual layout. A file in `tests/` or `examples/` is a crate of its own."""
    return found[0] if (found := re.match(r"(?:.*/)?src/(?:bin/[^/]+)?", path)) else path


CALLING = RustCalling()
