"""The files of a language that bear on tests without being imported by them."""

from __future__ import annotations

import re

from msgspec import Struct


class Harness(Struct, frozen=True):
    title: str  # the language, as a sentence names it
    # Regular expressions for the ends of paths.
    package_files: str  # one of them stands at the root of each package
    set_up_files: str  # lock files, and the settings of builds and test runners: they bear on the whole package
    folder_set_up: tuple[str, ...] = ()  # names of files that a runner loads before the tests in and below their folder
    folder_initializer: str = ""  # the name of a file that is loaded before any other in or below its folder
    run_on_load: tuple[str, ...] = ()  # names of functions that run when their file is loaded

    def is_package_file(self, path: str) -> bool:
        return bool(re.fullmatch(f"(?:.*/)?(?:{self.package_files})", path))

    def is_set_up_file(self, path: str) -> bool:
        return bool(re.fullmatch(f"(?:.*/)?(?:{self.package_files}|{self.set_up_files})", path))
