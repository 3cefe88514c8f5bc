"""One refactoring under way: the files that it reads and changes, and what it must tell of."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from ...graph.model import SymbolRow
from ...indexer.pipeline.versions.version import Version
from ...indexer.resolver import Declaration
from ...indexer.sources.freshness import digest_of
from ...indexer.sources.library import Cache
from ...queries.answers import Mention
from ...queries.grep.search import SearchResult, search
from ...queries.migrations import is_migration
from ...queries.snapshot import Snapshot
from ..errors import EditRefused
from ..workspace import Workspace
from .source import SourceBuffer

Line = tuple[str, int]
_PLACES_NAMED = 3
_MOST_OCCURRENCES = 2000


class Refactoring:
    def __init__(self, snapshot: Snapshot, workspace: Workspace) -> None:
        self.snapshot = snapshot
        self.workspace = workspace
        self._cache = Cache()
        self.before = self.version({})
        self.evaluator = self.before.linker.evaluator
        self.sources: dict[str, SourceBuffer] = {}
        self.occurrences = functools.cache(self._search)
        self._review: dict[Line, Mention] = {}
        self._warnings: dict[str, dict[Line, None]] = defaultdict(dict)

    def version(self, contents: Mapping[str, bytes]) -> Version:
        return self.snapshot.version(contents, self._cache)

    def source(self, path: str) -> SourceBuffer:
        if path not in self.sources:
            document = self.workspace.document(path)
            if digest_of(path, document.data) != self.before.digests[path]:
                raise EditRefused(f"{path} changed while it was read; try again")
            self.sources[path] = SourceBuffer(document, self.before.view.file(path))
        return self.sources[path]

    def declaration(self, symbol: SymbolRow) -> Declaration:
        found = self.before.view.symbol(symbol.id)
        assert found is not None
        return found

    def _search(self, name: str) -> SearchResult:
        """Where a name stands as a word, in any file but a migration."""
        paths, pattern = sorted({path for path in self.snapshot.paths() if not is_migration(path)}), word_pattern(name)
        return search(
            self.snapshot.worktree, paths, lambda text, at, _: pattern.search(text, at), _MOST_OCCURRENCES, name
        )

    def review(self, path: str, line: int, kind: str) -> None:
        self._review.setdefault((path, line), self.workspace.place(path, line, kind))

    def warn(self, reason: str, path: str, line: int, kind: str = "reference") -> None:
        """Of a place that may have to follow, and did not. The result is then unverified."""
        self.workspace.doubt(reason, path, line)
        self.remark(reason, path, line, kind)

    def remark(self, reason: str, path: str, line: int, kind: str = "reference") -> None:
        """A warning that leaves no use in doubt. Places that have one reason give one warning."""
        self._warnings[reason][path, line] = None
        self.review(path, line, kind)

    def refusal(self, message: str, lines: Iterable[Line], kind: str = "reference") -> EditRefused:
        return EditRefused(message, [self.workspace.place(path, line, kind) for path, line in sorted(set(lines))])

    def contents(self) -> dict[str, bytes]:
        """The changed files, as they would be now."""
        return {
            path: self.workspace.document(path).spliced(source.splices())
            for path, source in self.sources.items()
            if source.changes
        }

    def finish(self) -> None:
        warned = {line for lines in self._warnings.values() for line in lines}
        self.workspace.review += [
            self._review[each] for each in sorted(self._review, key=lambda at: (at not in warned, at))
        ]
        for reason, lines in self._warnings.items():
            named = [f"{path}:{line}" for path, line in sorted(lines)[:_PLACES_NAMED]]
            rest = f" and {len(lines) - len(named)} more" if len(lines) > len(named) else ""
            self.workspace.warnings.append(f"{reason}: {', '.join(named)}{rest}")
        for path, data in self.contents().items():
            self.workspace.write(path, data)


def word_pattern(name: str) -> re.Pattern[str]:
    """After a byte that could not be decoded, a letter may be the second half of a character."""
    return re.compile(rf"(?<![\w$\udc80-\udcff\ufffd]){re.escape(name)}(?![\w$])")
