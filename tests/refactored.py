"""Cases of refactorings, in which `«old→new»` marks each place that must change. Nothing else may."""

import re
import textwrap

_MARK = re.compile("«([^«»→]*)→([^«»]*)»")


def check(project, files, refactor, warnings=()):
    """Gives the preview. Each of `warnings` is a part of one warning, and there are no others."""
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
    return preview


def lines(places):
    return [(each.path, each.line) for each in places]
