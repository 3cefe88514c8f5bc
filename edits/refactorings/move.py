"""Moves a file, and mends the imports to it and in it."""

import posixpath
import re
from collections.abc import Callable, Iterable

from ...indexer.languages.base.language import Language
from ...indexer.languages.base.moving import CannotMove, Move, TextEdit
from ...indexer.pipeline.versions.version import Version
from ...indexer.servers.choice import Servers
from ...indexer.sources.extraction import parsing_of
from ...indexer.sources.freshness import candidates
from ...indexer.sources.kinds import is_asset, is_source, language_of
from ...indexer.sources.library import Cache
from ...queries.snapshot import Snapshot
from ...queries.tree import Tree
from ..diagnostics import users_of
from ..document import Splice
from ..errors import EditRefused
from ..workspace import Workspace
from .file_names import mend_names
from .old_names import doubt_loaders, review_old_names, word_for
from .server_fixes import with_server_fixes
from .strays import Splices, Stray, find_strays

_MOST_WARNINGS = 20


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
    elif is_asset(source) and source in snapshot.digests:
        mend_names(snapshot, workspace, source, target)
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
        before = Version(snapshot.graph, snapshot.worktree, snapshot.settings, self._no_servers, {}, self._cache)
        self._move = Move(source, target, before, before, users_of(snapshot, [source]), [])
        self._move = self._move._replace(after=self._version({}))
        self._affected = (self._move.after.unlike_index() | {*self._move.users}) & before.digests.keys()

    def splices(self) -> Splices:
        """The language server's further fixes are taken too, unless more names go astray with them."""
        ours = self._fixed()
        strays = self._strays(ours)
        if (both := with_server_fixes(self._snapshot, self._workspace, self._language, self._move, ours)) != ours:
            others = self._strays(both)
            ours, strays = (both, others) if len(others) <= len(strays) else (ours, strays)
        self._report(strays)
        return ours

    def _strays(self, splices: Splices) -> list[Stray]:
        paths = self._affected | (splices.keys() & self._move.before.digests.keys())
        return find_strays(self._workspace, self._move._replace(after=self._version(splices)), paths, splices)

    def _report(self, strays: list[Stray]) -> None:
        for reason in dict.fromkeys(self._move.warnings):
            self._workspace.warnings.append(reason)
            self._workspace.doubt(reason, self._move.source)
        for each in strays:
            self._workspace.doubt(f"it {each.outcome}", each.path, each.line)
        for each in strays[:_MOST_WARNINGS]:
            line = f":{each.line}" if each.line else ""
            self._workspace.warnings.append(f"{self._move.moved(each.path)}{line} {each.outcome}")
        if more := strays[_MOST_WARNINGS:]:
            self._workspace.warnings.append(f"and {len(more)} more of these")

    def _version(self, splices: Splices) -> Version:
        snapshot, move = self._snapshot, self._move
        contents = {move.source: None, move.target: self._workspace.read(move.source)}
        contents |= {move.moved(path): self._workspace.document(path).spliced(each) for path, each in splices.items()}
        indexed = {path: data for path, data in contents.items() if language_of(path)}
        return Version(snapshot.graph, snapshot.worktree, snapshot.settings, self._no_servers, indexed, self._cache)

    def _fixed(self) -> Splices:
        if (make_fixer := self._language.import_fixer) is None:
            return {}
        fixer = make_fixer(self._move)
        paths = sorted({*self._may_name_it(), *fixer.further_files()})
        manifests = self._spliced([path for path in paths if not is_source(path)], fixer.manifest)
        if manifests:
            fixer = make_fixer(self._move._replace(after=self._version(manifests)))

        def fix_code(path: str, code: bytes) -> Iterable[TextEdit]:
            return fixer.code(path, parsing_of(path).parse(code))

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


def _as_splices(code: bytes, edits: Iterable[TextEdit]) -> list[Splice]:
    return [
        Splice(len(code[:start].decode()), len(code[:end].decode()), text)
        for start, end, text in dict.fromkeys(edits)
        if code[start:end] != text.encode()
    ]
