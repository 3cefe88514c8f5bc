"""What a language tells the shared code about itself."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from msgspec import Struct

from ...folders import suffix_of
from .harness import Harness
from .server import Server

if TYPE_CHECKING:
    from ...conventions import Conventions
    from ...resolver.evaluator import Provider
    from ...resolver.rules import Rules
    from .calling import Calling
    from .debugger import Adapter
    from .dialect import Dialect
    from .framework import Hooks
    from .moving import ImportFixer
    from .running import Runner
    from .syntax import Syntax

T = TypeVar("T")


class Role(Generic[T]):
    """A part of a language that is imported from its folder on first use, so that a query loads no grammar."""

    def __init__(self, reference: str) -> None:
        self.reference = reference

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, language: Language, owner: type) -> T:
        return vars(language).setdefault(self._name, language.load(self.reference))  # which hides this from now on


class Language(Struct, frozen=True, eq=False, dict=True):
    """Its fields are declared in its `__init__.py`. It has a role if its folder defines the name that is given here."""

    name: str
    ecosystem: str  # languages that name the same one see each other's declarations
    suffixes: tuple[str, ...]
    grammars: tuple[str, ...]  # the distributions that hold them
    manifests: str  # a regular expression for the files that its locator or its server reads, besides the sources
    test_files: tuple[str, ...]  # gitignore patterns
    harness: Harness
    # Regular expressions for the files whose exports, and whose imports, are offered to users outside the repository.
    public_exports: str
    public_imports: str = "(?!)"
    folder_module: str = ""  # the name of a file that stands for its folder, if `public_imports` does not match it
    embedded_suffixes: tuple[str, ...] = ()  # those of `suffixes` whose code `Parsing.carve` takes out
    ignored_manifests: tuple[str, ...] = ()  # globs from the root, for those that a build writes and git ignores
    unread_suffixes: tuple[str, ...] = ()  # of files that hold this language in a form that is not read
    stub_suffixes: tuple[str, ...] = ()  # of files that give its server the types of other code
    asset_suffixes: tuple[str, ...] = ()  # what an import adds to name a file that is not code; "" for nothing
    server: Server | None = None  # the built-in one; a user may name another

    runners: Mapping[str, str] = {}  # for each name of `--runner`, its `module:Class` in the language's folder
    possible_test_files: str = "(?!)"  # a regular expression for files that are tests only if they hold a sure one
    test_settings: str = "(?!)"  # and for the names of the files that tell its runners what to collect
    conventions: Callable[[str, str], Conventions] | None = None  # reads such a file, given its path and its text
    marks_members: bool = False  # a member is exported only if it says so itself
    may_export: Callable[[str], bool] = bool  # whether a symbol of this name can be used outside its package

    dialects: ClassVar[Role[Mapping[str, Dialect]]] = Role(
        "dialects:DIALECTS"
    )  # by suffix; the first serves for the rest
    rules: ClassVar[Role[Rules]] = Role("rules:RULES")
    calling: ClassVar[Role[Calling]] = Role("calling:CALLING")
    syntax: ClassVar[Role[Syntax]] = Role("syntax:SYNTAX")
    import_fixer: ClassVar[Role[type[ImportFixer] | None]] = Role(
        "moving:IMPORT_FIXER"
    )  # or only the server mends imports
    hooks: ClassVar[Role[Hooks | None]] = Role("frameworks:HOOKS")
    debugger: ClassVar[Role[Adapter | None]] = Role("debugger:DEBUGGER")

    def load(self, reference: str) -> Any:
        """What `module:NAME` names in the language's folder. None if the module or the name is not there."""
        module, _, name = reference.partition(":")
        relative = f"..{self.name}.{module}"
        return getattr(import_module(relative, __package__), name, None) if find_spec(relative, __package__) else None

    def dialect(self, suffix: str) -> Dialect:
        return self.dialects.get(suffix) or self.dialects[self.suffixes[0]]

    @property
    def prelude(self) -> str:
        """The path under which the built-in types are indexed. No file can have it."""
        return f"/{self.name}/prelude{self.suffixes[0]}"

    def provider(self, name: str) -> Provider:
        return (
            self.rules.providers[name]
            if self.hooks is None or name in self.rules.providers
            else self.hooks.providers[name]
        )

    def is_embedded(self, path: str) -> bool:
        return suffix_of(path) in self.embedded_suffixes

    def runner(self, name: str) -> type[Runner]:
        return self.load(self.runners[name])

    def read_prelude(self) -> bytes:
        return Path(__file__).parent.with_name(self.name).joinpath("prelude.txt").read_bytes()
