"""Test code that drives the program from outside: by a request, or as a process."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from ...graph.model import Key, Role
from ..tree import Tree
from .graph import BothGraphs

_CLIENTS = r"\w*(?:[Cc]lient|[Aa]pp|[Tt]emplate)|api|agent|httpx?|requests|axios|server|ac|c"
_VERBS = "get|post|put|patch|delete|head|options|request|open|generic|inject|fetch|send|exchange|do|websocket_connect"
_REQUEST = re.compile(
    rf"""(?x) (?: \b (?:{_CLIENTS}) (?:\(\))? \s* \. \s*
                  (?i: (?:{_VERBS}) (?:For\w+|FromJson|AsJson|String)? (?:Async)? ) (?:<[^()\n]*>)?
                | \b (?:supertest|request) \([^()\n]*(?:\(\))?\) \s* \. \s* (?:{_VERBS})
                | \b (?:http|httptest) \. NewRequest\w* | \.perform | \.oneshot | (?<![\w.]) fetch
                | \b (?:page\.goto|cy\.visit|cy\.request|(?:driver|browser|selenium)\.get)
                | \.(?:{_VERBS}) (?= \( \s* [\w.]* (?i:url|uri|endpoint) \b )
              ) \(
    | \b assertRedirects \( | \b follow(?:_redirects)? \s* = \s* True"""
)
_PROCESS = re.compile(
    r"""(?x) \b (?: subprocess\.\w+ | create_subprocess_\w+ | os\.system | runpy\.\w+ | pexpect\.\w+ | popen
                  | (?:exec|execFile|spawn)Sync | execFile | execa\w* | (?<!\.)(?:spawn|fork|exec) | exec\.Command\w*
                  | Command::(?:new|cargo_bin) | cargo_bin\w*!? | ProcessBuilder | Process\.Start
                  | script_runner\.run | page\.goto | cy\.visit
                ) \("""
)


class OutsideTests:
    def __init__(self, tree: Tree, graph: BothGraphs) -> None:
        self._tree, self._graph = tree, graph

    @cached_property
    def _requests(self) -> Counter[Key]:
        return Counter(self._symbols_with(_REQUEST))

    def requesters(self) -> set[Key]:
        return {*self._requests, *(key for key in self._graph.requests if self._graph.is_test_code(key))}

    def with_unknown_address(self) -> set[Key]:
        """They make more requests than the graph has routes for. Following a redirect is one more."""
        return {key for key, count in self._requests.items() if count > self._graph.requests[key]}

    @cached_property
    def with_process(self) -> set[Key]:
        return set(self._symbols_with(_PROCESS))

    def _symbols_with(self, pattern: re.Pattern[str]) -> Iterator[Key]:
        paths = {row.path for row in self._graph.symbols.values() if row.roles & Role.TEST_CODE}
        for found in self._tree.search(pattern, ["("], sorted(paths)):
            if (row := self._graph.symbol_at(found.path, found.line)) and row.roles & Role.TEST_CODE:
                yield row.key
