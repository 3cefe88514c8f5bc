"""Reads the test runners' own settings, for the conventions that they give."""

import contextlib
import re
from collections.abc import Mapping

from ..checkout.worktree import LARGEST_FILE, WorkTree
from ..conventions import Conventions
from ..folders import is_elsewhere
from ..languages import LANGUAGES
from ..text import Unreadable, source_text


def find_conventions(worktree: WorkTree, indexed: Mapping[str, str]) -> Conventions:
    """`indexed` has the language of each file. Only those count, so that the result holds while the index is fresh."""
    patterns = {name: re.compile(language.harness.test_settings) for name, language in LANGUAGES.items()}
    paths = [
        path for path, name in indexed.items() if name in patterns and patterns[name].fullmatch(path.rpartition("/")[2])
    ]
    found, paths = Conventions(), [path for path in paths if not is_elsewhere(path)]
    for path, size, *_ in worktree.regular_files(paths):
        if size <= LARGEST_FILE and (read := LANGUAGES[indexed[path]].conventions):
            with contextlib.suppress(Unreadable):
                found |= read(path, source_text(path, worktree.read(path) or b""))
    return found
