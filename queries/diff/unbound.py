"""Names that an edit begins to use, and that nothing in their file binds."""

from __future__ import annotations

from collections.abc import Iterator

from ...graph.confidence import confidence_of
from ...graph.evidence import Rule
from ...graph.model import symbol_id
from ...indexer.expressions import Builtin, Free
from ...indexer.facts import Mention
from ...indexer.languages import is_source
from ...indexer.resolver import listings
from ...indexer.resolver.values import Foreign
from ...indexer.text import column_of
from ...indexer.versions.version import Version
from ..answers import Break


def missing_imports(before: Version, after: Version, path: str) -> Iterator[Break]:
    """Only those that the repository defines elsewhere: another may be a global that we do not know."""
    if not is_source(path) or path not in after.digests:
        return
    file, evaluator = after.view.file(path), after.linker.evaluator
    known = before.view.file(path).nodes if path in before.digests else {}
    if file.facts.problem or any(not evaluator.modules.places(file, star) for star in file.facts.stars):
        return
    lines, calling = after.text(path).split("\n"), file.language.calling()
    for reference in file.facts.references:
        node = file.nodes.get(reference.expr)
        if not isinstance(node, Free | Builtin) or reference.expr in known or reference.mention == Mention.FIXTURE:
            continue
        if calling.is_builtin(node.name) or not all(
            type(each) is Foreign for each in evaluator.lookup(file, reference.expr)
        ):
            continue
        if homes := after.view.posted(listings.globals_named(file.language, node.name)):
            yield Break(
                path=path,
                line=reference.line,
                symbol=homes[0].id,
                source=symbol_id(path, reference.source),
                rule="missing-import",
                reason=f"`{node.name}` is not imported; it is defined in `{homes[0].file.path}`",
                confidence=confidence_of(Rule.GLOBAL),
                text=lines[reference.line - 1].strip()[:200],
                column=column_of(lines[reference.line - 1], reference.byte),
            )
