"""What the resolver needs to know of a language."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Protocol

from msgspec import Struct

if TYPE_CHECKING:
    from .evaluator import Provider
    from .overloads import Chooser
    from .view import View


class SourceLanguage(Protocol):
    """The language of a file, as far as the resolver asks about it."""

    @property
    def name(self) -> str: ...

    @property
    def ecosystem(self) -> str:
        """Languages of one ecosystem, such as the JVM, see each other's declarations."""
        ...

    @property
    def prelude(self) -> str:
        """The path under which its built-in types are indexed."""
        ...

    @property
    def rules(self) -> Rules: ...

    def provider(self, name: str) -> Provider: ...

    def is_embedded(self, path: str) -> bool:
        """Whether the file holds code among other things, so that a language server cannot read it."""
        ...


class Locator:
    """Finds modules. A place is the path of a file, or of a folder with a slash at its end. This one finds none."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.memo = view.memo

    def locate(self, importer: str, module: str) -> tuple[str, ...] | None:
        """Where `module` is: nowhere if it is external, None if it should be in the repository but is not."""
        return ()

    def submodule(self, place: str, name: str) -> tuple[str, ...]:
        return ()

    def is_own(self, importer: str, module: str) -> bool:
        """Whether a module that is not found looks like the repository's own, and not like an external package."""
        return False


class Rules(Struct, frozen=True):
    """How names and members are looked up."""

    locator: Callable[[View], Locator] = Locator
    providers: Mapping[str, Provider] = {}  # for the `Provided` expressions that only this language makes
    string_type: str = ""
    tuple_type: str = ""
    protocols: Mapping[str, tuple[str, ...]] = {}  # the methods that each protocol calls, in order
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
    dereferences: bool = False  # a member that a value lacks is looked up on what it points at
    better_overloads: Chooser | None = None  # its own choice among the overloads that take a call's arguments
