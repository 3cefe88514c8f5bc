"""What a package offers: the exports of the files that its `package.json` leads to."""

from collections.abc import Iterator, Sequence

from ...facts import MODULE, WHOLE_MODULE
from ...resolver.values import Module
from ...resolver.view import File
from ..base.public import PublicName, PublicNames, is_beside_a_library, symbols_among
from .locator import NodeLocator

_DEEPEST = 3  # in `export * as name`


class TypeScriptNames(PublicNames):
    def top_level(self, files: Sequence[File]) -> Iterator[PublicName]:
        locator, paths = NodeLocator(self.view), [file.path for file in files if not file.is_test]
        manifests = [path for path in self.view.files_named("package.json") if not is_beside_a_library(path)]
        entries = [entry for manifest in manifests for entry in locator.entry_points(manifest, paths)]
        if not manifests:
            entries = [(file.path, file.path) for file in files if self.is_of_the_library(file)]
        for specifier, path in entries:
            yield from self._exports(self.view.file(path), specifier, 0)

    def _exports(self, file: File, prefix: str, depth: int) -> Iterator[PublicName]:
        for name in dict.fromkeys(self._names(file, set())):
            items = self.program.evaluator.modules.member(file.language, file.path, name)
            full_name = prefix if name == WHOLE_MODULE else f"{prefix}.{name}"
            yield PublicName(full_name, symbols_among(items))
            for each in items if depth < _DEEPEST else ():
                if type(each) is Module and self.view.is_file(each.place):
                    yield from self._exports(self.view.file(each.place), full_name, depth + 1)

    def _names(self, file: File, seen: set[File]) -> Iterator[str]:
        """With those of `export *`, which leaves the default out."""
        seen.add(file)
        yield from file.facts.members.get(MODULE, ())
        places = (
            place for star in file.facts.stars for place in self.program.evaluator.modules.places(file, star) or ()
        )
        for other in (self.view.file(place) for place in places if self.view.is_file(place)):
            if other not in seen:
                yield from (name for name in self._names(other, seen) if name != "default")


PUBLIC = TypeScriptNames
