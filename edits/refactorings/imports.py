"""Takes names out of imports and lists of exports."""

from collections.abc import Collection, Iterator, Sequence

from tree_sitter import Node

from ...indexer.facts import MODULE
from ...indexer.languages.base.trees import ancestors, children
from ...indexer.resolver import member_key
from ...indexer.sources.kinds import language_of
from ...queries.snapshot import Snapshot
from ..document import Document
from ..workspace import Workspace
from .lists import Item, relist
from .refactoring import Refactoring
from .removal import remove_statements
from .source import SourceBuffer, Span, holds


def import_item_at(source: SourceBuffer, token: Node) -> Node | None:
    items = (item for statement in ancestors(token) for item in source.syntax.import_items(statement))
    return next((item for item in items if holds(item, token)), None)


def unused_imports(refactoring: Refactoring, source: SourceBuffer, removed: Sequence[Span]) -> Iterator[Node]:
    """Those that only the removed code used, unless other files get the name from this one."""
    for item in (item for statement in source.root.named_children for item in source.syntax.import_items(statement)):
        name = source.syntax.bound_name(item)
        uses = (
            [each for each in source.names(name) if not holds(item, each) and not source.is_key(each)] if name else []
        )
        spans = [*(each.byte_range for each in uses), *source.words(f'"{name}"'), *source.words(f"'{name}'")]
        spans = [span for span in spans if not item.start_byte <= span[0] < item.end_byte]
        if uses and all(any(start <= span[0] and span[1] <= end for start, end in removed) for span in spans):
            is_offered = name in source.file.facts.members.get(MODULE, ())
            if not (is_offered and refactoring.before.readers([member_key(source.path, MODULE, name)]) - {source.path}):
                yield item


def drop_unused_imports(refactoring: Refactoring, source: SourceBuffer, removed: Sequence[Span]) -> None:
    remove_statements(source, drop_items(source, list(unused_imports(refactoring, source, removed))))


def drop_idle_imports(snapshot: Snapshot, workspace: Workspace, earlier: Document) -> None:
    """Where an unused import is an error, takes out those whose last use an edit to that file has removed."""
    language = language_of(earlier.path)
    if language is None or language.calling.check_unused("") is None:
        return
    file = snapshot.version().view.file(earlier.path)
    before, source = SourceBuffer(earlier, file), SourceBuffer(workspace.document(earlier.path), file)
    items = (item for statement in source.root.named_children for item in source.syntax.import_items(statement))
    idle = [
        each
        for each in items
        if _is_used(before, name := source.syntax.bound_name(each)) and not _is_used(source, name)
    ]
    remove_statements(source, drop_items(source, idle))
    if source.changes:
        workspace.splice(earlier.path, source.splices())


def _is_used(source: SourceBuffer, name: str) -> bool:
    names = source.names(name) if name else ()
    return any(not source.is_key(each) and import_item_at(source, each) is None for each in names)


def drop_items(source: SourceBuffer, items: Collection[Node]) -> list[Node]:
    """Takes them out of their lists. Gives the statements and lines that have to go as a whole."""
    statements: list[Node] = []
    gone = set(items)
    for item in items:
        statement = [each for each in (item, *ancestors(item)) if item in source.syntax.import_items(each)][-1:]
        if statement and gone >= set(source.syntax.import_items(statement[0])):
            statements += statement
    left = {item for item in gone if not any(holds(statement, item) for statement in statements)}
    # A group that is left empty goes too: `import a, { b }` without `b`.
    groups = {each.parent for each in left if each.parent and source.syntax.import_items(each.parent)}
    emptied = {each for each in groups if left >= set(children(each))}
    left = emptied | {each for each in left if each.parent not in emptied}
    for parent in {each.parent for each in left if each.parent}:
        own = [each for each in parent.children if each.type == ","]
        entries = source.syntax.import_items(parent) if parent.child_by_field_name("name") else children(parent)
        if not own and len(entries) > 1:
            statements += [each for each in entries if each in left]
            continue
        brackets = [each for each in parent.children if each.type in tuple("([{}])")]
        inside = (
            (brackets[0].end_byte, brackets[-1].start_byte)
            if brackets
            else (entries[0].start_byte, entries[-1].end_byte)
        )
        relist(source, inside, entries, [Item.kept(each) for each in entries if each not in left])
    return list(dict.fromkeys(statements))
