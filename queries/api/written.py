"""The defaults and the annotations of a function, as its two versions write them."""

import re
from collections.abc import Iterator, Mapping

from tree_sitter import Node

from ...graph.model import Kind
from ...indexer.facts import Parameter, Trait
from ...indexer.languages.base.checker import Checker
from ...indexer.languages.base.sure_types import Basic, SureType, Written, spelled
from ...indexer.languages.base.trees import children, field, text_of
from ...indexer.resolver import Declaration
from .signatures import Finding
from .surface import Surface

_LONGEST_VALUE = 40


class WrittenParts:
    def __init__(self, old: Surface, new: Surface) -> None:
        self._old, self._new = old, new

    def of_function(self, was: Declaration, now: Declaration, successors: Mapping[int, Parameter]) -> Iterator[Finding]:
        old, new = _Function(self._old, was), _Function(self._new, now)
        has_compiler = self._new.language.calling.is_typed(now.file.path)  # then any other type counts, sure or not
        for at, parameter in successors.items():
            name = was.definition.parameters[at].name
            before, after = old.default(name), new.default(parameter.name)
            if before and after and _bare(before) != _bare(after):
                is_short = max(len(before), len(after)) <= _LONGEST_VALUE and "`" not in before + after
                which = f" (`{before}` is now `{after}`)" if is_short else ""
                yield "default", f"has another default for `{name}`{which}"
            if not has_compiler and (lost := new.unfitting(old.taken(name), new.taken(parameter.name))):
                yield "parameter-type", f"no longer takes `{spelled(lost)}` for `{name}`"
        if not has_compiler and (gained := new.unfitting(new.given(), old.given())):
            yield "result-type", f"may now return `{spelled(gained)}`"


class _Function:
    def __init__(self, surface: Surface, symbol: Declaration) -> None:
        language, self._file = surface.language, symbol.file
        self._checker = (language.checker or Checker)(surface.program, language.syntax, symbol.file)
        self._node = self._checker.function_of(symbol)
        entries = children(field(self._node, "parameters")) if self._node else []
        declarators = (each for entry in entries for each in language.syntax.declarators(entry))
        self._parameters: dict[str, Node] = {text_of(each.name): each.node for each in declarators}
        if symbol.traits & Trait.RECORD:
            fields = (
                (each.name, surface.program.node_of(each)) for each in surface.program.members(symbol, Kind.FIELD)
            )
            self._parameters = {name: node for name, node in fields if node}

    def default(self, name: str) -> str:
        entry = self._parameters.get(name)
        has_value = entry is not None and any(each.type == "=" for each in entry.children)
        return " ".join(text_of(entry.children[-1]).split()) if entry and has_value else ""

    def taken(self, name: str) -> SureType:
        entry = self._parameters.get(name)
        return self._checker.taken_by(Written(self._file, field(entry, "type")), entry) if entry else []

    def given(self) -> SureType:
        return self._checker.given_by(self._node) if self._node else []

    def unfitting(self, given: SureType, wanted: SureType) -> SureType:
        """Only basic types are compared, since a class of one version is none of the other's."""
        basics = [each for each in given if isinstance(each, Basic)]
        return [one for one in basics if wanted and not any(self._checker.fits(one, other) for other in wanted)]


def _bare(value: str) -> str:
    """Without what a formatter or another import changes."""
    return re.sub(r"""\b[A-Za-z_]\w*\.(?=[A-Za-z_])|\s|,(?=\s*[)\]}])|\bu(?=")""", "", value.replace("'", '"'))
