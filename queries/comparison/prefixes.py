"""Prefixes and addresses that a change takes out of its files, found in the text where no framework reads them."""

import re

from ..tree import may_use_code
from .compared import Compared

_WRITTEN = re.compile(
    r"""(?x) (?: \b (?: StripPrefix | UsePathBase | basePath | nest | scope ) \( \s* ["']
              | (?: context-path | base-path | root_path ) \s* [=:] \s* ["']? ) (?P<prefix> /[\w./-]+ )
    | (?: \.route\( | \#\[ (?: get | post | put | patch | delete ) \( ) \s* " (?P<address> /[^"]+ ) " """
)


def lost_in_text(compared: Compared) -> list[tuple[str, str, bool]]:
    """Each with its file, and whether it is a prefix. Addresses count in Rust, whose routes are not read."""
    paths = [path for path in compared.changed if may_use_code(path)]
    kept = " ".join(map(compared.new_tree.text, paths))
    return [
        (path, written.rstrip("/"), bool(each["prefix"]))
        for path in paths
        for each in _WRITTEN.finditer(compared.old_tree.text(path))
        if (written := each["prefix"] or (path.endswith(".rs") and each["address"]))
        if not re.search(rf"{re.escape(written.rstrip('/'))}(?![\w-])", kept)
    ]
