"""What a server cannot know, so that its silence settles nothing."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice

from tree_sitter import Node

from ....graph.model import WITH_CODE
from ....indexer.facts import Reference
from ....indexer.facts.expressions import Argument, Call, Element, Expr
from ....indexer.languages.base.trees import ancestors, text_of
from ....indexer.pipeline.versions.version import Version
from ....indexer.resolver import File
from ....indexer.servers.checking import Check, ServerDiagnostic
from ....indexer.sources.kinds import language_in
from ...answers import Unverified
from ...comparison.interfaces import Aspect, InterfaceChange
from ..findings import statement_at

_WORD = re.compile(r"[^\W\d][\w$]*")
_OF_ANY_IMPORT = frozenset({"import", "from", "as", "type", "static", "use", "pub", "crate", "self", "super", "export"})
_IMPORT = re.compile(r"import_(?:spec|statement|from_statement|declaration)|use_declaration|export_statement")
_NAMES = ("identifier", "type_identifier", "package_identifier", "shorthand_property_identifier")
_MOST_PARTS = 200
_OF_A_CALL = (Aspect.ARGUMENTS, Aspect.CALLS)
# Where no compiler runs, a type checker has nothing to say of these.
_NEVER_ANNOTATED = (Aspect.INFERRED_RESULT, Aspect.KEYS, Aspect.VALUE, Aspect.CALLS, Aspect.VISIBILITY)


class Blindness:
    def __init__(self, version: Version, check: Check) -> None:
        self._version, self._check = version, check
        self._hidden, self._escaping = cache(self._hidden_names), cache(_escaping)
        self.lacks_dependencies = any(each.is_not_installed for it in check.after.values() for each in it.diagnostics)

    def why(self, place: Unverified, change: InterfaceChange) -> str:
        """Why a server that found nothing new here may have missed it. Empty if it cannot have."""
        line, file = place.line or 1, self._version.view.file(place.path)
        uses = [each for each in file.facts.references if each.line == line]
        own = [each for each in uses if each.byte == place.column - 1] or uses
        parts = list(_parts(file, (value for use in own for value in _arguments_in_doubt(file, use, change))))
        names = list(_names_in(self._deciding(place, change)))
        words = {*map(text_of, names), *(word for part in parts for word in _names_of(part))}
        if hidden := self.in_declaration(change) or min(words & self._hidden(place.path), default=""):
            return f"`{hidden}` is of a dependency that is not installed"
        starts = {(each.start_point[0] + 1, each.start_point[1]) for each in names} | {(line, place.column - 1)}
        if any((each.line, each.character) in starts for each in self._check.after[place.path].diagnostics):
            return "this had an error before, which may hide a new one"
        if language_in(file).calling.is_typed(file.path):
            return ""
        is_unknown = change.aspect in _NEVER_ANNOTATED or any(type(each) is Argument for each in parts)
        if change.aspect in (Aspect.RESULT, Aspect.TYPE):
            is_unknown = any(
                (each.call or each.expr) in self._escaping(file) and not _has_types(file, each) for each in own
            )
        return "too few types are written here to check it" if is_unknown else ""

    def in_declaration(self, change: InterfaceChange | None) -> str:
        """A type from a missing dependency that the change is about. To a server it fits anything."""
        return min(change.type_names & self._hidden(change.now.file.path), default="") if change else ""

    def in_text(self, path: str, text: str) -> str:
        return min(self._hidden(path).intersection(_WORD.findall(text)), default="")

    def _deciding(self, place: Unverified, change: InterfaceChange) -> Node | None:
        """The code whose types decide whether the use fits: its arguments, or else its whole statement."""
        line, column = place.line or 1, place.column - 1
        name = self._version.root(place.path).named_descendant_for_point_range((line - 1, column), (line - 1, column))
        around = ancestors(name) if name else ()
        lists = (each.child_by_field_name("arguments") for each in islice(around, 2))
        arguments = next(filter(None, lists), None) if change.aspect in _OF_A_CALL else None
        return arguments or statement_at(self._version, place.path, line, column)

    def _hidden_names(self, path: str) -> set[str]:
        """Those that a file imports from what is not installed."""
        report = self._check.after.get(path)
        missing = (each for each in (report.diagnostics if report else ()) if each.is_not_installed)
        return {word for each in missing for word in _WORD.findall(self._import_at(path, each))} - _OF_ANY_IMPORT

    def _import_at(self, path: str, error: ServerDiagnostic) -> str:
        at = error.line - 1, error.character
        node = self._version.root(path).named_descendant_for_point_range(at, at)
        around = (node, *ancestors(node)) if node else ()
        statement = next((each for each in around if _IMPORT.fullmatch(each.type)), None)
        if statement is None or statement.child_by_field_name("declaration"):
            return text_of(node) if node and node.type in _NAMES else ""  # such as a global of Node
        # The name of a module binds nothing, unless it is all that is written.
        module = statement.child_by_field_name("module_name") or statement.child_by_field_name("source")
        return text_of(statement).replace(text_of(module), "", 1)


def _names_in(code: Node | None) -> Iterator[Node]:
    """Without those in the bodies of functions and loops, and without members."""
    todo = [code] if code else []
    while todo:
        if (node := todo.pop()).type in _NAMES:
            yield node
        skipped = [node.child_by_field_name(name) for name in ("body", "consequence", "alternative", "attribute")]
        is_literal = node.type in ("composite_literal", "struct_expression")  # whose `body` has their fields
        todo += [each for each in node.named_children if is_literal or each not in skipped]


def _arguments_in_doubt(file: File, use: Reference, change: InterfaceChange) -> list[Expr]:
    call = file.nodes.get(use.call)
    if type(call) is not Call or change.aspect is not Aspect.ARGUMENTS:
        return []
    names = [each.name for each in change.now.definition.parameters]
    given = [*zip(names, call.arguments, strict=False), *call.keywords]
    return [value for name, value in given if name in change.names or name not in names]


def _parts(file: File, exprs: Iterable[Expr]) -> Iterator[object]:
    """A local variable stands for its value, so these lead back to where each value comes from."""
    todo, seen = list(exprs), set[Expr]()
    while todo and len(seen) < _MOST_PARTS:
        if (expr := todo.pop()) not in seen and (node := file.nodes.get(expr)) is not None:
            seen.add(expr)
            yield node
            todo += [getattr(node, name) for name in ("of", "callee", "type", "preferred") if hasattr(node, name)]
            todo += getattr(node, "options", ())


def _names_of(node: object) -> list[str]:
    return [] if hasattr(node, "of") else _WORD.findall(getattr(node, "name", "") or getattr(node, "module", ""))


def _escaping(file: File) -> set[Expr]:
    """The values that are returned, stored or passed on. Where no type is written for them, a checker loses them."""
    calls = [node for node in file.nodes.values() if type(node) is Call]
    todo = [
        *file.facts.values.values(),
        *(value for each in calls for value in (*each.arguments, *dict(each.keywords).values())),
    ]
    found = set[Expr]()
    while todo:
        if (expr := todo.pop()) not in found:
            found.add(expr)
            node = file.nodes.get(expr)
            todo += [each for name in ("options", "items", "arguments") for each in getattr(node, name, ())]
            todo += [node.of] if type(node) is Element else []
    return found


def _has_types(file: File, use: Reference) -> bool:
    around = file.facts.definitions[use.source]
    return around.kind in WITH_CODE and bool(around.signature.results or any(each.type for each in around.parameters))
