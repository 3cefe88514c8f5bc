"""Structural search and replace, which the graph can keep to the uses of one symbol."""

import functools
import re
import textwrap
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from ast_grep_py import SgNode, SgRoot

from ...graph.model import CLAIMED, SymbolRow, Use
from ...indexer.sources.kinds import is_embedded, is_source, language_of
from ...indexer.text import before_byte
from ...queries import lookup
from ...queries.grep import files
from ...queries.migrations import is_migration
from ...queries.snapshot import Snapshot
from ..document import Document
from ..errors import EditRefused
from ..workspace import Workspace
from .family import family_of
from .imports import drop_idle_imports
from .patterns import VARIABLE, CodePattern, Match, PatternSyntax, dialect_of, words_of
from .precedence import parenthesized
from .replacement import Replacer, Template, span

_SURROGATE = re.compile("[\ud800-\udfff]")
_WRITTEN_USES = (Use.CALL, Use.INSTANTIATE, Use.DECORATE, Use.REFERENCE, Use.INHERIT)
# The fields of the grammars that lead from a call or a member to the name that it uses.
_TOWARDS_NAME = ("function", "constructor", "macro", "attribute", "property", "field", "name", "type")


class _Occurrence(NamedTuple):
    line: int
    byte: int
    is_guess: bool


def rewrite(
    snapshot: Snapshot,
    workspace: Workspace,
    pattern: str,
    replacement: str,
    *,
    paths: Sequence[str],
    calls_of: str | None,
    guesses: bool,
) -> None:
    pattern, replacement = _tidied(pattern), _tidied(replacement)
    if not pattern or VARIABLE.fullmatch(pattern):
        raise ValueError("the pattern needs some code, and not a metavariable alone")
    template, words = Template(pattern, replacement), words_of(pattern)
    read_as = functools.cache(functools.partial(CodePattern, pattern))
    selected = files.selected(snapshot.root, snapshot.folder, snapshot.paths(), paths)
    chosen = [path for path in selected if is_source(path) and not is_embedded(path)]
    sites = None if calls_of is None else _sites(snapshot, lookup.resolve(snapshot, calls_of))
    dialects = {path: dialect_of(path[path.rfind(".") :]) for path in chosen}
    if dialects and not any(read_as(each).is_valid for each in dialects.values()):
        names = " or ".join(sorted({each.name for each in dialects.values()}))
        raise ValueError(f"the pattern does not parse as one expression, statement or declaration of {names}")

    problems = {file.path: (file.skipped, file.problem) for file in snapshot.graph.files.everywhere().rows()}
    count = 0
    for path, *_ in snapshot.worktree.regular_files(each for each in dialects if each in problems):
        if sites is None:
            text = files.text_in(snapshot.worktree, path) or ""
            if not read_as(dialects[path]).is_valid or not all(word in text for word in words):
                continue
        elif path not in sites:
            continue
        is_skipped, problem = problems[path]
        if problem:
            outcome = f"was {'not searched' if is_skipped else 'read only in part'}: {problem}"
            workspace.warnings.append(f"{path} {outcome}")
            workspace.doubt(f"it {outcome}", path)
        if is_skipped:
            continue
        document = workspace.document(path)
        root = SgRoot(_parsable(document.text), dialects[path].name).root()
        matches = read_as(dialects[path]).matches(root)
        if sites is not None:
            matches = _at_sites(workspace, document, template, matches, sites[path], words, guesses)
        if matches and is_migration(path):
            workspace.review += [workspace.place(path, document.line_at(each.start), "migration") for each in matches]
            workspace.warnings.append(f"{path} was left as it is, since a migration that exists is never edited")
        elif matches:
            _replace(workspace, document, Replacer(template, document.text, root), matches, dialects[path])
            drop_idle_imports(snapshot, workspace, document)
            count += len(matches)
    if not count:
        what = "nothing" if calls_of is None else f"no resolved use of `{calls_of}`"
        raise EditRefused("; ".join([f"{what} matches the pattern", *workspace.warnings[:3]]), workspace.review)


