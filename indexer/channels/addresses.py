"""Whether the address that a client asks for fits the address of a route."""

import functools
import re
from typing import NamedTuple

from ..facts.expressions import HOLE

_GROUP = re.compile(r"\((?:\?P?<(\w+)>)?(?:[^()]|\([^()]*\))*\)[?*+]?")  # of a regular expression
_PARAMETER = re.compile(rf"<[^<>]*>|\{{[^{{}}]*\}}|\[[^\[\]]*\]+[+*]?|:\w+(?:\{{.*\}})?\??|\*+\w*|{HOLE}+")
_CAPTURE = re.compile(r"<(?:[^<>:]*:)?(\w+)>")
_CONVERTERS = {"<int:": r"-?\d+", "<uuid:": r"[0-9a-fA-F-]{32,36}"}
_HOST = re.compile(r"(?:(?:https?|wss?):)?//([^/]+)")
# This machine, a name without a dot as Compose and Kubernetes give to a service, or a private one.
_OWN_HOST = re.compile(
    rf"(?i)(?:[\w{HOLE}-]+|127\.[\d.]+|0\.0\.0\.0|\[::1\]|.*\.(?:localhost|local|internal|svc|test))(?::.*)?"
)
_EXAMPLE_HOST = re.compile(r"(?i)(?:.*\.)?(?:example|test|localhost)(?:\.\w+)?(?::.*)?")
_PLACEHOLDER = re.compile(r"\{[\w.]*\}")  # which the client fills
_RELATIVE = re.compile(rf"{HOLE}+[a-zA-Z]|[a-zA-Z][\w-]*/")
_ANY_REST = re.compile(r"\*|path:|:path|\.\.\.")


class Fit(NamedTuple):
    """The greater is the better."""

    is_whole_and_fixed: bool
    fixed_segments: int
    is_whole: bool


def plain(address: str) -> str:
    """With `<name>` for each group of a regular expression, and without its anchors and escapes."""
    if "(" in address:
        address = _GROUP.sub(
            lambda group: f"<{'path:' * bool(re.search(r'[.][*+]', group[0]))}{group[1] or ''}>", address
        )
    return re.sub(r"\\(?=\W)|[$^]|(?<=/)\?", "", address)


def captures(address: str) -> list[str]:
    """The names of the parts that are written as `<int:name>` or `(?P<name>...)`."""
    return _CAPTURE.findall(plain(address))


def path_of(address: str, for_test: bool) -> str | None:
    """What follows the host. None if that is a public host, or if this is no address."""
    address = _PLACEHOLDER.sub(HOLE, address.partition("?")[0].partition("#")[0])
    if host := _HOST.match(address):
        name = host[1].rpartition("@")[2]
        is_ours = _OWN_HOST.fullmatch(name) or (for_test and _EXAMPLE_HOST.fullmatch(name))
        return address[host.end() :] if is_ours else None
    rest = address.lstrip(HOLE)
    return rest if rest.startswith("/") or (not for_test and _RELATIVE.match(address)) else None


def segments(address: str) -> list[str]:
    return [each for each in address.split("/") if each]


def shape_of(address: str) -> str:
    """The same for two addresses that differ only in what they call their parameters."""
    return "/".join(_PARAMETER.sub("*", each) for each in segments(plain(address)))


def last_fixed(address: str) -> str:
    return next((each for each in reversed(segments(plain(address))) if not _PARAMETER.search(each)), "")


def fit(route: list[str], asked: list[str]) -> Fit | None:
    """A route may be mounted under a prefix that we do not know, so fitting the end of the address is enough."""
    if route and _ANY_REST.search(route[-1]):
        fits = (fit(route[:-1], asked[:end]) for end in range(len(asked) + 1))
        return max(filter(None, fits), default=None)
    tail = asked[len(asked) - len(route) :]
    if len(route) > len(asked) or not all(map(_takes, route, tail)):
        return None
    fixed, is_whole = sum(a == b != HOLE for a, b in zip(route, tail, strict=True)), len(route) == len(asked)
    return Fit(is_whole and fixed > 0, fixed, is_whole) if fixed or is_whole else None


def fit_below(route: list[str], asked: list[str]) -> Fit | None:
    """A client may have a base address that we do not know, so its own may fit the end of the route's."""
    prefix = len(route) - len(asked)
    found = fit(route[prefix:], asked) if prefix > 0 and asked and asked[0] == route[prefix] else None
    is_a_base = found and all(_pattern(each) is None for each in route[:prefix])
    return Fit(False, found.fixed_segments, False) if found and is_a_base else None


def _takes(segment: str, asked: str) -> bool:
    """A part that is computed is taken to fill a parameter, or the rest of a word such as `v{version}`."""
    if segment == asked:
        return True
    if (pattern := _pattern(segment)) is not None:
        return HOLE in asked or pattern.fullmatch(asked) is not None
    word = _pattern(asked) if HOLE in asked and asked[0] != HOLE else None
    return word is not None and word.fullmatch(segment) is not None


@functools.lru_cache(maxsize=4096)
def _pattern(segment: str) -> re.Pattern[str] | None:
    fixed, parameters = _PARAMETER.split(segment), _PARAMETER.findall(segment)
    parts = (next((each for start, each in _CONVERTERS.items() if one.startswith(start)), ".*") for one in parameters)
    written = "".join(part + re.escape(after) for part, after in zip(parts, fixed[1:], strict=True))
    return re.compile(re.escape(fixed[0]) + written) if parameters else None
