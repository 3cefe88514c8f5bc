"""What a C or C++ library offers: all that its headers declare. If it has an `include` folder, only those there."""

from collections.abc import Iterator, Sequence

from ...facts import Mention
from ...facts.expressions import Declared
from ...resolver.view import File
from ..base.public import PublicName, PublicNames, is_beside_a_library, symbols_among

_HEADERS = (".h", ".hh", ".hpp", ".hxx")


class CppNames(PublicNames):
    def top_level(self, files: Sequence[File]) -> Iterator[PublicName]:
        headers = [each for each in files if each.path.endswith(_HEADERS) and not each.is_test]
        for file in list(filter(self.is_of_the_library, headers)) or headers:
            if not is_beside_a_library(file.path):
                yield from (PublicName(self.full_name(each), [each]) for each in self.declared_in(file))
                yield from self._prototypes(file)

    def _prototypes(self, file: File) -> Iterator[PublicName]:
        """Each stands for its definition."""
        for each in file.facts.references:
            if each.mention == Mention.IMPORT and type(file.nodes.get(each.call)) is Declared:
                found = symbols_among(self.program.evaluator.lookup(file, each.expr))
                yield from (PublicName(self.full_name(it), [it]) for it in found if it.definition.owner is None)


PUBLIC = CppNames
