"""What a refactoring cannot vouch for: code outside the repository, guessed uses, and the name in prose and strings."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...graph.model import CLAIMED, BlindSpotRow, Kind, Role, SymbolRow
from ...indexer.expressions import Attribute, Super
from ...indexer.facts import Trait
from ...indexer.languages import is_source, language_of
from ...queries.context.mentions import Unparsed
from ...queries.grep.search import search
from ...queries.grep.syntax import kind_of
from .family import Family
from .refactoring import Refactoring

_PLAUSIBLE = 0.1  # the confidence from which a guess that is left alone is worth a warning
_MOST_MENTIONS = 2000


class Spelling(NamedTuple):
    """The name, outside code."""

    path: str
    line: int
    kind: str  # "comment", "string", or "text" in a file that is not parsed


def check_outside_bases(refactoring: Refactoring, family: Family, verb: str) -> None:
    """What a base outside the repository declares cannot follow."""
    hierarchy = refactoring.evaluator.hierarchy
    for member in family.members:
        declaration = refactoring.declaration(member)
        owner, file, here = hierarchy.owner_of(declaration), declaration.file, (member.path, member.line)
        if owner is None or member.name in file.rules.constructors:
            continue
        inherited = hierarchy.overridden(declaration)
        may_override = hierarchy.lineage(owner).has_foreign_base and not inherited and not member.name.startswith("_")
        calls_base = not inherited and any(
            each.source == member.qualified_name
            and type(node := file.nodes.get(each.expr)) is Attribute
            and node.name == member.name
            and type(file.nodes.get(node.of)) is Super
            for each in file.facts.references
        )
        if any(each.file.is_prelude for each in inherited) or (calls_base and hierarchy.lineage(owner).is_open):
            raise refactoring.refusal(
                f"`{member.qualified_name}` overrides a member from outside the repository, so it cannot be {verb}",
                [here],
            )
        if file.language.syntax().conventional.fullmatch(member.name):
            refactoring.warn(f"the language or a library may call `{member.name}` as it is now", *here, "definition")
        elif may_override and not declaration.traits & Trait.ASSIGNED:
            refactoring.warn("a base from outside the repository may declare it too", *here, "definition")


def note_guesses(refactoring: Refactoring, family: Family) -> None:
    symbol = family.members[0]
    language, certain = language_of(symbol.path), {edge[:3] for edge in family.uses}
    guessed = {edge[:3]: edge.confidence for edge in sorted(family.guesses, key=lambda each: each.confidence)}
    query = "SELECT path, line, byte, confidence FROM open_sites WHERE name = ? AND language = ?"
    for *site, best in refactoring.snapshot.database.rows(query, symbol.name, language and language.name):
        # With no guess at all, too many classes have the name, or the receiver is from outside.
        guessed.setdefault(tuple(site), 0 if best >= CLAIMED else _PLAUSIBLE / 2)
    for (path, line, byte), confidence in guessed.items():
        if (path, line, byte) in certain or not confidence:
            continue
        if confidence >= _PLAUSIBLE:
            how = " (--guesses takes the likely ones)" * (confidence >= CLAIMED)
            refactoring.warn(f"uses that are only guessed were left as they are{how}", path, line, "guess")
        else:
            refactoring.review(path, line, "guess")
    query = "SELECT * FROM blind_spots WHERE pattern <> '*' AND contains(pattern, '*') AND ? GLOB pattern"
    for spot in refactoring.snapshot.database.select(BlindSpotRow, query, symbol.name):
        if language_of(spot.path) is language:
            refactoring.warn("a computed name may spell it", spot.path, spot.line, "computed")
    for member in family.members:
        if problem := refactoring.before.view.file(member.path).facts.problem:
            refactoring.warn(f"a file was read only in part ({problem})", member.path, member.line, "definition")


def spellings(refactoring: Refactoring, symbol: SymbolRow) -> Iterator[Spelling]:
    """The lines that have the name in a comment, a string or a file that is not parsed, and that no change covers."""
    snapshot, pattern = refactoring.snapshot, word_pattern(symbol.name)
    paths = sorted(set(snapshot.paths()))
    result = search(snapshot.root, paths, lambda text, at, _: pattern.search(text, at), _MOST_MENTIONS, symbol.name)
    if not result.complete or result.total > len(result.found):
        refactoring.workspace.warnings.append(f"`{symbol.name}` stands in too many places to list them all for review")
    for path, line in dict.fromkeys((each.path, each.line) for each in result.found):
        file = refactoring.before.file(path) if is_source(path) else None
        if file is None or file.skipped:
            yield Spelling(path, line, "text")
            continue
        source = refactoring.source(path)
        kinds = {
            kind_of(source.root.descendant_for_byte_range(*span), source.lowering)
            for span in source.words_on(line, symbol.name)
            if not any(start <= span[0] and span[1] <= end for start, end in source.changes)
        }
        yield from (Spelling(path, line, kind) for kind in sorted(kinds - {"use"}))


def note_spellings(refactoring: Refactoring, symbol: SymbolRow, found: list[Spelling]) -> None:
    """A string that is just the name may be looked up at run time, and so may a name in a template."""
    snapshot = refactoring.snapshot
    in_templates = {(each.path, each.line) for each in Unparsed(snapshot.root, snapshot.paths()).matches(symbol)}
    alone = re.compile(rf"""(["'`])(?:[\w.]+[.:])?{re.escape(symbol.name)}\1""")
    for path, line, kind in found:
        text = refactoring.workspace.document(path).line(line)
        is_ours = language_of(path) is language_of(symbol.path)
        if (path, line) in in_templates or (kind == "string" and is_ours and alone.search(text) and _is_named(symbol)):
            refactoring.warn("a string or a template spells the name (--mentions edits those)", path, line, kind)
        else:
            refactoring.review(path, line, kind)


def _is_named(symbol: SymbolRow) -> bool:
    """Whether other code can get at it by its name."""
    return symbol.kind != Kind.MODULE and not symbol.roles & Role.TEST


def word_pattern(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w$]){re.escape(name)}(?![\w$])")
