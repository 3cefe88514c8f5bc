"""Test code that drives the program from outside: by a request, or as a process."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial

from ...graph.model import Key, Role
from ..tree import Tree
from .graph import BothGraphs

_VERBS = "get|post|put|patch|delete|head|options|request|open|generic|inject|fetch|send|exchange|do|websocket_connect"
# A call such as `.get(` is a request if it is made on a client, or is given a URL.
_VERB = re.compile(rf"\.(?i:(?:{_VERBS})(?:For\w+|FromJson|AsJson|String)?(?:Async)?)(?:<[^()\n]*>)?\(")
_CLIENT = re.compile(
    r"""(?x) (?: [Cc]lient | [Aa]pp | [Tt]emplate | \b (?:api|agent|httpx?|requests|axios|server|ac|c|driver|browser)
               | \b (?:supertest|request) \( [^()\n]* (?:\(\))? \)
             ) (?:\(\))? \s* \Z"""
)
_URL = re.compile(r"\s*[\w.]*(?i:url|uri|endpoint)\b")
_REACH = 80  # characters before the call in which its receiver is looked for
_BROWSERS = (r"page\.goto\(", r"cy\.visit\(")
# Each of these starts with plain text, which makes the search quick.
_OTHER_REQUESTS = (
    *(r"\.NewRequest\w*\(", r"\.perform\(", r"\.oneshot\(", r"fetch\((?<![\w.]fetch\()", *_BROWSERS),
    *(r"assertRedirects\(", r"follow(?:_redirects)? ?= ?True"),
)
_PROCESSES = (
    *(r"subprocess(?:\.\w+|_exec|_shell)\(", r"os\.system\(", r"runpy\.\w+\(", r"pexpect\.", r"script_runner\.run\("),
    *(r"exec(?:a\w*|Sync|File\w*|\.Command\w*)\(", r"exec\((?<![\w.]exec\()", r"spawn(?:Sync)?\((?<!::spawn\()"),
    *(r"Command::new\(", r"cargo_bin", r"ProcessBuilder\(", r"Process\.Start\(", r"popen\(", *_BROWSERS),
)


class OutsideTests:
    def __init__(self, tree: Tree, graph: BothGraphs) -> None:
        self._tree, self._graph = tree, graph

    @cached_property
    def _requests(self) -> Counter[Key]:
        return Counter(self._symbols_at(_requests_in))

    def requesters(self) -> set[Key]:
        return {*self._requests, *(key for key in self._graph.requests if self._graph.is_test_code(key))}

    def with_unknown_address(self) -> set[Key]:
        """They make more requests than the graph has routes for. Following a redirect is one more."""
        return {key for key, count in self._requests.items() if count > self._graph.requests[key]}

    @cached_property
    def with_process(self) -> set[Key]:
        return set(self._symbols_at(partial(_offsets, _PROCESSES)))

    def _symbols_at(self, offsets_in: Callable[[str], Iterable[int]]) -> Iterator[Key]:
        for path in self._graph.symbols.files():
            if not any(row.roles & Role.TEST_CODE for row in self._graph.symbols.in_file(path)):
                continue
            text, line, previous = self._tree.text(path), 1, 0
            for offset in sorted(offsets_in(text)):
                line, previous = line + text.count("\n", previous, offset), offset
                if (row := self._graph.symbol_at(path, line)) and row.roles & Role.TEST_CODE:
                    yield row.key


def _offsets(patterns: Iterable[str], text: str) -> list[int]:
    return [match.start() for pattern in patterns for match in re.finditer(pattern, text)]


def _requests_in(text: str) -> list[int]:
    return _offsets(_OTHER_REQUESTS, text) + [
        call.start()
        for call in _VERB.finditer(text)
        if _URL.match(text, call.end()) or _CLIENT.search(text, max(call.start() - _REACH, 0), call.start())
    ]
