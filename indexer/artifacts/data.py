"""The language of data files. It has no code, so it needs no rules but the plainest."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..languages.base.harness import Harness
from ..languages.base.language import Exports, Language

if TYPE_CHECKING:
    from ..resolver.rules import Rules


class _Data(Language, frozen=True, eq=False, dict=True):
    @property
    def prelude(self) -> str:
        return ""

    def load(self, reference: str) -> Rules | None:
        from ..resolver.rules import Rules

        return Rules() if reference == "rules:RULES" else None


DATA = _Data("data", "data", (), (), Harness("data", (), "(?!)", "(?!)"), Exports("(?!)"))
