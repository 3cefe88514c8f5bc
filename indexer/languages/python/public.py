"""What a Python package offers: `__all__`, or else the names without an underscore that a module defines."""

import re
from collections.abc import Iterator, Sequence

from ...facts import MODULE, Mention
from ...facts.expressions import Declared, Import, Union
from ...folders import folder_of
from ...resolver.values import Module
from ...resolver.view import Declaration, File
from ..base.public import PublicName, PublicNames, symbols_among
from ..base.trees import ancestors, field, text_of

_TOOLS = re.compile(r"(?:.*/)?(?:setup|conftest|noxfile|manage|tasks|__main__)\.py")
_NO_PROMISE = ("__all__", "__slots__", "__doc__", "__module__", "__repr__", "__dir__", "__del__")


class PythonNames(PublicNames):
    def top_level(self, files: Sequence[File]) -> Iterator[PublicName]:
        own = list(filter(self.is_of_the_library, files))
        imported = dict.fromkeys(other for file in own for other in self._imported_by(file) if other.is_test)
        modules = {file: self._module_name(file.path) for file in (*own, *imported)}  # `tests.py` may be no tests
        # Beside packages, a lone file is a script.
        has_packages = any(file.path.endswith("__init__.py") for file in modules)
        for file, name in modules.items():
            is_installed = "." in name or file.path.endswith("__init__.py") or folder_of(file.path) == "src/"
            if (is_installed or not has_packages) and all(map(_is_public, name.split("."))):
                yield PublicName(name, self.program.evaluator.modules.files_of(file.language, file.path))
                yield from self._names_in(file, name)

    def is_of_the_library(self, file: File) -> bool:
        return file.path.endswith(".py") and not _TOOLS.fullmatch(file.path) and super().is_of_the_library(file)

    def _imported_by(self, file: File) -> Iterator[File]:
        uses = (each for each in file.facts.references if each.mention == Mention.IMPORT)
        for item in (item for each in uses for item in self.program.evaluator.lookup(file, each.expr)):
            if type(item) is Module and self.view.is_file(item.place):
                yield self.view.file(item.place)

    def _module_name(self, path: str) -> str:
        *folders, stem = path.removesuffix(".py").split("/")
        marked = (at for at in range(len(folders)) if self.view.is_file("/".join([*folders[: at + 1], "__init__.py"])))
        start = folders.index("src") + 1 if "src" in folders else next(marked, len(folders))
        return ".".join([*folders[start:], stem]).removesuffix(".__init__")

    def _names_in(self, file: File, module: str) -> Iterator[PublicName]:
        modules, listed = self.program.evaluator.modules, file.facts.public
        is_a_face = file.path.endswith("__init__.py")
        for name in dict.fromkeys([*(listed or ()), *self._bound_in(file, set())]):
            items = modules.member(file.language, file.path, name)
            symbols = symbols_among(items)
            is_own = self._is_defined(file, name) or (is_a_face and bool(symbols))
            is_promised = name in listed if listed is not None else is_own and _is_public(name)
            is_promised = is_promised or name == "__version__"
            if not any(type(each) is Module for each in items):
                yield PublicName(f"{module}.{name}", symbols, is_promised)

    def _bound_in(self, file: File, seen: set[File]) -> Iterator[str]:
        seen.add(file)
        yield from file.facts.members.get(MODULE, ())
        yield from file.facts.members.get(file.rules.missing_method, ())
        places = (
            place for star in file.facts.stars for place in self.program.evaluator.modules.places(file, star) or ()
        )
        for other in (self.view.file(place) for place in places if self.view.is_file(place)):
            if other not in seen and not other.is_prelude:
                yield from other.facts.public if other.facts.public is not None else self._bound_in(other, seen)

    def _is_defined(self, file: File, name: str) -> bool:
        node = file.nodes.get(file.facts.members.get(MODULE, {}).get(name, 0))
        options = [file.nodes.get(each) for each in node.options] if type(node) is Union else [node]
        own = [self.view.declaration(file, each.qualified_name) for each in options if type(each) is Declared]
        return any(each and self._is_meant_to_stay(each) for each in own) and not any(
            type(each) is Import for each in options
        )

    def _is_meant_to_stay(self, symbol: Declaration) -> bool:
        """The variable of a loop is not, nor is what runs only in a script."""
        node = self.program.node_of(symbol) if symbol.is_symbol else None
        if node is None or node.type in ("for_statement", "as_pattern_target"):
            return False
        return not any("__main__" in text_of(field(each, "condition")) for each in ancestors(node))

    def is_public_member(self, member: Declaration) -> bool:
        return _is_public(member.name) or (member.name.endswith("__") and member.name not in _NO_PROMISE)

    def names_parameters(self) -> bool:
        return True


def _is_public(name: str) -> bool:
    return name.isidentifier() and not name.startswith("_")


PUBLIC = PythonNames
