"""What a language tells the shared code about itself."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from ...folders import suffix_of
from .harness import Harness
from .hooks import providers_of
from .server import Server

if TYPE_CHECKING:
    from ...conventions import Conventions
    from ...resolver.evaluator import Provider
    from ...resolver.rules import Rules
    from .calling import Calling
    from .debugger import Adapter
    from .dialect import Dialect
    from .moving import ImportFixer, Move
    from .running import Runner
    from .syntax import Syntax


class Language(Struct, frozen=True, eq=False, dict=True):
    """Its parts are loaded on demand, so that a query on a fresh index loads no grammar."""

    name: str
    ecosystem: str  # languages that name the same one see each other's declarations
    suffixes: tuple[str, ...]
    grammars: tuple[str, ...]  # the distributions that hold them
    manifests: str  # a regular expression for the files that its locator or its server reads, besides the sources
    test_files: tuple[str, ...]  # gitignore patterns
    harness: Harness
    load_rules: Callable[[], Rules]
    dialect: Callable[[str], Dialect]  # for a file name's suffix
    server: Server | None  # the built-in one; a user may name another
    calling: Callable[[], Calling]
    syntax: Callable[[], Syntax]
    # Regular expressions for the files whose exports, and whose imports, are offered to users outside the repository.
    public_exports: str
    public_imports: str = "(?!)"
    folder_module: str = ""  # the name of a file that stands for its folder, if `public_imports` does not match it
    embedded_suffixes: tuple[str, ...] = ()  # those of `suffixes` whose code `Parsing.carve` takes out
    ignored_manifests: tuple[str, ...] = ()  # globs from the root, for those that a build writes and git ignores
    unread_suffixes: tuple[str, ...] = ()  # of files that hold this language in a form that is not read
    stub_suffixes: tuple[str, ...] = ()  # of files that give its server the types of other code
    asset_suffixes: tuple[str, ...] = ()  # what an import adds to name a file that is not code; "" for nothing
    moving: Callable[[Move], ImportFixer] | None = None  # without it, only the server mends imports after a move
    debugger: Callable[[], Adapter] | None = None

    runners: Mapping[str, str] = {}  # for each name of `--runner`, its `module:Class` in the language's folder
    possible_test_files: str = "(?!)"  # a regular expression for files that are tests only if they hold a sure one
    test_settings: str = "(?!)"  # and for the names of the files that tell its runners what to collect
    conventions: Callable[[str, str], Conventions] | None = None  # reads such a file, given its path and its text
    frameworks: tuple[str, ...] = ()  # modules of `frameworks/`; its lowering takes its hooks from the same
    marks_members: bool = False  # a member is exported only if it says so itself
    may_export: Callable[[str], bool] = bool  # whether a symbol of this name can be used outside its package

    @cached_property
    def rules(self) -> Rules:
        return self.load_rules()

    @property
    def prelude(self) -> str:
        """The path under which the built-in types are indexed. No file can have it."""
        return f"/{self.name}/prelude{self.suffixes[0]}"

    def provider(self, name: str) -> Provider:
        return providers_of(self).get(name) or self.rules.providers[name]

    def is_embedded(self, path: str) -> bool:
        return suffix_of(path) in self.embedded_suffixes

    def runner(self, name: str) -> type[Runner]:
        from pkgutil import resolve_name

        return resolve_name(f"impact.indexer.languages.{self.name}.{self.runners[name]}")

    def read_prelude(self) -> bytes:
        return Path(__file__).parent.with_name(self.name).joinpath("prelude.txt").read_bytes()
