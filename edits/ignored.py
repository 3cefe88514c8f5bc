"""What git ignores often holds secrets. An edit may change it, but no answer quotes it."""

from __future__ import annotations

from functools import cached_property

from ..indexer.repository import Repository


class Ignored:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository

    def __contains__(self, path: str) -> bool:
        """The file need not be there. The list spares a run of git for each file of a large edit."""
        return path not in self._listed and bool(self._repository.ignored([path]))

    @cached_property
    def _listed(self) -> frozenset[str]:
        with self._repository.listing() as paths:
            return frozenset(paths())
