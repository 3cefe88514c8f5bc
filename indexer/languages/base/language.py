"""What a language tells the shared code about itself."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from msgspec import Struct

from .harness import Harness
from .hooks import providers_of
from .server import Server

if TYPE_CHECKING:
    from ...resolver.evaluator import Provider
    from ...resolver.overloads import Chooser
    from ...resolver.view import View
    from ...sources.conventions import Conventions
    from .calling import Calling
    from .debugger import Adapter
    from .lowering import Lowering
    from .moving import ImportFixer, Move
    from .running import Runner
    from .syntax import Syntax


class Locator(Protocol):
    """Finds modules. A place is the path of a file, or of a folder with a slash at its end."""

    def locate(self, importer: str, module: str) -> tuple[str, ...] | None:
        """Where `module` is: nowhere if it is outside the repository, None if it should be inside but is not."""
        ...

    def submodule(self, place: str, name: str) -> tuple[str, ...]: ...

    def is_own(self, importer: str, module: str) -> bool:
        """Whether a module that is not found looks like the repository's own, and not like a package from outside."""
        ...


class Rules(Struct, frozen=True):
    """How names and members are looked up."""

    string_type: str
    tuple_type: str
    protocols: Mapping[str, tuple[str, ...]]  # the methods that each protocol calls, in order
    constructors: tuple[str, ...] = ()
    call_method: str = ""  # makes an instance callable
    descriptor_method: str = ""  # stands between a field and its reader
    record_method: str = ""  # runs after a record's constructor
    missing_method: str = ""  # answers for members that are not declared
    setters: tuple[str, ...] = ()  # built-in functions that take an object, the name of a member and its value
    static_prefix: str = ""  # sets static members apart, where they may share a name with others
    private_prefix: str = ""  # names that a star import leaves out
    top_type: str = ""  # takes every value, though no type names it as a base
    conversions: Mapping[str, str] = {}  # between types of the prelude, where no overload fits without, as boxing
    prelude_modules: frozenset[str] = frozenset()  # standard modules that the prelude describes
    closed_modules: frozenset[str] = frozenset()  # standard modules that never give back one of our objects
    submodules: bool = False  # a name that is imported from a package may be a module in it
    package_wide: bool = False  # the files of a folder share one scope
    embeds: bool = False  # bases are embedded: the shallowest member wins, and overrides nothing
    surplus_arguments: bool = False  # a call may pass more or fewer arguments than are declared
    typed_rest: bool = False  # a rest parameter is declared as a list, and not by its items
    shared_globals: bool = False  # a script may call the functions of another without an import
    overloads: bool = False  # functions of one name are symbols of their own, and a call means the one that fits
    declared_members: bool = False  # code may only use the members of a value's declared type, and not a subclass's
    class_paths: bool = False  # for the module `NAMESPACE`, the locator gives the folders that a file sees, in order
    extensible: bool = False  # a definition may `extend` a type that is declared elsewhere
    prototypes: bool = False  # a function may be declared apart from its definition, and say more there
    marks_members: bool = False  # a member is exported only if it says so itself
    dereferences: bool = False  # a member that a value lacks is looked up on what it points at


class Language(Struct, frozen=True, eq=False):
    """Everything but the rules is loaded on demand, so that a query on a fresh index loads no grammar."""

    name: str
    suffixes: tuple[str, ...]
    grammars: tuple[str, ...]  # the distributions that hold them
    manifests: str  # a regular expression for the files that its locator or its server reads, besides the sources
    test_files: tuple[str, ...]  # gitignore patterns
    harness: Harness
    rules: Rules
    lowering: Callable[[str], type[Lowering]]  # for a file name's suffix
    locator: Callable[[View], Locator]
    server: Server | None  # the built-in one; a user may name another
    calling: Callable[[], Calling]
    syntax: Callable[[], Syntax]
    # Regular expressions for the files whose exports, and whose imports, are offered to users outside the repository.
    public_exports: str
    public_imports: str = "(?!)"
    folder_module: str = ""  # the name of a file that stands for its folder, if `public_imports` does not match it
    embedded_suffixes: tuple[str, ...] = ()  # those of `suffixes` whose code `Lowering.carve` takes out
    ignored_manifests: tuple[str, ...] = ()  # globs from the root, for those that a build writes and git ignores
    unread_suffixes: tuple[str, ...] = ()  # of files that hold this language in a form that is not read
    stub_suffixes: tuple[str, ...] = ()  # of files that give its server the types of other code
    asset_suffixes: tuple[str, ...] = ()  # what an import adds to name a file that is not code; "" for nothing
    moving: Callable[[Move], ImportFixer] | None = None  # without it, only the server mends imports after a move
    debugger: Callable[[], Adapter] | None = None
    declared_encoding: Callable[[bytes], str] | None = None

    runners: Mapping[str, str] = {}  # for each name of `--runner`, its `module:Class` in the language's folder
    possible_test_files: str = "(?!)"  # a regular expression for files that are tests only if they hold a sure one
    test_settings: str = "(?!)"  # and for the names of the files that tell its runners what to collect
    conventions: Callable[[str, str], Conventions] | None = None  # reads such a file, given its path and its text
    frameworks: tuple[str, ...] = ()  # modules of `frameworks/`; its lowering takes its hooks from the same
    # Its own choice among overloads that take a call's arguments, each given with its explicit receivers.
    better_overloads: Callable[[], Chooser] | None = None
    providers: Callable[[], Mapping[str, Provider]] = dict  # for the `Provided` expressions that only it makes

    @property
    def prelude(self) -> str:
        """The path under which the built-in types are indexed. No file can have it."""
        return f"/{self.name}/prelude{self.suffixes[0]}"

    def provider(self, name: str) -> Provider:
        return providers_of(self).get(name) or self.providers()[name]

    def runner(self, name: str) -> type[Runner]:
        from pkgutil import resolve_name

        return resolve_name(f"impact.indexer.languages.{self.name}.{self.runners[name]}")

    def read_prelude(self) -> bytes:
        return Path(__file__).parent.with_name(self.name).joinpath("prelude.txt").read_bytes()
