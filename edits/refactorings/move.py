"""Moves a file, and mends the imports to it and in it."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from ...graph.evidence import Rule
from ...graph.model import CLAIMED, symbol_id
from ...indexer.folders import folder_of
from ...indexer.languages.base.language import Language
from ...indexer.languages.base.moving import CannotMove, Move, TextEdit
from ...indexer.pipeline.versions.version import Resolved, Version
from ...indexer.servers.choice import Servers
from ...indexer.sources.extraction import lowering_for, parse
from ...indexer.sources.freshness import candidates
from ...indexer.sources.kinds import is_source, language_of
from ...indexer.sources.library import Cache
from ...queries.snapshot import Snapshot
from ...queries.tree import Tree
from ..diagnostics import users_of
from ..document import Document, Splice
from ..errors import EditRefused
from ..workspace import Workspace
from .old_names import doubt_loaders, review_old_names, word_for

_Splices = Mapping[str, list[Splice]]  # by the path before the move
_NOT_BY_IMPORT = (Rule.NAME, Rule.GLOBAL, Rule.CHAINED, Rule.SERVER, Rule.FLOW)
_MOST_WARNINGS = 20


class Stray(NamedTuple):
    path: str  # before the move
    line: int | None
    outcome: str


def move(snapshot: Snapshot, workspace: Workspace, source: str, typed_target: str) -> None:
    """`source` is a path from the root. `typed_target` is a file or a folder, as the user wrote it."""
    workspace.read(source)  # refuses a folder or a link
    target = _target(workspace, source, typed_target)
    if (language := language_of(source)) and is_source(source) and candidates([source], snapshot.settings):
        try:
            splices = _Mover(snapshot, workspace, language, source, target).splices()
        except CannotMove as reason:
            raise EditRefused(f"{source} cannot move to {target}: {reason}") from None
        for path, each in splices.items():
            workspace.splice(path, each)
    else:
        workspace.warnings.append(reason := f"{source} is not indexed code, so nothing that refers to it was mended")
        if is_source(source):
            workspace.doubt(reason, source)
    workspace.move(source, target)
    review_old_names(snapshot, workspace, source, target)
    doubt_loaders(snapshot, workspace, source)


def _target(workspace: Workspace, source: str, typed: str) -> str:
    if not typed or not typed.isprintable():
        raise ValueError("the new path is empty, or has a character that cannot be printed")
    target = workspace.locate(typed)
    if typed.endswith(("/", "\\")) or (workspace.root / target).is_dir():
        target = posixpath.normpath(f"{target}/{posixpath.basename(source)}")
    if workspace.read(source) is None:
        raise EditRefused(f"there is no file {source}")
    file = workspace.root / target
    if file.exists() or any(each.is_file() for each in file.parents):
        raise EditRefused(f"{target} is there already, or leads through a file")
    if is_source(source) and not (is_source(target) and language_of(target) is language_of(source)):
        raise ValueError(f"{target} is not in the language of {source}; end the path with / if it is a folder")
    workspace.check_writable(target)
    workspace.read(target)
    return target


class _Mover:
    def __init__(self, snapshot: Snapshot, workspace: Workspace, language: Language, source: str, target: str) -> None:
        self._snapshot, self._workspace, self._language = snapshot, workspace, language
        self._cache, self._no_servers = Cache(), Servers(snapshot.settings, use_servers=False)
        before = Version(snapshot.database, snapshot.worktree, snapshot.settings, self._no_servers, {}, self._cache)
        self._move = Move(source, target, before, before, users_of(snapshot, [source]), [], set())
        self._move = self._move._replace(after=self._version({}))
        self._affected = (self._move.after.unlike_index() | {*self._move.users}) & before.digests.keys()

    def splices(self) -> _Splices:
        """What the server would change besides is taken too, unless more goes astray with it."""
        ours = self._fixed()
        problems = self._problems(ours)
        if (both := _merged(self._workspace, ours, self._asked())) != ours:
            others = self._problems(both)
            ours, problems = (both, others) if len(others) <= len(problems) else (ours, problems)
        for reason in dict.fromkeys(self._move.warnings):
            self._workspace.warnings.append(reason)
            self._workspace.doubt(reason, self._move.source)
        for each in problems:
            self._workspace.doubt(f"it {each.outcome}", each.path, each.line)
        for each in problems[:_MOST_WARNINGS]:
            line = f":{each.line}" if each.line else ""
            self._workspace.warnings.append(f"{self._move.moved(each.path)}{line} {each.outcome}")
        if more := problems[_MOST_WARNINGS:]:
            self._workspace.warnings.append(f"and {len(more)} more of these")
        return ours

    def _version(self, splices: _Splices) -> Version:
        snapshot, move = self._snapshot, self._move
        contents = {move.source: None, move.target: self._workspace.read(move.source)}
        contents |= {move.moved(path): self._workspace.document(path).spliced(each) for path, each in splices.items()}
        indexed = {path: data for path, data in contents.items() if language_of(path)}
        return Version(snapshot.database, snapshot.worktree, snapshot.settings, self._no_servers, indexed, self._cache)

    def _fixed(self) -> _Splices:
        if (moving := self._language.moving) is None:
            return {}
        fixer = moving(self._move)
        paths = sorted({*self._may_name_it(), *self._move.further})
        manifests = self._spliced([path for path in paths if not is_source(path)], fixer.manifest)
        if manifests:
            fixer = moving(self._move._replace(after=self._version(manifests)))

        def fix_code(path: str, code: bytes) -> Iterable[TextEdit]:
            return fixer.code(path, parse(lowering_for(path), code))

        return manifests | self._spliced(filter(is_source, paths), fix_code)

    def _spliced(
        self, paths: Iterable[str], edit: Callable[[str, bytes], Iterable[TextEdit]]
    ) -> dict[str, list[Splice]]:
        codes = ((path, self._workspace.document(path).text.encode(errors="replace")) for path in paths)
        return {path: splices for path, code in codes if (splices := _as_splices(code, edit(path, code)))}

    def _may_name_it(self) -> list[str]:
        """The graph does not hold every import, so each file that has the name in its text is read too."""
        before, word = self._move.before, word_for(self._move.source)
        files = [file for path in before.digests if language_of(path) is self._language and (file := before.file(path))]
        paths = [file.path for file in files if not file.skipped and file.path != self._language.prelude]
        tree, as_module = Tree(self._snapshot), re.compile(rf"(?:[./]|import |from ){re.escape(word)}\b")
        for path in sorted(file.path for file in files if file.skipped):
            if path == self._move.source or as_module.search(tree.text(path)):
                self._workspace.warnings.append(f"{path} is not indexed, so its imports were not mended")
                self._workspace.doubt("it is not indexed, so its imports were not mended", path)
        return sorted(path for path in paths if path in self._affected or word in before.text(path))

    def _asked(self) -> _Splices:
        snapshot, move, server = self._snapshot, self._move, self._snapshot.servers.on(self._language)
        if server is None or not server.fixes_imports or (program := server.find(snapshot.root)) is None:
            return {}
        from ...indexer.servers.conversation import converse
        from ...indexer.servers.mirror import sources_of
        from ...indexer.servers.renaming import WillRename

        text = self._workspace.document(move.source).text.encode(errors="replace").decode()
        question = WillRename(move.source, move.target, text)
        sources = sources_of(self._language, move.before.digests, move.before.text)
        snapshot.database.close()  # others may read meanwhile
        if failure := converse(server, program, snapshot.root, move.before.view, question, sources=sources):
            self._workspace.warnings.append(f"{server.name} failed, so only the graph found what to mend: {failure}")
        splices = {}
        for path, edits in question.edits.items():
            if (file := move.before.file(path)) and not file.skipped:
                document = self._workspace.document(path)
                splices[path] = [
                    Splice(_offset(document, *each.start), _offset(document, *each.end), each.text) for each in edits
                ]
        return splices

    def _problems(self, splices: _Splices) -> list[Stray]:
        """Resolves the result, and compares where each file's names lead."""
        move, after = self._move, self._version(splices)
        paths = self._affected | (splices.keys() & move.before.digests.keys())
        now = {each.path: each for each in after.resolve([*map(move.moved, paths)])}
        problems = []
        for links in move.before.resolve(paths):
            path = move.moved(links.path)
            was, file = move.before.file(links.path), after.file(path)
            if was and file and file.problem and not was.problem:
                problems.append(Stray(links.path, None, f"could no longer be read: {file.problem}"))
            old, new = self._leads(links), self._leads(now[path])
            taken_out = {(line, move.target) for line in self._removed_lines(links.path, splices)}
            for line, symbol in _lost([each for each in old if each not in taken_out], new):
                problems.append(Stray(links.path, line, f"would no longer lead to {symbol}"))
            if not any(symbol == move.target for _, symbol in old) and links.path != move.source:
                captured = [line for line, symbol in new if symbol == move.target and links.path not in splices]
                outcome = f"would lead to {move.target}, and did not before"
                problems += [Stray(links.path, line, outcome) for line in captured[:1]]
        return problems

    def _removed_lines(self, path: str, splices: _Splices) -> list[int]:
        """A file's declaration may go to another file."""
        removals = [each for each in splices.get(path, ()) if not each.text]
        return [line for each in removals for line in _lines(self._workspace.document(path), each)[:-1]]

    def _leads(self, links: Resolved) -> list[tuple[int, str]]:
        """The lines and the ids of the sure targets, without the packages that an import only passes through."""
        move = self._move
        locator = move.before.linker.evaluator.modules.locator(self._language)

        def is_passed_through(path: str) -> bool:
            if self._language.rules.package_wide:
                return True  # an import leads to every file of the package, whichever those are
            folder = folder_of(path)
            below = move.source.removeprefix(folder).partition("/")[0].partition(".")[0]
            return path != move.source and move.source.startswith(folder) and bool(locator.submodule(path, below))

        sure = {(edge.line, edge.byte, edge.target) for edge in links.edges if edge.confidence >= CLAIMED}
        found = [
            (line, target.declaration)
            for line, byte, target in links.targets
            if (line, byte, target.declaration.key) in sure and not target.evidence.startswith(_NOT_BY_IMPORT)
        ]
        return sorted(
            (line, symbol_id(move.moved(each.file.path), each.qualified_name))
            for line, each in found
            if each.qualified_name or not is_passed_through(each.file.path)
        )


