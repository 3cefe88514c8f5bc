"""What an HTTP client asks for: a method and an address, through its base address and the project's own wrappers."""

import functools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...graph.model import Kind
from ..facts import Mention, Point, Trait
from ..facts.builder import FactsBuilder
from ..facts.expressions import HOLE, UNKNOWN, Argument, Call, Expr, InstanceOf, Provided, Text, Tuple
from ..facts.scopes import Scope
from ..resolver.evaluator import Evaluator
from ..resolver.values import Function
from ..resolver.view import File
from . import route_names
from .origins import Nodes, access_in, entries_of, makings, written_name
from .texts import Texts

TITLE = "routes"
METHODS = ("get", "post", "put", "patch", "delete", "head", "options")
RELAYED = "<requests>"
"""As a member of a function: the requests that it makes for the address which it is given."""
RESPONSE = "response"

_NAMES_AN_ADDRESS = re.compile(r"(?i)url|uri\b|path|endpoint|route|href")
_ADDRESS_PARAMETER = re.compile(r"(?i)\w*(?:url|uri|path|endpoint|route)|resource|input")
_NAMES_A_CLIENT = re.compile(r"(?i)client|api(?![a-z])|http|axios|session|requests?$|agent|rest|^(?:ky|got|\$|jQuery)$")
_NAMES_A_WRAPPER = re.compile(rf"(?i)request|fetch|api|http|^_*(?:do|call|send|(?:{'|'.join(METHODS)})(?:_?json)?)$")
_VERB = re.compile(rf"(?i:^_*({'|'.join(METHODS)}))(?![a-z])|(?:_|(?<=[a-z])(?=[A-Z]))(?i:({'|'.join(METHODS)}))$")
_BASE_OPTIONS = ("baseURL", "baseUrl", "base_url", "prefixUrl")
BASE_SETTERS = ("baseUrl", "rootUri", "SetBaseURL", "SetHostURL", "create")
_WRITTEN = re.compile(rf"/|https?://|{HOLE}+/")
_WORD = re.compile(r"[a-z][\w-]*(?:\?.*)?")  # as an address below a base may be
_THROUGH_A_WRAPPER = "?"
_DEEPEST = 4  # wrappers of wrappers


class Ask(NamedTuple):
    """The parts of a request as it is written."""

    url: Expr
    asker: Expr  # the symbol that it stands in
    call: Expr
    base: Expr  # of a client that is not seen to have one: empty in a browser, and elsewhere not known


class Request(NamedTuple):
    method: str  # empty if it is not known
    address: str


def request(
    builder: FactsBuilder,
    method: str,
    url: Expr,
    at: Point,
    call: Expr = UNKNOWN,
    *,
    is_client: bool,
    in_browser: bool = False,
) -> Expr | None:
    """Note that the current code may ask for a URL, and give the response. Without a client, only a test's counts."""
    text = builder.text_of(url) or ""
    is_written = bool(_WRITTEN.match(text) or route_names.name_in(text))
    if builder.source.kind == Kind.ROUTE and (not is_client or builder.source.name.endswith(f" {text}")):
        return None  # it is the call that declares the route
    if not (is_written or is_client or _may_be_an_address(builder, url)):
        return None
    ask = Ask(url, builder.source.expr, call, builder.string("") if in_browser else UNKNOWN)
    use = _use(builder, method.upper() if is_client else method.lower() or "any", ask)
    builder.refer(Mention.REQUEST, use, at, aliased=not is_written)
    _note_relay(builder, [url], use)
    return builder.expr(Provided(RESPONSE, "", use))


def is_client(builder: FactsBuilder, receiver: Expr) -> bool:
    """By its name, its type, or what made it."""
    node = builder.nodes.get(receiver)
    draft = builder.drafts.get(getattr(node, "qualified_name", None) or "-")
    made = (each for value in (draft.values[:1] if draft else ()) for each in names_of(builder, value))
    names = (written_name(builder.nodes, receiver), *names_of(builder, receiver), *made)
    return any(map(_NAMES_A_CLIENT.search, names))


def follow_address_parameters(builder: FactsBuilder, scope: Scope) -> None:
    """A declared type hides what is passed, and for a wrapper that is the address."""
    function = scope.function
    for parameter in function.parameters if function else ():
        variable = scope.variables.get(parameter.name)
        if variable and function and variable.value == parameter.type and _ADDRESS_PARAMETER.fullmatch(parameter.name):
            passed = builder.expr(Argument(function.qualified_name, parameter.name))
            variable.value = builder.fallback(variable.value, passed)


