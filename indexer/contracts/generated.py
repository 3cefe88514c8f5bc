"""Generated code stands for its source. This tells which declaration of a schema a name in such code is made from.

Where the code is committed, its file says what it was made from. Where it is not, the name leads nowhere, and only the
module that it is imported from tells.
"""

import re
from collections.abc import Iterator

from msgspec.structs import astuple

from ...graph.evidence import Rule
from ...graph.model import Kind
from ..channels.origins import written_name
from ..facts import expressions as e
from ..facts.builder import FactsBuilder
from ..facts.expressions import Expr
from ..resolver.evaluator import Evaluator
from ..resolver.memo import memoized
from ..resolver.view import Declaration, File, View
from .schemas import SCHEMAS, Declared, Format, declared_as, plain, words_of

_OWNER, _SOURCE = "<generated>", "<source>"  # a member that no code can name
_HEADER = re.compile(rb"(?i)^\W*(?://|#|/\*|\*).*(?:generated (?:by|from|with)|auto-?generated|@generated)", re.M)
_SOURCE_FILE = re.compile(r"[\w./-]+\.(?:proto|graphqls?|ya?ml|json)\b")
_GENERATORS = {
    Format.PROTOBUF: r"protoc|grpc",
    Format.OPENAPI: r"open-?api|swagger|oapi|orval",
    Format.GRAPHQL: r"g(?:raph)?ql",
}
_AROUND_A_TYPE = re.compile(
    r"(?:new|unimplemented)?(.+?)"
    r"(?:(?:blocking|future|coroutine)?stub|(?:promise)?client(?:impl)?|server|servicer|grpc|handler|schema|definition|orbuilder)?"
)
_AROUND_A_FIELD = re.compile(
    r"(?:get|set|has|clear|addall|add|putall|put|mutable)?(.+?)(?:list|count|map|builder|async)?"
)
_AROUND_A_PACKAGE = re.compile(r"(?:v\d+)?(?:pb2?|proto|grpc|connect)?$")
_IN_ANY_PATH = {"com", "org", "io", "net", "github", "example", "google", "api", "src", "gen", "types", "java", ""}


def note_source(builder: FactsBuilder, code: bytes) -> None:
    """If the file is generated: from which file, or else from which format."""
    head = code[:1500]
    if b"enerated" in head and _HEADER.search(head):
        header = head.decode(errors="replace")
        comments = "\n".join(line for line in header.split("\n") if re.match(r"\s*(?://|#|/?\*)", line))
        formats = (format for format, words in _GENERATORS.items() if re.search(f"(?i){words}", comments))
        source = found[0] if (found := _SOURCE_FILE.search(comments)) else next(formats, "")
        builder.add_member(_OWNER, _SOURCE, builder.string(source))


def source_of(view: View, file: File) -> str | None:
    """None for a file that is written by hand, and empty if it is made from something that is not a schema."""
    expr = view.member(file, _OWNER, _SOURCE)
    return None if expr is None else getattr(file.nodes[expr], "value", "")


@memoized()
def spelled_like(evaluator: Evaluator, name: str) -> tuple[Declared, ...]:
    """What a generator may have made this name from. The name as it stands comes first."""
    word = plain(name.lstrip("."))
    cores = (pattern.fullmatch(word) for pattern in (_AROUND_A_TYPE, _AROUND_A_FIELD))
    spellings = [word, re.sub(r"^(?:get|set|has|new)|async$", "", word), *(core[1] for core in cores if core)]
    return tuple(each for spelling in dict.fromkeys(spellings) for each in declared_as(evaluator, spelling))