def _tidied(code: str) -> str:
    if _SURROGATE.search(code):
        raise ValueError("the pattern and the replacement must be valid UTF-8")
    return textwrap.dedent(code.replace("\r\n", "\n")).strip()


def _parsable(text: str) -> str:
    """Character for character, so that offsets hold."""
    return _SURROGATE.sub("\N{REPLACEMENT CHARACTER}", text)


def _replace(
    workspace: Workspace, document: Document, replacer: Replacer, matches: list[Match], dialect: PatternSyntax
) -> None:
    path, splices = document.path, parenthesized(dialect.grammar, document.text, replacer.splices(matches))
    for line in map(document.line_at, replacer.overlapped):
        workspace.review.append(workspace.place(path, line, "overlap"))
        workspace.doubt("a wider match cuts through this one, which was left as it is", path, line)
    workspace.warnings += [f"the comment at {path}:{document.line_at(each)} is lost" for each in replacer.lost_comments]
    workspace.splice(path, splices)


def _sites(snapshot: Snapshot, symbol: SymbolRow) -> dict[str, list[_Occurrence]]:
    """Where the symbol or one of its override family is used, or may be."""
    language = language_of(symbol.path)
    unresolved = snapshot.graph.unresolved.named([symbol.name]).in_languages([language.name] if language else [])
    is_guess = {each[:3]: True for each in unresolved.weaker_than(CLAIMED).rows()}
    family = family_of(snapshot, symbol)
    for edges, is_weak in ((family.guesses, True), (family.uses, False)):
        is_guess.update({edge[:3]: is_weak for edge in edges if edge.kind in _WRITTEN_USES})
    found = defaultdict(list)
    for (path, line, byte), is_weak in sorted(is_guess.items()):
        found[path].append(_Occurrence(line, byte, is_weak))
    return found


def _at_sites(
    workspace: Workspace,
    document: Document,
    template: Template,
    matches: list[Match],
    sites: list[_Occurrence],
    words: Collection[str],
    guesses: bool,
) -> list[Match]:
    """The matches that are uses of the symbol. Its other uses go to review."""
    by_offset = {_offset(document, site): site for site in sites}
    wanted = {offset for offset, site in by_offset.items() if guesses or not site.is_guess}
    kept, left, fitting = [], dict(by_offset), set()
    for match in matches:
        fitting.update(names := _own_names(document.text, template, match, words))
        if used := wanted.intersection(names):
            kept.append(match)
            for offset in used:
                left.pop(offset, None)
    lines = dict.fromkeys((site.line, "guess" if site.is_guess else "unmatched") for site in left.values())
    workspace.review += [workspace.place(document.path, line, kind) for line, kind in lines]
    for offset in sorted(fitting & left.keys()) if not is_migration(document.path) else ():
        workspace.doubt("a use that is only guessed was left as it is (--guesses)", document.path, left[offset].line)
    return kept


def _offset(document: Document, site: _Occurrence) -> int:
    before = before_byte(_parsable(document.line(site.line)), site.byte)
    return document.starts[site.line - 1] + len(before)


def _own_names(text: str, template: Template, match: Match, words: Collection[str]) -> list[int]:
    """Where the match has its callee, and the other names that the pattern spells, as in `$V = total($X)`."""
    head = _head(match.node)
    captured = [span(node) for nodes in template.captures(match).values() for node in nodes]
    spelled = [
        word.start()
        for word in re.compile(r"\w+").finditer(text, match.start, match.end)
        if word[0] in words and word[0] != head.text()
        if not any(start <= word.start() < end for start, end in captured)
    ]
    return [span(head)[0], *spelled] if head.is_leaf() else spelled


def _head(node: SgNode) -> SgNode:
    while True:
        named = [each for each in node.children() if each.is_named()]
        inner = next(filter(None, map(node.field, _TOWARDS_NAME)), named[0] if len(named) == 1 else None)
        if inner is None:
            return node
        node = inner
