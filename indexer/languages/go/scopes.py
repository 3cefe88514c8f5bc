"""The files of a folder are one package, and share one scope."""

from collections.abc import Iterator

from ...facts import MODULE, FileFacts, Trait
from ...folders import folder_of
from ...resolver.listings import package_member
from ...resolver.modules import Modules
from ...resolver.rules import SourceLanguage
from ...resolver.scopes import Scopes
from ...resolver.values import Items, Module
from ...resolver.view import Declaration, File, View


class PackageScopes(Scopes):
    def package_of(self, path: str) -> str:
        return folder_of(path)

    def postings(self, path: str, facts: FileFacts) -> Iterator[tuple[str, str]]:
        if facts.package:
            folder = folder_of(path)
            if _is_importable(facts.package):
                yield _package_names(folder), facts.package
            for owner, members in facts.members.items():
                yield from ((package_member(folder, owner, name), facts.package) for name in members)

    def free(self, modules: Modules, file: File, name: str) -> Items:
        return (
            _beside(modules, file, MODULE, name)
            or modules.starred(file, name)
            or _unnamed_import(modules, file, name)
            or modules.builtin(file.language, name)
        )

    def in_folder(self, modules: Modules, language: SourceLanguage, folder: str, name: str) -> Items:
        return _in_package(modules, folder.removeprefix("./"), None, MODULE, name)

    def files_in(self, view: View, folder: str) -> list[str]:
        return [path for path, _ in view.postings(_package_names(folder))]

    def type_named(self, modules: Modules, file: File, qualified_name: str) -> Declaration | None:
        if found := super().type_named(modules, file, qualified_name):
            return found
        return next(
            (each for each in _beside(modules, file, MODULE, qualified_name) if type(each) is Declaration), None
        )

    def in_type(self, modules: Modules, owner: Declaration, name: str) -> Items:
        """Any file of the package may declare a method."""
        if owner.file.is_prelude or owner.traits & (Trait.LOCAL | Trait.ANONYMOUS):
            return super().in_type(modules, owner, name)
        return _beside(modules, owner.file, owner.qualified_name, name)


def _package_names(folder: str) -> str:
    return f"package names {folder.removeprefix('./')}"


def _is_importable(package: str) -> bool:
    """A folder may also hold its tests, and a program that generates its code, as packages of their own."""
    return package != "main" and not package.endswith("_test")


def _beside(modules: Modules, file: File, owner: str, name: str) -> Items:
    return _in_package(modules, folder_of(file.path), modules.view.header(file).package, owner, name)


def _in_package(modules: Modules, folder: str, package: str | None, owner: str, name: str) -> Items:
    """Without `package`, as an importer sees the folder."""
    found: Items = ()
    for path, declared_in in modules.view.postings(package_member(folder, owner, name)):
        file = modules.view.file(path)
        is_visible = declared_in == package if package else _is_importable(declared_in)
        if is_visible and (expr := modules.view.member(file, owner, name)) is not None:
            found += modules.evaluator.lookup(file, expr)
    return found


def _unnamed_import(modules: Modules, file: File, name: str) -> Items:
    """`import "shop/v2"` binds whichever name the `package` lines of that folder give."""
    for module in modules.view.header(file).unnamed_imports:
        for place in modules.places(file, module) or ():
            if any(package == name for _, package in modules.view.postings(_package_names(place))):
                return (Module(place),)
    return ()
