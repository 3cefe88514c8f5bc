"""The index of several checkouts together.

Each checkout keeps its own index, which holds nothing of another's and answers for it alone. The joint one is a file
apart, in the folder of the asking repository's. It starts as a copy of that, and takes the facts of the others' files
from their indexes where they have them.
"""

import contextlib
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from ...graph.errors import SettingsError, StoreError
from ...graph.model import Key, key_of
from ...graph.store import Store
from ..checkout.others import JointWorkTree, Other
from ..checkout.storage import Storage
from ..checkout.worktree import WorkTree
from ..folders import is_elsewhere
from ..globs import gitignore_spec
from ..sources.freshness import Changes
from ..sources.settings import Settings, load_settings
from .indexer import Indexer
from .state import Inputs


class JointIndexer(Indexer):
    def __init__(self, own: Indexer, others: Sequence[Other]) -> None:
        super().__init__(own.repository, own.use_servers, own.progress, own.executor)
        self.others, self._own = others, own.store
        # Named after the folders, and not their places, so that a restored cache fits.
        self.store = Store(own.store.folder / f"with-{key_of(ascii([each.prefix for each in others])):016x}")

    def inputs(self) -> Inputs:
        own = super().inputs()
        roots = [each.prefix + root for each in self.others for root in _settings_of(each).source_folders]
        return own._replace(settings=replace(own.settings, source_roots=(*own.settings.source_roots, *roots)))

    def _worktree(self) -> WorkTree:
        return JointWorkTree(self.repository, [(each, _exclusions(_settings_of(each))) for each in self.others])

    def _similar_stores(self) -> list[Store]:
        return [self._own]

    def _read_only_stores(self) -> list[Store]:
        return []

    def _with_known_facts(self, changes: Changes) -> Changes:
        wanted = {each.row.digest for path, each in changes.edited.items() if is_elsewhere(path)}
        known = {digest: data for each in self.others if wanted for digest, data in _facts_in(each, wanted)}
        edited = {
            path: each._replace(facts=known.get(each.row.digest, b"")) if is_elsewhere(path) else each
            for path, each in changes.edited.items()
        }
        return changes._replace(edited=edited)


def _settings_of(other: Other) -> Settings:
    try:
        return load_settings(other.repository.root)
    except SettingsError as error:
        raise SettingsError(f"{other.prefix}{error}") from None


def _exclusions(settings: Settings) -> Callable[[str], bool]:
    return gitignore_spec(settings.exclude).match_file if settings.exclude else lambda path: False


def _facts_in(other: Other, digests: set[Key]) -> list[tuple[Key, bytes]]:
    from ..sources.toolchain import toolchain

    store = Store(Storage(other.repository).index_folder)
    with contextlib.suppress(StoreError, OSError), contextlib.ExitStack() as stack:
        graph = stack.enter_context(store.reader()) if store.path.exists() else None
        if graph and dict(graph.meta.everywhere().rows()).get("toolchain") == toolchain():
            skipped = {each.digest for each in graph.files.everywhere().rows() if each.skipped}
            return list(graph.facts.with_keys(digests - skipped).rows())
    return []
