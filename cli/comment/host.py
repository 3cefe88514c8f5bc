"""What `impact comment` needs of a code host, and the CI variables that it learns it from."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple, Protocol

from ... import ImpactError
from .api import Api


class Comment(NamedTuple):
    id: int
    body: str
    author: str


class Thread(Protocol):
    """The comments of one pull or merge request."""

    api: Api

    def viewer(self) -> str:
        """The author of what this token posts."""
        ...

    def comments(self) -> Iterator[Comment]:
        """The oldest first."""
        ...

    def create(self, body: str) -> None: ...

    def update(self, comment: Comment, body: str) -> None: ...

    def delete(self, comment: Comment) -> None: ...


class Host(Protocol):
    head: str  # the last commit of the request
    files_url: str  # a commit and a path are appended to it
    remedy: str  # for a token that may not comment

    def revisions(self) -> str:
        """The request's change, where a test merge is not what is checked out."""
        ...

    def thread(self) -> Thread: ...


class NoComment(Exception):
    """There is to be no comment, and the job is not at fault."""


class NoPermission(NoComment):
    """As is usual for a request from a fork."""


def variable(name: str) -> str:
    if not (value := os.environ.get(name)):
        raise ImpactError(f"{name} is not set, though a job for a pull or merge request has it")
    return value


def token_from(name: str, remedy: str) -> str:
    if not (token := os.environ.get(name, "").strip()):
        raise NoPermission(f"{name} is not set. {remedy}")
    if not re.fullmatch(r"[!-~]+", token):  # the HTTP client would quote it in its complaint
        raise ImpactError(f"{name} holds characters that no token has")
    return token