def _lost(old: list[tuple[int, str]], new: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """The first lost target in each file that has some."""
    fewer = Counter(symbol for _, symbol in old) - Counter(symbol for _, symbol in new)
    first: dict[str, tuple[int, str]] = {}
    for line, symbol in sorted(set(old) - set(new)):
        if symbol in fewer:
            first.setdefault(symbol.partition("::")[0], (line, symbol))
    return list(first.values())


def _as_splices(code: bytes, edits: Iterable[TextEdit]) -> list[Splice]:
    return [
        Splice(len(code[:start].decode()), len(code[:end].decode()), text)
        for start, end, text in dict.fromkeys(edits)
        if code[start:end] != text.encode()
    ]


def _offset(document: Document, row: int, column: int) -> int:
    if row >= len(document.starts):
        return len(document.text)
    before = document.line(row + 1).encode("utf-16-le", "replace")[: 2 * column]
    return document.starts[row] + len(before.decode("utf-16-le", "replace"))


def _merged(workspace: Workspace, ours: _Splices, theirs: _Splices) -> _Splices:
    """With those of theirs that are on other lines."""
    merged = dict(ours)
    for path, splices in theirs.items():
        document, own = workspace.document(path), ours.get(path, [])
        taken = {line for each in own for line in _lines(document, each)}
        if more := [each for each in splices if taken.isdisjoint(_lines(document, each))]:
            merged[path] = own + more
    return merged


def _lines(document: Document, splice: Splice) -> range:
    return range(document.line_at(splice.start), document.line_at(splice.end) + 1)
