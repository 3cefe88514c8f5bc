"""Requests to a code host: paged, retried, bounded in time, and with the token sent to that host alone."""

import time
from collections.abc import Iterator
from http import HTTPStatus
from typing import Any, TypeVar
from urllib.parse import urljoin, urlsplit

import msgspec
import requests

from ... import ImpactError
from ..reports.text import one_line
from ..terminal import note

TIMEOUT = 20.0  # seconds for one answer
PATIENCE = 240.0  # seconds for all requests and waits together
FIRST_PAUSE = 1.0  # after a failure; it doubles
TRIES = 4
_FIRST_LIMITED_PAUSE = 60.0  # what GitHub asks for when a rate limit names no time
_MOST_REDIRECTS = 3
_MOST_PAGES = 200

_Value = TypeVar("_Value")


class Refused(ImpactError):
    """The host said no, and would say so again."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Unanswered(ImpactError):
    """The request failed in a way that leaves open whether it took effect."""


class Api:
    def __init__(self, url: str, headers: dict[str, str], token: str, authorities: str | None = None) -> None:
        self._url = url.rstrip("/")
        self._token = token
        self._authorities = authorities
        self._deadline = time.monotonic() + PATIENCE
        self._session = requests.Session()
        self._session.headers.update({"User-Agent": "impact", **headers})
        self._session.auth = lambda request: request  # or an entry in ~/.netrc would replace the token

    def call(self, method: str, path: str, shape: type[_Value], body: Any = None) -> _Value:
        """A POST is not sent again once it may have taken effect: that is for the caller to find out."""
        return self._decoded(self._request(method, path, body), shape)

    def delete(self, path: str) -> None:
        self._request("DELETE", path)

    def pages(self, path: str, shape: type[_Value]) -> Iterator[_Value]:
        first = url = f"{path}{'&' if '?' in path else '?'}per_page=100"
        for _ in range(_MOST_PAGES):
            response = self._request("GET", url)
            yield from self._decoded(response, list[shape])
            # GitLab's number comes first: behind a proxy, its links may name another host than the API's.
            if (number := response.headers.get("x-next-page", "")).isdecimal():
                url = f"{first}&page={number}"
            elif "next" in response.links:
                url = urljoin(response.url, response.links["next"]["url"])
            else:
                return
        raise ImpactError(f"{self._url} lists more than {_MOST_PAGES} pages")

    def pause(self, seconds: float, why: str) -> None:
        if time.monotonic() + seconds > self._deadline:
            raise ImpactError(f"{why}; a wait of {seconds:.0f} s is too long, so run the job again later")
        note(f"{why}; trying again in {seconds:.0f} s")
        time.sleep(seconds)

    def _request(self, method: str, path: str, body: Any = None) -> requests.Response:
        url = self._url + path if path.startswith("/") else path
        failure = ""
        for attempt in range(TRIES):
            wait = None
            try:
                response = self._send(method, url, body)
            except requests.exceptions.SSLError as error:
                remedy = "if its certificate is a private one, name the authority's file in REQUESTS_CA_BUNDLE"
                raise ImpactError(f"no secure connection to {self._url}: {remedy}") from error
            except requests.RequestException as error:
                failure = self._safe(f"{method} {url} got no answer ({type(error).__name__})")
            else:
                if response.status_code < HTTPStatus.MULTIPLE_CHOICES:
                    return response
                failure = self._safe(f"{method} {url} was answered with {response.status_code}{_reason(response)}")
                wait = _rate_limit(response, attempt)
                if wait is None and response.status_code < HTTPStatus.INTERNAL_SERVER_ERROR:
                    raise Refused(failure, response.status_code)
            if wait is None and method == "POST":
                raise Unanswered(failure)
            if attempt + 1 < TRIES:
                self.pause(FIRST_PAUSE * 2**attempt if wait is None else wait, failure)
        raise ImpactError(f"{failure}, {TRIES} times")

    def _send(self, method: str, url: str, body: Any) -> requests.Response:
        """Redirects are followed here, since `requests` would hand GitLab's token header to any host."""
        for _ in range(_MOST_REDIRECTS + 1):
            if _origin(url) != _origin(self._url):
                raise ImpactError(self._safe(f"the token is for {self._url}, and is not sent to {url}"))
            if (left := self._deadline - time.monotonic()) <= 0:
                raise ImpactError(f"gave up on {self._url} after {PATIENCE:.0f} s")
            response = self._session.request(
                method, url, json=body, timeout=min(TIMEOUT, left), allow_redirects=False, verify=self._authorities
            )
            if not response.is_redirect:
                return response
            url = urljoin(url, response.headers["location"])
        raise ImpactError(f"{self._url} redirects without end")

    def _decoded(self, response: requests.Response, shape: type[_Value]) -> _Value:
        try:
            return msgspec.json.decode(response.content, type=shape)
        except msgspec.DecodeError as error:
            raise ImpactError(self._safe(f"{response.url} did not answer as the API does: {error}")) from None

    def _safe(self, message: str) -> str:
        return one_line(message.replace(self._token, "***"), 600)


def _origin(url: str) -> tuple[str, str]:
    parts = urlsplit(url)
    return parts.scheme, parts.netloc.lower().removesuffix({"https": ":443", "http": ":80"}.get(parts.scheme, ""))


def _reason(response: requests.Response) -> str:
    try:
        answer: dict[str, Any] = msgspec.json.decode(response.content, type=dict)
    except msgspec.DecodeError:
        return ""
    return "".join(f": {answer[key]}" for key in ("message", "errors", "error", "error_description") if answer.get(key))


def _rate_limit(response: requests.Response, attempt: int) -> float | None:
    """Seconds to wait, if this is a rate limit. GitHub reports one with 403 as well as with 429."""
    headers = response.headers
    if response.status_code not in (HTTPStatus.FORBIDDEN, HTTPStatus.TOO_MANY_REQUESTS):
        return None
    if (seconds := headers.get("retry-after", "")).isdecimal():
        return float(seconds)
    if headers.get("x-ratelimit-remaining") == "0" and (reset := headers.get("x-ratelimit-reset", "")).isdecimal():
        return max(float(reset) - time.time(), 0) + FIRST_PAUSE
    if response.status_code == HTTPStatus.TOO_MANY_REQUESTS or "rate limit" in _reason(response).lower():
        return _FIRST_LIMITED_PAUSE * 2**attempt
    return None
