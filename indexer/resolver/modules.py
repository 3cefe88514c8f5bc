"""Names at the level of files: imports, re-exports, package scope and built-ins."""

from __future__ import annotations

from typing import TYPE_CHECKING

from msgspec.structs import replace

from ..facts import MODULE, NAMESPACE, WHOLE_MODULE, Parameter, Reference, Trait
from ..facts.expressions import Call, Declared, Import
from ..folders import folder_of, folders_above
from . import listings
from .memo import STEP, memoized
from .overloads import take_the_same, without_stand_ins
from .rules import Locator, SourceLanguage
from .signatures import fits
from .values import ANYTHING, CLOSED, EXTERNAL_NAME, OPAQUE, Items, Module, external
from .view import Declaration, File

if TYPE_CHECKING:
    from .evaluator import Evaluator


class Modules:
    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        self.view = evaluator.view
        self.memo = evaluator.memo
        self._locators: dict[SourceLanguage, Locator] = {}

    def locator(self, language: SourceLanguage) -> Locator:
        if language not in self._locators:
            self._locators[language] = language.rules.locator(self.view)
        return self._locators[language]

    def places(self, file: File, module: str) -> tuple[str, ...] | None:
        if not module:
            return (file.path,)
        places = self.locator(file.language).locate(file.path, module)
        return (file.language.prelude,) if places == () and module in file.rules.prelude_modules else places

    @memoized(STEP)
    def imported(self, file: File, module: str, name: str) -> Items:
        places = self.places(file, module)
        if places is None:
            return ANYTHING
        if not places:
            return (CLOSED if module in file.rules.closed_modules else external(name),)
        modules = tuple(map(Module, places))
        if not name:
            return modules
        if name == WHOLE_MODULE and (whole := self.member(file.language, places[0], name)):
            return whole + modules  # names may be added to it afterwards
        # A package that imports its own submodule must not find the name that this very import binds.
        if module and places == (file.path,) and (found := self._submodules(file.language, file.path, name)):
            return found
        found = tuple(item for place in places for item in self.member(file.language, place, name))
        if found:
            return found
        if name in (WHOLE_MODULE, "default"):  # the two module systems of JavaScript, each importing the other
            return self.member(file.language, places[0], WHOLE_MODULE) or modules
        return (external(name) if places[0] == file.language.prelude or places[0].endswith("/") else OPAQUE,)

    @memoized(STEP)
    def member(self, language: SourceLanguage, place: str, name: str) -> Items:
        """What `module.name` is. Empty if the module has no such name."""
        if place.startswith(NAMESPACE):
            return self._in_namespace(language, place.removeprefix(NAMESPACE), name)
        if place.endswith("/"):
            if language.rules.package_wide:
                return self.in_package(place.removeprefix("./"), None, MODULE, name)
            return self._submodules(language, place, name)
        file = self.view.file(place)
        found = self._own(file, name)
        if not found and name != WHOLE_MODULE:
            found = self._starred(file, name) or self._of_whole(file, name) or self._submodules(language, place, name)
        return found

    @memoized(STEP)
    def shared(self, file: File, namespace: str, name: str) -> Items:
        """Of equal declarations in several files, as in the modules of one build, the nearest are meant."""
        if not name:
            return (Module(NAMESPACE + namespace),)
        items = self.member(file.language, NAMESPACE + namespace, name)
        found = [each for each in items if type(each) is Declaration and (file.is_test or not each.file.is_test)]
        if not found:
            return tuple(each for each in items if type(each) is not Declaration) or (external(name),)

        has_twins = len({each.file for each in found}) > 1 and file.rules.class_paths
        visible = (self.locator(file.language).locate(file.path, NAMESPACE) or ()) if has_twins else ()

        def nearness(each: Declaration) -> tuple[bool, int, int]:
            rank = next((at for at, folder in enumerate(visible) if each.file.path.startswith(folder)), len(visible))
            return (
                each.file is file,
                -rank,
                len(set(folders_above(folder_of(file.path))) & set(folders_above(each.file.path))),
            )

        def is_twin(one: Declaration, other: Declaration) -> bool:
            return _likeness(one) == _likeness(other) and one.file is not other.file

        return tuple(
            each
            for each in found
            if not any(is_twin(each, other) and nearness(other) > nearness(each) for other in found)
        )

    def _posted(self, language: SourceLanguage, namespace: str, name: str) -> Items:
        posted = self.view.postings(listings.shared_name(language, namespace, name))
        found: Items = ()
        for file in map(self.view.file, [path for path, _ in posted] or [language.prelude]):
            if (expr := self.view.member(file, NAMESPACE + namespace, name)) is not None:
                found += self.evaluator.lookup(file, expr)
        return found

    def _in_namespace(self, language: SourceLanguage, namespace: str, name: str) -> Items:
        if found := self._posted(language, namespace, name):
            return without_stand_ins(found)
        inner = f"{namespace}.{name}".lstrip(".")
        built_in = self.view.file(language.prelude).facts.members
        exists = self.view.postings(listings.namespace_named(language, inner)) or any(
            f"{owner}.".startswith(f"{NAMESPACE}{inner}.") for owner in built_in
        )
        return (Module(NAMESPACE + inner),) if exists else ()

    @memoized(STEP)
    def namesakes(self, declaration: Declaration) -> tuple[Declaration, ...]:
        """All that is declared under its name in its type or its shared namespace, prototypes included."""
        file, hierarchy = declaration.file, self.evaluator.hierarchy
        if (owner := hierarchy.owner_of(declaration)) is not None and owner.is_symbol:
            parts = [each for each in hierarchy.mro(owner).types if each is owner or self._is_part(each, owner)]
            is_constructor = declaration.name == owner.name and file.rules.constructors
            return hierarchy.definers(parts, file.rules.constructors[0] if is_constructor else declaration.name)
        found: Items = ()
        for home in file.facts.members:
            expr = self.view.member(file, home, declaration.name) if home.startswith(NAMESPACE) else None
            if expr is not None and declaration in self.evaluator.lookup(file, expr):
                found += self._posted(file.language, home.removeprefix(NAMESPACE), declaration.name)
        return tuple(each for each in found if type(each) is Declaration)

    def _is_part(self, part: Declaration, whole: Declaration) -> bool:
        extended = self.evaluator.hierarchy.extended_by(part) if part.definition.extends else None
        return extended is not None and extended.declaration is whole

    def prototypes(self, definition: Declaration) -> list[Declaration]:
        """They may say what a definition does not repeat, such as defaults."""
        if not definition.file.rules.prototypes or definition.traits & Trait.PROTOTYPE:
            return []
        namesakes = self.namesakes(definition)
        return [each for each in namesakes if each.traits & Trait.PROTOTYPE and take_the_same(definition, each)]

    def prototype_at(self, file: File, reference: Reference) -> Declaration | None:
        node = file.nodes.get(reference.call)
        return self.view.declaration(file, node.qualified_name) if type(node) is Declared else None

    def parameters(self, function: Declaration) -> tuple[Parameter, ...]:
        """As callers see them: with the defaults that its prototypes give."""
        declared = [each.definition.parameters for each in (function, *self.prototypes(function))]
        return tuple(
            replace(same[0], optional=any(each.optional for each in same)) for same in zip(*declared, strict=True)
        )

    def accepts(self, function: Declaration, call: Call, skip: int = 0) -> bool:
        """Whether the call could be one of this function, by any of its declarations."""
        return fits(function, call, skip) or any(fits(each, call, skip) for each in self.prototypes(function))

    def _own(self, file: File, name: str) -> Items:
        expr = self.view.member(file, MODULE, name)
        return () if expr is None else self.evaluator.lookup(file, expr) or ANYTHING

    def _submodules(self, language: SourceLanguage, place: str, name: str) -> Items:
        return tuple(map(Module, self.locator(language).submodule(place, name)))

    def _of_whole(self, file: File, name: str) -> Items:
        if not file.rules.shared_globals or (expr := self.view.member(file, MODULE, WHOLE_MODULE)) is None:
            return ()
        wholes = self.evaluator.evaluate(file, expr)
        return tuple(item for whole in wholes for item in self.evaluator.members_of(file.language, whole, name) or ())

    def _starred(self, file: File, name: str) -> Items:
        for module in self.view.header(file).stars:
            for place in self.places(file, module) or ():
                if self._is_public(place, name) and (found := self.member(file.language, place, name)):
                    return found
        return ()

    def _is_public(self, place: str, name: str) -> bool:
        if place.endswith("/"):
            return True
        file = self.view.file(place)
        if (public := self.view.header(file).public) is not None:
            return name in public
        return name != "default" and not (file.rules.private_prefix and name.startswith(file.rules.private_prefix))

    def in_package(self, folder: str, package: str | None, owner: str, name: str) -> Items:
        """A name that any file of a folder may declare. Without `package`, as an importer sees the folder."""
        found: Items = ()
        for path, declared_in in self.view.postings(listings.package_member(folder, owner, name)):
            file = self.view.file(path)
            visible = declared_in == package if package else listings.is_importable(declared_in)
            if visible and (expr := self.view.member(file, owner, name)) is not None:
                found += self.evaluator.lookup(file, expr)
        return found

    @memoized(STEP)
    def free(self, file: File, name: str) -> Items:
        header = self.view.header(file)
        if not file.rules.package_wide:
            return self._own(file, name) or self._starred(file, name) or self.builtin(file.language, name)
        return (
            self.in_package(folder_of(file.path), header.package, MODULE, name)
            or self._starred(file, name)
            or self._unnamed_import(file, name)
            or self.builtin(file.language, name)
        )

    def _unnamed_import(self, file: File, name: str) -> Items:
        for module in self.view.header(file).unnamed_imports:
            for place in self.places(file, module) or ():
                declared = self.view.postings(listings.package_names(place.removeprefix("./")))
                if any(package == name for _, package in declared):
                    return (Module(place),)
        return ()

    @memoized(STEP)
    def builtin(self, language: SourceLanguage, name: str) -> Items:
        found = self._own(self.view.file(language.prelude), name)
        if not found and language.rules.shared_globals:
            found = tuple(each for each in self.view.posted(listings.ambient_named(name)) if not each.file.is_test)
        return found or (external(name),)

    def is_undefined(self, file: File, node: object, items: Items) -> bool:
        """Whether a name leads nowhere, though the repository may well define it."""
        if type(node) is Import:
            return items == ANYTHING and bool(node.name)
        return file.rules.shared_globals and items == (EXTERNAL_NAME,)

    def files_of(self, language: SourceLanguage, place: str) -> list[Declaration]:
        """The modules that an import of a place loads."""
        if place.startswith(NAMESPACE):
            paths = []
        elif not place.endswith("/"):
            paths = [place]
        elif language.rules.package_wide:
            paths = [path for path, _ in self.view.postings(listings.package_names(place.removeprefix("./")))]
        else:
            paths = []
        files = [file for file in map(self.view.file, paths) if not (file.is_test and place.endswith("/"))]
        return [module for file in files if (module := self.view.declaration(file, MODULE))]


def _likeness(declaration: Declaration) -> tuple[object, ...]:
    definition = declaration.definition
    return (
        definition.kind,
        definition.signature.erasure,
        len(definition.type_parameters),
        definition.traits & Trait.PART,
    )
