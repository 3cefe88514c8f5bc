"""The public interface of one version, in one language."""

from collections import defaultdict
from functools import cached_property

from ...graph.model import Kind
from ...indexer.facts import Trait
from ...indexer.folders import is_elsewhere
from ...indexer.languages.base.language import Language
from ...indexer.languages.base.program import Program
from ...indexer.pipeline.versions.version import Version
from ...indexer.resolver import Declaration

Namesakes = dict[str, list[Declaration]]


class Surface:
    def __init__(self, version: Version, language: Language) -> None:
        self.version, self.language = version, language
        self.program = Program(version.linker.evaluator, version.root)
        self.rules = language.public_names(self.program, language.exports.files)
        self._files = [
            file for file in version.source_files() if file.language is language and not is_elsewhere(file.path)
        ]
        self.names: Namesakes = defaultdict(list)
        self.promised: set[str] = set()
        for name, symbols, is_promised in self.rules.top_level(self._files):
            self.names[name] += [each for each in symbols if each not in self.names[name]]
            self.promised.update([name] if is_promised else [])

    def members(self, owner: Declaration) -> Namesakes:
        """The public ones, with those that it inherits. Overloads add up, and an override hides its base."""
        found: Namesakes = {}
        for holder in self.program.hierarchy.mro(owner).types if owner.kind != Kind.MODULE else ():
            for name, own in self._by_owner.get(holder, {}).items():
                inherited = found.setdefault(name, [])
                if not inherited or owner.file.rules.overloads:
                    erasures = {each.definition.signature.erasure for each in inherited}
                    inherited += [each for each in own if each.definition.signature.erasure not in erasures]
        return found

    @cached_property
    def _by_owner(self) -> dict[Declaration, Namesakes]:
        """A method may be in another file than its type, and the fields of an alias belong to a nameless type."""
        found: dict[Declaration, Namesakes] = defaultdict(lambda: defaultdict(list))
        view, hierarchy = self.version.view, self.program.hierarchy
        for file in (each for each in self._files if not each.is_test):
            for name, place in file.facts.places.items():
                member = view.declaration(file, name)
                owner = member and not member.traits & Trait.LOCAL and hierarchy.owner_of(member)
                if member and owner and self.rules.is_public_member(member):
                    is_nameless = not owner.is_symbol and not owner.definition.extends
                    found[(is_nameless and view.declaration(file, place.parent)) or owner][member.name].append(member)
        return found
