"""Has a language's server look at some files in both versions."""

import math
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ....graph.model import key_of
from ....indexer.folders import is_elsewhere
from ....indexer.languages.base.language import Language
from ....indexer.languages.base.server import Server
from ....indexer.pipeline.versions.version import Version
from ....indexer.servers.checking import Check, Side
from ....indexer.servers.lending import Loan, borrow
from ....indexer.servers.mirror import mirrored
from ....indexer.servers.session import OUT_OF_TIME, Dialogue
from ....indexer.servers.warm import IndexedFiles, converse, digests_of, setup_of
from ....indexer.sources.freshness import text_as_parsed
from ....indexer.sources.kinds import is_embedded, is_source, language_of
from ...snapshot import Snapshot

_SLOW_TO_START = "it takes too long to start for a hook, and `impact watch` would keep it running"


class Consultant(NamedTuple):
    snapshot: Snapshot
    language: Language
    server: Server
    program: str
    deadline: float = math.inf  # by `time.monotonic`

    def check(
        self, before: Version, after: Version, origins: Mapping[str, str], severities: tuple[str, ...]
    ) -> tuple[Check, str]:
        """With what went wrong, if anything did. `origins` has the files to check, each with its old path."""
        differing = sorted(path for path in {*before.given, *after.given} if self.can_read(path))
        gone = [path for path in differing if path not in after.digests]
        old = self._side(before, [*origins.values(), *gone], differing, severities)
        new = self._side(after, [*origins], differing, severities)
        canary = self.language.calling.canary
        check = Check(old, new, dict(origins), canary, self.server.not_installed, self.server.misplaced, severities)
        if time.monotonic() >= self.deadline:
            return check, OUT_OF_TIME
        if not any(self._needs_a_stand_in(each) for each in (before, after)):
            if (failure := self._ask_a_running_one(check)) is None:
                failure = self._converse(check, check.ask_both, after, self.snapshot.root)
            return check, failure
        failure = self._apart(check, check.ask_after, after, new)
        if check.to_compare():
            failure = self._apart(check, check.ask_before, before, old) or failure
        return check, failure

    def can_read(self, path: str) -> bool:
        return is_source(path) and not (is_embedded(path) or is_elsewhere(path)) and language_of(path) is self.language

    def _side(
        self, version: Version, asked: Sequence[str], differing: Sequence[str], severities: tuple[str, ...]
    ) -> Side:
        replaced = {path: version.text(path) if path in version.digests else self.server.absent for path in differing}
        fingerprint = key_of(repr((severities, sorted(digests_of(self.language, version.digests).items()))))
        return Side({path: version.text(path) for path in asked if path in version.digests}, replaced, fingerprint)

    def _needs_a_stand_in(self, version: Version) -> bool:
        """Whether it takes more than other texts to make a version of what the server finds."""
        if self.server.sees_copy:
            own, indexed = (digests_of(self.language, each) for each in (version.digests, self.snapshot.digests))
            return own.keys() != indexed.keys() or any(
                own[path] != indexed[path] for path in own if not is_source(path)
            )
        unsaved = (
            path in version.digests and not (self.snapshot.root / path).exists() for path in self._given(version)
        )
        return not self.server.imports_unsaved and any(unsaved)

    def _given(self, version: Version) -> list[str]:
        return [path for path in version.given if self.can_read(path)]

    def _ask_a_running_one(self, check: Check) -> str | None:
        """That of a watcher, or of this process. None if there is none."""
        snapshot, setup = self.snapshot, setup_of(self.server, self.program)
        digests = digests_of(self.language, snapshot.digests)
        failure = borrow(snapshot.graph.path.parent, Loan(self.language.name, setup, digests, check), self.deadline)
        if failure is not None or snapshot.warm_servers is None or self.deadline < math.inf:
            return failure

        def text(path: str) -> str:
            return text_as_parsed(snapshot.worktree, path, digests[path])

        snapshot.release()
        failure = snapshot.warm_servers.hold_if_running(
            self.language, setup, digests, text, check.ask_both, check.allowance
        )
        snapshot.resume()
        return failure

    def _apart(self, check: Check, dialogue: Dialogue, version: Version, side: Side) -> str:
        """With a server of its own, which finds just the files of this version."""
        gone = [path for path in side.replaced if path not in version.digests]
        for path in gone:
            del side.replaced[path]
        if self.server.sees_copy:
            return self._converse(check, dialogue, version, self.snapshot.root)
        try:
            with mirrored(self.snapshot.root, side.replaced | side.asked, gone) as mirror:
                return self._converse(check, dialogue, version, mirror)
        except OSError as error:  # Windows lets few users make links
            return f"links to the files could not be made: {error.strerror}"

    def _converse(self, check: Check, dialogue: Dialogue, version: Version, root: Path) -> str:
        is_hurried = self.deadline < math.inf
        if is_hurried and self.server.sees_copy:
            return _SLOW_TO_START
        # Who is in a hurry has no time to ask again, if another process changes the index meanwhile.
        release = (lambda: None) if is_hurried else self.snapshot.release
        files = IndexedFiles(root, version.view, version.digests, version.text, release)
        failure = converse(self.language, self.server, self.program, files, dialogue, check.allowance, self.deadline)
        self.snapshot.resume()
        return failure
