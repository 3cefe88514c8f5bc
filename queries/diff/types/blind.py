"""What a server cannot know, so that its silence settles nothing."""

import re
from collections.abc import Iterator
from functools import cache

from tree_sitter import Node

from ....graph.model import WITH_CODE
from ....indexer.facts import Reference
from ....indexer.facts.expressions import Argument, Call, Expr
from ....indexer.languages.base.trees import ancestors, text_of
from ....indexer.pipeline.versions.version import Version
from ....indexer.resolver import File
from ....indexer.servers.checking import Check, ServerDiagnostic
from ....indexer.sources.kinds import language_in
from ...answers import Unverified
from ...comparison.interfaces import Aspect, InterfaceChange

_WORD = re.compile(r"[^\W\d][\w$]*")
_OF_ANY_IMPORT = frozenset({"import", "from", "as", "type", "static", "use", "pub", "crate", "self", "super", "export"})
_IMPORT = re.compile(r"import_(?:spec|statement|from_statement|declaration)|use_declaration|export_statement")
_STATEMENT = re.compile(r".*_(?:statement|declaration|definition|item)|jsx_(?:opening|self_closing)_element|pair")
_MOST_PARTS = 200
# In a language that runs without a compiler, a type checker vouches for these, and only where types are written.
_CHECKED_IF_ANNOTATED = frozenset(
    {Aspect.ARGUMENTS, Aspect.RESULT, Aspect.TYPE, Aspect.MEMBERS, Aspect.REQUIREMENT, Aspect.WRITES, Aspect.SUBCLASSES}
)


class Blindness:
    def __init__(self, version: Version, check: Check) -> None:
        self._version, self._check = version, check
        self._hidden = cache(self._hidden_names)
        self.lacks_dependencies = any(each.is_not_installed for it in check.after.values() for each in it.diagnostics)

    def why(self, place: Unverified, change: InterfaceChange) -> str:
        """Why a server that found nothing new here may have missed it. Empty if it cannot have."""
        line, file = place.line or 1, self._version.view.file(place.path)
        statement = statement_at(self._version, place.path, line, place.column - 1)
        first, last = lines_of(statement, line)
        uses = [each for each in file.facts.references if each.line == line]
        parts = [part for use in uses for part in _parts(file, _judged_in(file, use, change))]
        words = {word for part in parts for word in _names_of(part)}
        words.update(_WORD.findall("\n".join(self._version.lines(place.path)[first - 1 : last])))
        if hidden := self.in_declaration(change) or min(words & self._hidden(place.path), default=""):
            return f"`{hidden}` is of a dependency that is not installed"
        if any(first <= each.line <= last for each in self._check.after[place.path].diagnostics):
            return "this had an error before, which may hide a new one"
        if language_in(file).calling.is_typed(file.path):
            return ""
        if change.aspect is Aspect.ARGUMENTS:
            is_annotated = not any(type(each) is Argument for each in parts)
        else:
            is_annotated = change.aspect in _CHECKED_IF_ANNOTATED and all(_has_types(file, each) for each in uses)
        return "" if is_annotated else "too few types are written here to check it"

    def in_declaration(self, change: InterfaceChange | None) -> str:
        """A type from a missing dependency that the change is about. To a server it fits anything."""
        return min(change.type_names & self._hidden(change.now.file.path), default="") if change else ""

    def in_text(self, path: str, text: str) -> str:
        return min(self._hidden(path).intersection(_WORD.findall(text)), default="")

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
            return text_of(node) if node and not node.child_count else ""  # such as a global of Node
        # The name of a module binds nothing, unless it is all that is written.
        module = statement.child_by_field_name("module_name") or statement.child_by_field_name("source")
        return text_of(statement).replace(text_of(module), "", 1)


def statement_at(version: Version, path: str, line: int, column: int) -> Node | None:
    """The smallest around a place."""
    at = line - 1, max(column, 0)
    node = version.root(path).named_descendant_for_point_range(at, at)
    return next((each for each in ancestors(node) if _STATEMENT.fullmatch(each.type)), None) if node else None


def lines_of(statement: Node | None, line: int) -> tuple[int, int]:
    """Without the body of a function or a loop."""
    if statement is None:
        return line, line
    body = statement.child_by_field_name("body") or statement.child_by_field_name("consequence")
    last = body.start_point[0] if body else statement.end_point[0]
    return statement.start_point[0] + 1, max(last + 1, line)


def _judged_in(file: File, use: Reference, change: InterfaceChange) -> list[Expr]:
    """The values whose types decide whether a use fits."""
    call = file.nodes.get(use.call)
    if type(call) is not Call or change.aspect is not Aspect.ARGUMENTS:
        return []
    names = [each.name for each in change.now.definition.parameters]
    given = [*zip(names, call.arguments, strict=False), *call.keywords]
    return [value for name, value in given if name in change.names or name not in names]


def _parts(file: File, exprs: list[Expr]) -> Iterator[object]:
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


def _has_types(file: File, use: Reference) -> bool:
    """As mypy has it, a function with no annotation is not checked."""
    around = file.facts.definitions[use.source]
    return around.kind not in WITH_CODE or bool(
        around.signature.results or any(each.type for each in around.parameters)
    )
