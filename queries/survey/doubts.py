"""The ways to use a symbol that leave no edge to it."""

from __future__ import annotations

from collections.abc import Iterator
from fnmatch import fnmatchcase

from ...graph.model import BlindSpotRow, Kind, Role, SymbolRow, Use
from ...indexer.expressions import Attribute, Expr, First
from ...indexer.facts import Trait
from ...indexer.resolver.view import CLASSES, Declaration, File
from ..blind_spots import is_exported
from ..context.mentions import Unparsed
from ..snapshot import Snapshot

_MEMBERS = (Kind.METHOD, Kind.PROPERTY)


class Doubts:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, database = snapshot, snapshot.database
        self._version = snapshot.version()
        self._evaluator = self._version.linker.evaluator
        self._unparsed = Unparsed(snapshot.worktree, snapshot.paths())
        self._overrides = {key for (key,) in database.rows("SELECT source FROM edges WHERE kind = ?", Use.OVERRIDE)}
        spots = database.select(BlindSpotRow, "SELECT * FROM blind_spots")
        self._patterns = {each.pattern for each in spots if "*" in each.pattern} - {"*"}
        self._reflected = {each.owner for each in spots if each.pattern == "*"}
        self._names = {each.pattern for each in spots}.union(self._names_without_an_edge())
        self._names.update(name for (name,) in database.rows("SELECT DISTINCT name FROM open_sites"))

    def _names_without_an_edge(self) -> Iterator[str]:
        """Such as a macro's argument, or a member of a type from outside that one of ours may stand in for."""
        resolved = set(self._snapshot.database.rows("SELECT DISTINCT path, line, byte FROM edges"))
        for file in self._version.source_files():
            for each in file.facts.references:
                is_declared = file.rules.declared_members and type(file.nodes.get(each.expr)) is Attribute
                if not is_declared and (file.path, each.line, each.byte) not in resolved:
                    yield _last_name(file, each.expr)

    def is_export(self, row: SymbolRow) -> bool:
        """In some languages a member has no mark of its own, and is only public."""
        return bool(row.kind not in _MEMBERS or row.roles & Role.EXPORTED) and is_exported(self._snapshot, row)

    def is_public(self, row: SymbolRow) -> bool:
        """A member of an exported type, or a function that a header declares."""
        declaration = self._version.view.symbol(row.id)
        prototypes = self._evaluator.modules.prototypes(declaration) if declaration else []
        return any(each.file.path != row.path for each in prototypes) or is_exported(self._snapshot, row)

    def is_reflected(self, row: SymbolRow) -> bool:
        declaration = self._version.view.symbol(row.id)
        owner = self._evaluator.hierarchy.owner_of(declaration) if declaration else None
        return bool(owner) and any(
            each.key in self._reflected for each in self._evaluator.hierarchy.lineage(owner).types
        )

    def may_be_used(self, row: SymbolRow) -> bool:
        declaration = self._version.view.symbol(row.id)
        return (
            declaration is None
            or row.key in self._overrides
            or row.name in self._names
            or (row.kind not in _MEMBERS and row.parent in self._reflected)
            or any(fnmatchcase(row.name, each) for each in self._patterns)
            or self._is_found_from_outside(declaration)
            or bool(self._unparsed.matches(row))
        )

    def _is_found_from_outside(self, declaration: Declaration) -> bool:
        file, hierarchy = declaration.file, self._evaluator.hierarchy
        syntax, owner = file.language.syntax(), hierarchy.owner_of(declaration)
        lineage = hierarchy.lineage(owner) if owner else None
        is_private = declaration.name.startswith(("_", "#")) or declaration.traits & Trait.PRIVATE
        return bool(
            file.facts.problem
            or declaration.name in (*file.rules.constructors, owner and owner.name)
            or declaration.traits & Trait.PROTOTYPE
            or syntax.conventional.fullmatch(declaration.name)
            or not all(syntax.markers.fullmatch(_last_name(file, each)) for each in declaration.definition.decorators)
            or (owner and not owner.is_symbol and owner.definition.bases)  # it implements an interface
            or (lineage and (lineage.has_foreign_base or (lineage.is_open and not is_private)))
            or (declaration.kind in CLASSES and hierarchy.lineage(declaration).has_foreign_base)
        )


def _last_name(file: File, expr: Expr) -> str:
    node = file.nodes.get(getattr(file.nodes.get(expr), "callee", expr))
    node = file.nodes.get(node.options[-1]) if type(node) is First else node
    return (getattr(node, "name", "") or getattr(node, "qualified_name", "")).rpartition(".")[2]
