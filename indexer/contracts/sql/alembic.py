"""Alembic's migrations: the steps that `upgrade` takes, and the revision that each follows."""

from ...channels.origins import access_in, written_name
from ...facts import Mention, Point, Reference
from ...facts.builder import FactsBuilder
from ...facts.expressions import Call, Element, Expr
from .steps import REVISIONS, Revision, Steps


def read_migration(builder: FactsBuilder) -> None:
    revision, parents = (_texts(builder, name) for name in ("revision", "down_revision"))
    if revision and "upgrade" in builder.drafts:
        REVISIONS.offer(builder, "", Revision(revision[0], parents))
        calls = [each for each in builder.facts.references if each.mention == Mention.CALL and each.source == "upgrade"]
        migration = _Migration(builder, calls)
        for each in sorted(calls, key=lambda each: (each.line, each.byte)):
            if type(call := builder.nodes.get(each.call)) is Call:
                migration.take(call, Point(each.line - 1, each.byte))


def _texts(builder: FactsBuilder, variable: str) -> list[str]:
    values = builder.drafts[variable].values if variable in builder.drafts else []
    parts = (each for value in values for each in getattr(builder.nodes.get(value), "items", [value]))
    return list(filter(None, map(builder.text_of, parts)))


class _Migration:
    def __init__(self, builder: FactsBuilder, calls: list[Reference]) -> None:
        self._builder, self._steps = builder, Steps(builder)
        self._points: dict[Expr, list[Point]] = {}
        for each in calls:
            self._points.setdefault(each.call, []).append(Point(each.line - 1, each.byte))

    def take(self, call: Call, at: Point) -> None:
        builder, steps = self._builder, self._steps
        if (access := access_in(builder.nodes, call.callee)) is None:
            return
        arguments, keywords = (*self._batch(access.of), *call.arguments), dict(call.keywords)
        table, second, *_ = (*(builder.text_of(each) or "" for each in arguments), "", "")
        if not table.isidentifier():
            return
        if access.name in ("create_table", "add_column"):
            columns = [each for expr in arguments[1:] if (each := self._column(expr, at))]
            if access.name == "create_table":
                steps.create(table, at, max((each[1].row for each in columns), default=at.row))
            for each in columns:
                steps.add(table, *each)
            if call.spread or not columns:
                steps.unread(table)
        elif access.name == "drop_table" or (access.name == "drop_column" and second):
            steps.drop(table, second if access.name == "drop_column" else "")
        elif access.name in ("drop_column", "alter_column") and not second:
            steps.unread(table)
        elif access.name == "rename_table" and second:
            steps.create(second, at, at.row, former=table)
        elif access.name == "alter_column" and second and keywords.keys() & {"new_column_name", "type_"}:
            name = builder.text_of(keywords.get("new_column_name", 0)) or second
            steps.add(table, name, at, self._type(keywords.get("type_", 0)), former=second)

    def _batch(self, receiver: Expr) -> tuple[Expr, ...]:
        """The table of `with op.batch_alter_table("orders") as batch`."""
        node = self._builder.nodes.get(receiver)
        if type(node) is Call and written_name(self._builder.nodes, node.callee) == "batch_alter_table":
            return node.arguments[:1]
        inner = node.of if type(node) is Element else getattr(node, "preferred", 0)
        return self._batch(inner) if inner else ()

    def _column(self, expr: Expr, after: Point) -> tuple[str, Point, str] | None:
        call = self._builder.nodes.get(expr)
        if type(call) is not Call or written_name(self._builder.nodes, call.callee) != "Column" or not call.arguments:
            return None
        at = min((each for each in self._points.get(expr, ()) if each > after), default=after)
        name = self._builder.text_of(call.arguments[0])
        return (name, at, self._type(call.arguments[1]) if call.arguments[1:] else "") if name else None

    def _type(self, expr: Expr) -> str:
        return written_name(self._builder.nodes, getattr(self._builder.nodes.get(expr), "callee", expr))
