"""Which of a server's diagnostics are new. One that only moved, or is only worded anew, is not."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

from ....indexer.alignment import Difference, differences
from ....indexer.servers.checking import Check, ServerDiagnostic
from ...comparison.novelty import only_in


class Located(NamedTuple):
    path: str
    diagnostic: ServerDiagnostic
    place: int | Difference  # a line that is kept has its old number in both versions, and a changed one its hunk
    text: str  # of its line

    @property
    def is_on_a_changed_line(self) -> bool:
        return isinstance(self.place, Difference)

    @property
    def kind(self) -> Hashable:
        """On lines that were rewritten, an error of the same code may be another one, unless it reads much the same."""
        severity, code, message = self.diagnostic.severity, self.diagnostic.code, self.diagnostic.message
        return severity, code or message, len(message.split()) if self.is_on_a_changed_line else 0


_LIKENESSES: tuple[Callable[[Located], Hashable], ...] = (
    lambda each: (each.path, each.place, each.diagnostic.message),
    lambda each: (each.text, each.diagnostic.message),  # moved, perhaps to another file
    # A message that names a renamed type, or spells out a changed one, reads otherwise now.
    lambda each: (each.path, each.place, each.kind),
)


def compared_files(check: Check) -> list[str]:
    """Those for which the server has said all that it takes to tell what is new."""
    unanswered = set(check.to_compare()) - check.before.keys()
    return [path for path in check.new.asked if path in check.after and check.origins[path] not in unanswered]


def new_diagnostics(check: Check) -> list[Located]:
    before: list[Located] = []
    after: list[Located] = []
    pairs = [(path, check.origins[path]) for path in compared_files(check)]
    pairs += [(path, path) for path in check.before.keys() - check.origins.values()]
    for path, origin in pairs:
        found = [report.diagnostics if report else [] for report in (check.before.get(origin), check.after.get(path))]
        if origin in check.old.asked and origin not in check.before:
            continue  # it lacks dependencies, and nothing else
        texts = check.old.asked.get(origin, ""), check.new.asked.get(path, "")
        lines = [[line.strip() for line in text.split("\n")] for text in texts]
        places = _places(*lines) if any(found) else ([], [])
        for located, diagnostics, keys, rows in zip((before, after), found, places, lines, strict=True):
            numbered = ((each, min(max(each.line, 1), len(rows)) - 1) for each in diagnostics)
            located += [Located(path, each, keys[row], rows[row]) for each, row in numbered]
    return only_in(after, before, _LIKENESSES)


def _places(old_lines: list[str], new_lines: list[str]) -> tuple[list[int | Difference], list[int | Difference]]:
    old: list[int | Difference] = list(range(len(old_lines)))
    new = old.copy()
    for hunk in reversed(differences(old_lines, new_lines)):
        old[hunk.start : hunk.end] = [hunk] * (hunk.end - hunk.start)
        new[hunk.start : hunk.end] = [hunk] * (hunk.new_end - hunk.new_start)
    return old, new