def request_through_wrappers(builder: FactsBuilder) -> None:
    """Any call that is given an address may be of a function that requests it. For when the file is read."""
    nodes, references = builder.nodes, builder.facts.references
    has_tests = any(each.traits & Trait.TEST for each in builder.drafts.values())
    requests = {(each.line, each.byte) for each in references if each.mention == Mention.REQUEST}
    paths = {expr for expr, node in nodes.items() if type(node) is Text and _is_a_path(node.value)}
    for each in [each for each in references if each.call and each.mention == Mention.CALL]:
        call = nodes[each.call]
        if type(call) is not Call or not (call.arguments or call.keywords):
            continue
        name = written_name(nodes, call.callee)
        if not ((is_wrapper := _is_a_wrappers_name(name)) or has_tests or paths):
            continue
        given = (*call.arguments[:3], *(value for _, value in call.keywords))
        if has_tests or is_wrapper:
            is_asked = any(_may_be_an_address(builder, value) for value in given)
            is_asked = is_asked or bool(
                _NAMES_A_CLIENT.search(name) and _WORD.fullmatch(builder.text_of(given[0]) or "")
            )
        else:
            is_asked = not paths.isdisjoint(given)
        if is_asked and (each.line, each.byte) not in requests:
            builder.source = builder.drafts[each.source]
            use = _use(builder, _THROUGH_A_WRAPPER, Ask(UNKNOWN, builder.source.expr, each.call, UNKNOWN))
            builder.refer(Mention.REQUEST, use, Point(each.line - 1, each.byte), aliased=True)
            _note_relay(builder, given if is_wrapper else (), use)
    builder.source = builder.module


@functools.lru_cache(maxsize=4096)
def _is_a_wrappers_name(name: str) -> bool:
    return bool(_NAMES_A_WRAPPER.search(name))


def _use(builder: FactsBuilder, method: str, ask: Ask) -> Expr:
    """The method is in lower case where the receiver is not known to be a client."""
    return builder.expr(Provided(TITLE, method, builder.expr(Tuple(tuple(ask)))))


def _note_relay(builder: FactsBuilder, urls: Iterable[Expr], use: Expr) -> None:
    for url in urls:
        holes = node.holes if type(node := builder.nodes.get(url)) is Text else ()
        later = (each for hole in holes for each in _parameters(builder, hole))
        given = [*_parameters(builder, url), *(each for each in later if _ADDRESS_PARAMETER.fullmatch(each.parameter))]
        for function in {each.function for each in given}:
            builder.drafts[function].traits |= Trait.RELAYS
            builder.add_member(function, RELAYED, use)


def _is_a_path(text: str) -> bool:
    return text[:1] == "/" and text[1:2].isalpha() and " " not in text


def _may_be_an_address(builder: FactsBuilder, expr: Expr) -> bool:
    text = builder.text_of(expr) or ""
    return _is_named_like_one(builder, expr) or ("/" in text and " " not in text) or bool(route_names.name_in(text))


def _is_named_like_one(builder: FactsBuilder, expr: Expr) -> bool:
    return any(map(_NAMES_AN_ADDRESS.search, names_of(builder, expr)))


def names_of(builder: FactsBuilder, expr: Expr) -> list[str]:
    """Of the parameters, variables and functions that a value comes from."""
    return [getattr(node, "parameter", "") or builder.last_name(each) for each, node in _starts(builder, expr)]


def _parameters(builder: FactsBuilder, url: Expr) -> list[Argument]:
    """Those that a string may start with, or that are added to its start."""
    found = [node for _, node in _starts(builder, url)]
    added = [each for node in found if type(node) is Call for each in node.arguments]
    later = [node for each in added for _, node in _starts(builder, each) if type(node) is Argument]
    return [each for each in found if type(each) is Argument] + [
        each for each in later if _ADDRESS_PARAMETER.fullmatch(each.parameter)
    ]


def _starts(builder: FactsBuilder, expr: Expr, depth: int = 6) -> Iterable[tuple[Expr, object]]:
    """What a string may start with: `url` in `url + "?page=2"`, and the function that makes it."""
    yield expr, (node := builder.nodes.get(expr))
    if type(node) is Text:
        inner = node.holes[:1] if node.value.startswith(HOLE) else ()
    else:
        inner = getattr(node, "options", None) or [getattr(node, name, 0) for name in ("otherwise", "callee")]
    for each in filter(None, inner) if depth else ():
        yield from _starts(builder, each, depth - 1)


# What is asked for, once other files can be read


