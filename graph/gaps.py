"""Questions about what the graph does not know: unresolved references, blind spots, and files that were not read."""

from collections.abc import Collection
from typing import Self

from .model import CLAIMED, BlindSpotRow, FileRow, Key, UnresolvedRow
from .rows import RowSet


class UnresolvedSet(RowSet[UnresolvedRow]):
    def named(self, names: Collection[str]) -> Self:
        return self._among("name", names)

    def in_languages(self, languages: Collection[str]) -> Self:
        return self._among("language", languages)

    def calls_by(self, source: Key) -> Self:
        """Those of its calls that have no claimed edge."""
        condition = """source = ? AND is_call AND NOT EXISTS (FROM edges e
            WHERE e.source = ? AND e.line = unresolved.line AND e.byte = unresolved.byte AND e.confidence >= ?)"""
        return self._where(condition, source, source, CLAIMED)

    def weaker_than(self, confidence: float) -> Self:
        return self._where("confidence < ?", confidence)

    def waiting(self) -> Self:
        return self._where("waiting")

    def names(self) -> set[str]:
        return self._distinct("name")

    def languages(self) -> set[str]:
        return self._distinct("language")

    def callers(self) -> list[tuple[str, Key]]:
        """Each name that is called, with each symbol that calls it."""
        return self._where("is_call")._read("DISTINCT name, source")


class BlindSpotSet(RowSet[BlindSpotRow]):
    def spelling(self, name: str, owner: Key) -> Self:
        """The strings that are the name, and the computed names that could be, on any receiver or on `owner`."""
        condition = "pattern = ? OR (owner IN (0, ?) AND contains(pattern, '*') AND ? GLOB pattern)"
        return self._where(condition, name, owner, name)

    def partly_computed(self, name: str) -> Self:
        """Those that could be the name, as `getattr(cart, f"on_{event}")` could be `on_save`."""
        return self.computed()._where("pattern <> '*' AND ? GLOB pattern", name)

    def wholly_computed(self) -> Self:
        """As in `getattr(cart, name)`."""
        return self._where("pattern = '*'")

    def computed(self) -> Self:
        return self._where("contains(pattern, '*')")


class FileSet(RowSet[FileRow]):
    def read(self) -> Self:
        """Those that were not skipped."""
        return self._where("NOT skipped")

    def with_problems(self, language: str) -> Self:
        return self._where("problem <> '' AND language = ?", language)

    def languages(self) -> set[str]:
        return self._distinct("language")
