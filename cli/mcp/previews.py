"""What an edit does, as a model reads it, within a budget."""

from collections.abc import Iterator

from ... import Preview
from ...indexer.text import clipped
from ...queries.context.changes import diff_block
from ...queries.pages.page import ALL, LARGER_BUDGET, Block, Row, Section, fit
from ...queries.pages.quoting import inert, named, quoted
from ...queries.verdicts import other_review, other_syntax_errors
from ...queries.wording import counted

_LONGEST = 300  # characters of a message, or of a line of the diff


def preview_text(preview: Preview, outcome: str, budget: int, *, shows_diff: bool = True) -> str:
    """What may be wrong with the edit comes first, and its diff is the first to be cut."""
    if not preview.files:
        outcome = "The edit changes no file."
    verdict = diff_block(preview)
    errors = [Row(f" {named(each.path)}: {_said(each.reason)}") for each in other_syntax_errors(preview)]
    warnings = [Row(f" {_said(each)}") for each in preview.warnings]
    found = [
        Row(f"{each.line} {each.severity}{quoted(each.message, _LONGEST)}", each.path, each.line)
        for each in preview.diagnostics
    ]
    review = [
        Row(f"{each.line} {each.kind}{quoted(each.text)}", each.path, each.line) for each in other_review(preview)
    ]
    files = [Row(f" {named(each.path)}: {each.change}, +{each.added} -{each.removed}") for each in preview.files]
    lines = preview.diff.count("\n") if shows_diff else 0
    sections = [
        Section("New syntax errors", errors, len(errors), [(3, 1), (ALL, 3)], "syntax error"),
        Section("Warnings", warnings, len(warnings), [(3, 1), (ALL, 4)], "warning"),
        Section("New diagnostics", found, len(found), [(5, 2), (ALL, 4)], "diagnostic"),
        Section("Not edited, to review", review, len(review), [(5, 3), (ALL, 7)], "unedited place"),
        # The commands that these name would describe the working tree, and not this edit.
        *(each._replace(how=LARGER_BUDGET) for each in verdict.sections),
        Section("Files", files, len(files), [(5, 5), (ALL, 8)], "file"),
        Section("Diff", _diff_rows(preview.diff) if shows_diff else [], lines, [(40, 7), (ALL, 10)], "diff line"),
    ]
    title = f"{outcome} {counted(len(preview.files), 'file')}, {verdict.title}" if preview.files else outcome
    return fit([Block(title, sections)], budget).text


def _said(message: str) -> str:
    return inert(clipped(message, _LONGEST))


def _diff_rows(diff: str) -> Iterator[Row]:
    for line in diff.split("\n")[:-1]:
        yield Row("|" + _said(line.removesuffix("\r")))
