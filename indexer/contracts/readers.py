"""The places where code uses the types, fields and operations of a schema."""

from collections.abc import Container, Iterable, Iterator

from ...graph.evidence import Rule
from ...graph.model import Kind, Use
from ..channels.origins import access_in, written_name
from ..facts import Mention, Reference
from ..facts import expressions as e
from ..resolver.crossings import Crossing
from ..resolver.evaluator import Evaluator
from ..resolver.view import Declaration, File
from .generated import source_of, spelled_like
from .handlers import handlers_of
from .schemas import SCHEMAS, Format, term_of
from .values import SchemaValues

_NAMING = frozenset(
    {Mention.READ, Mention.CALL, Mention.KEY, Mention.TYPE, Mention.STRING, Mention.INHERIT, Mention.IMPORT}
)


def has_schemas(evaluator: Evaluator) -> bool:
    return bool(evaluator.view.postings(SCHEMAS.key("")))


def schema_uses(evaluator: Evaluator, file: File, references: Iterable[Reference]) -> Iterator[Crossing]:
    """Generated code has none, since it is the schema in another form."""
    if source_of(evaluator.view, file) is not None:
        return
    values = SchemaValues(evaluator, file)
    naming = [each for each in references if each.mention in _NAMING]
    made = _objects_made(file, naming)
    for reference in naming:
        meant = values.named(reference.expr) or values.guessed(reference.expr, reference.receiver)
        if not meant and reference.mention == Mention.KEY and (access := access_in(file.nodes, reference.expr)):
            meant = values.members(values.of(_holder(file, made, access, reference.line)), access.name)
        if type(call := file.nodes.get(reference.call)) is e.Call and call.keywords and meant:
            types = {each: why for each, why in meant.items() if each.kind == Kind.SCHEMA}
            meant = meant | {
                each: why for name, _ in call.keywords for each, why in values.members(types, name).items()
            }
        for symbol, why in meant.items():
            yield from uses_of(evaluator, reference, symbol, why)


def uses_of(evaluator: Evaluator, at: Reference, symbol: Declaration, why: str, fault: str = "") -> Iterator[Crossing]:
    """Of a declaration, and of the code that serves it."""
    if (term := term_of(evaluator, symbol)) is None:
        return
    is_run = symbol.kind == Kind.OPERATION or (term.format == Format.GRAPHQL and why == Rule.QUERY)
    kind = (
        Use.IMPORT if at.mention == Mention.IMPORT else Use.REQUEST if symbol.kind == Kind.OPERATION else Use.REFERENCE
    )
    need, is_sure = f"{term.format} {symbol.name}", why != Rule.LIKENED
    yield Crossing(at.line, at.byte, at.source, symbol, why, kind, need, is_sure, term.type, fault)
    for handler in handlers_of(evaluator, symbol) if is_run and kind != Use.IMPORT else ():
        # GraphQL has a default for a field without a resolver, and an operation's handler is known by less.
        is_needed = is_sure and term.format == Format.PROTOBUF
        yield Crossing(at.line, at.byte, at.source, handler, why, Use.REQUEST, f"handler of {need}", is_needed)


def _objects_made(file: File, references: list[Reference]) -> dict[tuple[e.Expr, str], list[tuple[int, e.Expr]]]:
    """By callee and key, the calls such as `create(OrderSchema, { id })`, each with its line."""
    found: dict[tuple[e.Expr, str], list[tuple[int, e.Expr]]] = {}
    for each in references:
        call = file.nodes.get(each.call)
        given = file.nodes.get(call.arguments[-1]) if type(call) is e.Call and call.arguments else None
        made = file.nodes.get(given.type) if type(given) is e.InstanceOf else None
        for key in file.facts.members.get(made.qualified_name, ()) if type(made) is e.Declared else ():
            found.setdefault((each.expr, key), []).append((each.line, each.call))
    return found


def _holder(
    file: File, made: dict[tuple[e.Expr, str], list[tuple[int, e.Expr]]], key: e.Attribute, line: int
) -> e.Expr:
    """The call that a key is given to. The key knows only the callee, so that is the last such call before it."""
    expected = file.nodes.get(key.of)
    calls = made.get((expected.callee, key.name), []) if type(expected) is e.Expected else []
    call = max((each for each in calls if each[0] <= line), default=(0, e.UNKNOWN))[1]
    return call if written_name(file.nodes, getattr(expected, "callee", 0)) in ("create", "fromPartial") else e.UNKNOWN


def possible_uses(
    evaluator: Evaluator, file: File, lost: Container[Declaration]
) -> Iterator[tuple[Reference, Declaration]]:
    """Members that are spelled like one of these, on a value of which nothing is known."""
    values = SchemaValues(evaluator, file)
    for reference in file.facts.references if source_of(evaluator.view, file) is None else ():
        if reference.mention in _NAMING and (access := access_in(file.nodes, reference.expr)):
            spelled = [each.symbol for each in spelled_like(evaluator, access.name) if each.symbol in lost]
            if spelled and reference.mention != Mention.KEY and values.is_unknown(access.of):
                yield reference, spelled[0]
