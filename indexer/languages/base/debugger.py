"""What a language tells `impact probe`: its debug adapter, and what its syntax says of where a value comes from."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tree_sitter import Node


class Adapter(NamedTuple):
    command: Sequence[str]  # speaks DAP on its standard streams
    # The arguments of `launch`: for a command, its folder and, if exceptions are to stop it, a folder for files.
    launch: Callable[[Sequence[str], Path, Path | None], dict[str, Any]]
    guard: Callable[[str], str]  # makes a condition true where it fails, so that a mistake in it is seen
    exception_filters: Sequence[str]
    exits_by: frozenset[str]  # exceptions that are no failure
    chained: re.Pattern[str]  # in the name of a frame of an earlier exception; its group says which
    made_up_rows: re.Pattern[str]  # among variables
    literal: Callable[[Node], str | None]  # how the debugger shows its value, if that is sure
    receivers: Mapping[str, bool]  # first parameters that calls do not list, and whether one through the class does
    # The rest are types of nodes.
    assignments: Mapping[str, tuple[str, str]]  # with the fields of the target and, if it gets all of it, the value
    accesses: frozenset[str]  # targets that bind no name
    functions: frozenset[str]  # and all else that has its own variables
    blocks: frozenset[str]
    clauses: frozenset[str]  # further branches of a statement
    loops: frozenset[str]
    attempts: frozenset[str]  # a later branch may follow a part of an earlier one
    plain_bodies: frozenset[str]  # statements whose block always runs
    returns: frozenset[str]
    exits: frozenset[str]  # they leave the function
