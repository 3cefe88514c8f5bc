"""The names that a library offers to code outside its repository."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ....graph.model import Kind
from ...facts import Trait, Visibility
from ...resolver.values import Items
from ...resolver.view import Declaration, File
from .program import Program

_NO_LIBRARY = re.compile(r"(?:^|/)(?:docs?|examples?|samples?|demos?|benchmarks?|scripts|testdata|vendor)/")
_HOLDERS = (Kind.MODULE, Kind.NAMESPACE)


class PublicName(NamedTuple):
    name: str  # as an outside user spells it in full
    symbols: Sequence[Declaration]  # its overloads; none if it stands for something external
    is_promised: bool = True  # otherwise it can be used, but only happens to be there


class PublicNames:
    """As it stands: what is declared public, in a package of the files that `pattern` matches."""

    def __init__(self, program: Program, pattern: str) -> None:
        self.program, self.view, self._pattern = program, program.evaluator.view, pattern

    def top_level(self, files: Sequence[File]) -> Iterator[PublicName]:
        for file in filter(self.is_of_the_library, files):
            yield from (
                PublicName(self.full_name(each), [each]) for each in self.declared_in(file) if self.is_public(each)
            )

    def is_of_the_library(self, file: File) -> bool:
        return bool(re.fullmatch(self._pattern, file.path)) and not file.is_test and not is_beside_a_library(file.path)

    def declared_in(self, file: File) -> Iterator[Declaration]:
        """Without members and locals."""
        for name, place in file.facts.places.items():
            symbol, parent = self.view.declaration(file, name), file.facts.definitions.get(place.parent)
            is_outermost = symbol and symbol.definition.owner is None and parent and parent.kind in _HOLDERS
            if symbol and is_outermost and symbol.kind not in _HOLDERS and not symbol.traits & Trait.TEST_CODE:
                yield symbol

    def full_name(self, symbol: Declaration) -> str:
        return f"{symbol.file.facts.package}.{symbol.qualified_name.partition('#')[0]}".lstrip(".")

    def is_public(self, symbol: Declaration) -> bool:
        return bool(symbol.traits & Trait.EXPORTED)

    def is_public_member(self, member: Declaration) -> bool:
        return member.definition.visibility >= Visibility.PROTECTED

    def may_grow(self, owner: Declaration) -> bool:
        """Whether a type can gain a field or a variant, and all code outside still compiles."""
        return True

    def names_parameters(self) -> bool:
        """Whether a call may name them."""
        return False


def is_beside_a_library(path: str) -> bool:
    """Below `src`, a folder such as `example` may be part of a package's name."""
    return bool(_NO_LIBRARY.search(path.partition("src/")[0]))


def symbols_among(items: Items) -> list[Declaration]:
    return [each for each in items if type(each) is Declaration and each.is_symbol]