def ask_of(file: File, use: Provided) -> Ask:
    parts = file.nodes[use.context]
    assert type(parts) is Tuple
    return Ask(*parts.items)


def is_direct(use: object) -> bool:
    """Whether it is a request by itself, and not only a call that may lead to one."""
    return type(use) is Provided and use.provider == TITLE and use.name != _THROUGH_A_WRAPPER


def requests_of(evaluator: Evaluator, file: File, use: Provided) -> list[Request]:
    """Each that a use may make. One in a wrapper is made by those who call that."""
    return _requests(evaluator, file, use, Texts(evaluator, file), file.is_test, _DEEPEST)


def _requests(
    evaluator: Evaluator, file: File, use: Provided, texts: Texts, for_test: bool, depth: int
) -> list[Request]:
    ask = ask_of(file, use)
    call = file.nodes.get(ask.call)
    if type(call) is Call and depth and (relayed := list(_relayed(evaluator, file, call, texts, for_test, depth))):
        return relayed
    if use.name == _THROUGH_A_WRAPPER:
        return []
    addresses = texts.of(ask.url)
    is_whole = all(each.startswith("http") or route_names.name_in(each) for each in addresses)
    own = _bases(evaluator, file, call, texts) if type(call) is Call and not is_whole else []
    if not (own or for_test or use.name == use.name.upper()):
        return []
    bases = own or ([""] if for_test or is_whole else texts.of(ask.base))
    method = "" if use.name == "any" else use.name.upper()
    return [Request(method, _under(base, address)) for base in bases for address in addresses]


def _under(base: str, address: str) -> str:
    if not base or address.startswith(("http", HOLE)) or route_names.name_in(address):
        return address
    return f"{base.rstrip('/')}/{address.lstrip('/')}"


def _bases(evaluator: Evaluator, file: File, call: Call, texts: Texts) -> list[str]:
    """Those of the client that a call is made on, as in `axios.create({ baseURL })` and `builder.baseUrl(...)`."""
    client = access.of if (access := access_in(file.nodes, call.callee)) else call.callee
    for home, made in makings(evaluator, file, client):
        given = [(home, value) for name, value in made.keywords if name in _BASE_OPTIONS]
        objects = [each for each in made.arguments if type(home.nodes.get(each)) is InstanceOf]
        given += [each for one in objects for name in _BASE_OPTIONS for each in entries_of(evaluator, home, one, name)]
        if not objects and written_name(home.nodes, made.callee) in BASE_SETTERS:
            given += [(home, each) for each in made.arguments[:1]]
        if given:
            return [text for where, each in given for text in texts.of_another(where, each)]
    return []


def _relayed(
    evaluator: Evaluator, file: File, call: Call, texts: Texts, for_test: bool, depth: int
) -> Iterator[Request]:
    for wrapper in evaluator.evaluate(file, call.callee):
        if type(wrapper) is Function and wrapper.declaration.traits & Trait.RELAYS:
            home, inside = wrapper.declaration.file, texts.within(wrapper, call)
            relayed = evaluator.view.member(home, wrapper.declaration.qualified_name, RELAYED) or 0
            for use in map(home.nodes.get, getattr(home.nodes.get(relayed), "options", [relayed])):
                for each in (
                    _requests(evaluator, home, use, inside, for_test, depth - 1) if type(use) is Provided else ()
                ):
                    yield each._replace(method=_method_given(evaluator, file, call, texts, each.method, depth))


def _method_given(evaluator: Evaluator, file: File, call: Call, texts: Texts, own: str, depth: int) -> str:
    """What the caller of a wrapper asks it to send. `own` is what the wrapper sends by itself, if that is known."""
    options = [value for each in call.arguments for _, value in entries_of(evaluator, file, each, "method")]
    for each in (*options, *(value for name, value in call.keywords if name == "method"), *call.arguments[:2]):
        if method := method_in(file.nodes, each, "".join(texts.of(each)) if each in file.nodes else ""):
            return method.upper()
    if own or options:
        return "" if options else own
    if verb := _VERB.search(written_name(file.nodes, call.callee)):
        return (verb[1] or verb[2]).upper()
    # Only the outermost caller shows that no method is given.
    return "GET" if depth == _DEEPEST and len(call.arguments) == 1 and not call.keywords else ""


def method_in(nodes: Nodes, expr: Expr, text: str | None) -> str:
    """The method that `"POST"`, `http.MethodPost` or `HttpMethod.Post` is, in lower case. Empty for anything else."""
    names = (text or "", written_name(nodes, expr).removeprefix("Method"))
    return next((each for each in map(str.lower, names) if each in METHODS), "")
