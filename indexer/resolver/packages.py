"""Ties the uses of an external module to the package that a manifest declares for it."""

from collections.abc import Iterator

from ...graph.evidence import Rule
from ...graph.model import Use
from ..facts import Mention, Reference
from ..facts.expressions import Attribute, Import
from ..folders import folder_of
from .listings import packages_named
from .memo import memoized
from .part import Part
from .rules import SourceLanguage
from .targets import Target
from .view import Declaration, File


class Packages(Part):
    def uses(self, file: File, references: list[Reference]) -> Iterator[tuple[Reference, Target]]:
        """The first import of each package, and its first use in each symbol."""
        nodes = file.nodes
        imported = (nodes.get(each.expr) for each in references if each.mention == Mention.IMPORT)
        modules = {each.module for each in imported if type(each) is Import}
        declared = {module: found for module in modules if (found := self._of_module(file, module))}
        seen: set[tuple[str, bool, Declaration]] = set()
        for reference in references if declared else ():
            node = nodes.get(reference.expr)
            while type(node) is Attribute:
                node = nodes.get(node.of)
            is_import = reference.mention == Mention.IMPORT
            for package in declared.get(node.module, ()) if type(node) is Import else ():
                if (key := (reference.source, is_import, package)) not in seen:
                    seen.add(key)
                    yield reference, Target(Use.IMPORT if is_import else Use.REFERENCE, package, 0, Rule.IMPORT)

    def _of_module(self, file: File, module: str) -> list[Declaration]:
        """The manifests in the folders above a file speak for it. If none does, any may."""
        found = self._declared(file.language, module)
        if not found or self.evaluator.modules.places(file, module) not in ((), (file.language.prelude,)):
            return []
        return [each for each in found if file.path.startswith(folder_of(each.file.path))] or found

    @memoized()
    def _declared(self, language: SourceLanguage, module: str) -> list[Declaration]:
        names = self.evaluator.modules.locator(language).package_names(module)
        return next(filter(None, (self.view.posted(packages_named(language.ecosystem, each)) for each in names)), [])