def sources_of(evaluator: Evaluator, file: File, expr: Expr) -> list[tuple[Declared, str]]:
    """What the name of a type, a service, an enum's value or a client's function stands for, with the evidence."""
    name = written_name(file.nodes, expr)
    candidates = [each for each in spelled_like(evaluator, name) if each.term.is_global]
    if not candidates:
        return []
    ours = [each for each in evaluator.lookup(file, expr) if type(each) is Declaration]
    if not ours:
        return _not_committed(evaluator, file, expr, candidates)
    found = []
    for symbol in (each for each in ours if each.is_symbol):
        if (source := source_of(evaluator.view, symbol.file)) is None:
            found += [(each, Rule.LIKENED) for each in candidates if _is_written_for(symbol, each)]
        elif made := [each for each in candidates if _is_made_from(source, each)]:
            found += [(each, Rule.GENERATED) for each in _nearest(evaluator, made, words_of(symbol.file.path))[1]]
    return found


def _is_written_for(symbol: Declaration, declared: Declared) -> bool:
    """A client of an OpenAPI document often declares its types by hand. A class of that name is mostly the server's."""
    is_a_type = symbol.kind in (Kind.INTERFACE, Kind.TYPE) and declared.symbol.kind == Kind.SCHEMA
    return is_a_type and declared.term.format == Format.OPENAPI and symbol.name == declared.symbol.name


def _is_made_from(source: str, declared: Declared) -> bool:
    return source == declared.term.format or f"/{declared.symbol.file.path}".endswith(f"/{source.lstrip('./')}")


def _not_committed(
    evaluator: Evaluator, file: File, expr: Expr, candidates: list[Declared]
) -> list[tuple[Declared, str]]:
    parts = list(_parts(file, expr, 10))
    modules = [each.module for each in parts if type(each) is e.Import]
    spaces = [each.namespace for each in parts if type(each) is e.Shared]
    outer = [
        each.name for each in parts[1:] if type(each) is e.Provided and each.name != written_name(file.nodes, expr)
    ]
    if not (modules or spaces or any(type(each) is e.Provided for each in parts)):
        return []
    locator = evaluator.modules.locator(file.language)
    is_lost = any(not evaluator.modules.places(file, each) and locator.is_own(file.path, each) for each in modules)
    words = words_of(" ".join((*modules, *spaces, *outer)))
    shared, best = _nearest(evaluator, candidates, words | {_AROUND_A_PACKAGE.sub("", each) for each in words})
    best = [each for each in best if each.term.format != Format.GRAPHQL]  # its types are only used in committed code
    if shared or is_lost:
        return [(each, Rule.GENERATED) for each in best]
    # In Rust a name does not show the module that it was imported from.
    return [] if modules or spaces else [(each, Rule.LIKENED) for each in best if each.term.format == Format.PROTOBUF]


def _parts(file: File, expr: Expr, depth: int) -> Iterator[e.Node]:
    """The nodes that a name is made of, from the outermost on."""
    if (node := file.nodes.get(expr)) is None or isinstance(node, e.Call | e.Self | e.Element | e.Argument):
        return
    yield node
    for part in astuple(node) if depth else ():
        for each in part if isinstance(part, tuple) else [part]:
            yield from _parts(file, each, depth - 1) if isinstance(each, int) else ()


def _nearest(evaluator: Evaluator, candidates: list[Declared], words: set[str]) -> tuple[int, list[Declared]]:
    """Those whose path and packages share the most words with a place, and how many telling words that is."""
    homes = _homes(evaluator)

    def rank(each: Declared) -> tuple[int, int]:
        shared = homes.get(each.symbol.file.path, set()) & words
        return len(shared - _IN_ANY_PATH), len(shared)

    best = max(map(rank, candidates))
    nearest = [each for each in candidates if rank(each) == best]
    # Of `Memo` and `Filter.Memo`, a bare name means the first.
    outermost = min(each.term.name.count(".") for each in nearest)
    return best[0], [each for each in nearest if each.term.name.count(".") == outermost]


@memoized()
def _homes(evaluator: Evaluator) -> dict[str, set[str]]:
    offers = SCHEMAS.offers(evaluator.view, "")
    return {path: words_of(f"{path.rpartition('.')[0]} {homes}") for path, homes in offers}
