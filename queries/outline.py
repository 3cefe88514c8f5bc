"""What a file or a symbol declares, and the source of one symbol: so that a model need not read whole files."""

import hashlib
from collections.abc import Iterable, Iterator

from ..graph.errors import ImpactError
from ..graph.model import Key, Kind, Role, SymbolRow
from ..indexer.sources.kinds import holds_only_settings
from ..indexer.text import Unreadable, source_text
from .answers import Declaration, Outline
from .pages.page import ALL, LARGER_BUDGET, Block, Row, Section, fit, remarks
from .pages.quoting import LEGEND, inert, named
from .pages.rows import declared
from .snapshot import Snapshot, as_symbol
from .wording import counted

_DATA = (Kind.FIELD, Kind.VARIABLE, Kind.CONSTANT)


def outline(snapshot: Snapshot, symbol: SymbolRow, body: bool, budget: int | None, lines: bool = False) -> Outline:
    [file] = snapshot.graph.files.in_files([symbol.path]).rows()
    try:
        if file.skipped:
            raise Unreadable(file.problem)
        data = snapshot.content(symbol.path)
        source = source_text(symbol.path, data)
    except Unreadable as reason:
        raise ImpactError(f"{symbol.path} is skipped: {reason}") from None
    if (body or lines) and (symbol.kind == Kind.ENVIRONMENT or holds_only_settings(symbol.path)):
        raise ImpactError(f"{symbol.path} sets variables of the environment, whose values are never shown")
    every = source.removesuffix("\n").split("\n") if source else []
    digest, found = hashlib.sha256(data).hexdigest()[:12], declarations(snapshot, symbol)
    title = f"{named(symbol.path)}, {counted(len(every), 'line')}, hash {digest}"
    first, last = (1, len(every)) if symbol.kind == Kind.MODULE else (symbol.first_line, symbol.last_line)
    own = every[first - 1 : last]
    read_on = f"{LARGER_BUDGET}, or read on to line {last}"
    if lines:
        title = f"[{inert(symbol.path)}#{content_tag(source)}]"
        rows = (Row(f"{number}:{inert(line)}") for number, line in enumerate(own, first))
        section = Section("", rows, len(own), [(ALL, 2)], "line", read_on)
    elif body:
        heading = f"{symbol.kind} {named(symbol.qualified_name)}, lines {first}-{last}" if symbol.qualified_name else ""
        rows = (Row(f"{number}|{inert(line)}") for number, line in enumerate(own, first))
        section = Section(heading, rows, len(own), [(ALL, 2)], "line", read_on)
    else:
        # The outermost are the last to be cut, then what is code, then what is used most.
        rows = declaration_rows(sorted(found, key=lambda each: (each.depth, each.kind in _DATA, -each.users)))
        how = f"{LARGER_BUDGET}, or impact outline SYMBOL"
        section = Section("Declarations (lines, kind, name, users)", rows, len(found), [(ALL, 2)], "declaration", how)
    notes = remarks([f"Note: read only in part: {inert(file.problem)}"] if file.problem else [], 1)
    text = fit([Block(title, [section, notes])], budget).text
    return Outline(
        symbol=as_symbol(symbol),
        path=symbol.path,
        hash=digest,
        lines=len(every),
        declarations=found,
        source="".join(f"{line}\n" for line in own) if body or lines else None,
        text=text.removeprefix(f"{LEGEND}\n") if lines else text,  # hashline starts with its header, and has no bars
    )


def content_tag(text: str) -> str:
    """That of hashline, for text with plain line ends and no byte order mark."""
    import xxhash

    trimmed = "\n".join(line.rstrip(" \t") for line in text.split("\n"))
    return f"{xxhash.xxh32_intdigest(trimmed.encode(errors='replace')) & 0xFFFF:04X}"


def declarations(snapshot: Snapshot, symbol: SymbolRow) -> list[Declaration]:
    """Those of a file, or a symbol and those that belong to it, in the order of their lines."""
    found = snapshot.graph.symbols.in_files([symbol.path]).declared().rows()
    rows = {row.key: row for row in sorted(found, key=lambda row: (row.first_line, -row.last_line, row.qualified_name))}
    if symbol.kind != Kind.MODULE:
        rows = {key: row for key, row in rows.items() if symbol.key in _with_owners(row, rows)}
    counts = snapshot.graph.summaries.of(rows)
    return [
        Declaration(
            id=row.id,
            name=row.qualified_name,
            kind=row.kind,
            line=row.line,
            first_line=row.first_line,
            last_line=row.last_line,
            depth=len(_with_owners(row, rows)) - 1,
            signature=row.signature,
            users=counts[key].direct,
            tests=counts[key].test_count,
            exact=counts[key].complete,
            is_test=bool(row.roles & Role.TEST),
        )
        for key, row in rows.items()
    ]


def _with_owners(row: SymbolRow, rows: dict[Key, SymbolRow]) -> list[Key]:
    keys = [row.key]
    while row.parent in rows and row.parent not in keys:
        keys.append((row := rows[row.parent]).key)
    return keys


def declaration_rows(found: Iterable[Declaration]) -> Iterator[Row]:
    for each in found:
        lines = f"{each.first_line}-{each.last_line}" if each.last_line > each.first_line else each.first_line
        signature = declared(each.name.rpartition(".")[2], each.signature)
        yield Row(f" {lines} {each.kind} {named(each.name)} {each.users}{signature}", line=each.first_line)
