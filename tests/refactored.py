"""Cases of refactorings, in which `«old→new»` marks each place that must change. Nothing else may."""

import re
import textwrap

_MARK = re.compile("«([^«»→]*)→([^«»]*)»")


def check(project, files, refactor, warnings=(), unverified=()):
    """Gives the preview. Each of `warnings` is a part of one warning, and there are no others.

    Without a warning, the result is clean but for the places in `unverified`.
    """
    files = {path: textwrap.dedent(text[1:]) if text.startswith("\n") else text for path, text in files.items()}
    project.write({path: _MARK.sub(r"\1", text).encode() for path, text in files.items()})
    index = project.index()
    preview = refactor(index)
    index.apply(preview)
    for path, text in files.items():
        assert project.read(path) == _MARK.sub(r"\2", text), preview.diff
    assert len(preview.warnings) == len(warnings), preview.warnings
    assert all(part in warning for part, warning in zip(warnings, preview.warnings, strict=True)), preview.warnings
    assert warnings or not preview.breaks, preview.breaks
    assert warnings or lines(preview.unverified) == list(unverified), [
        f"{each.path}:{each.line} {each.reason} | {each.text}" for each in preview.unverified
    ]
    return preview


def lines(places):
    return [(each.path, each.line) for each in places]
