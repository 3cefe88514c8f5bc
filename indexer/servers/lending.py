"""A process that keeps servers warm lends them to other processes of the same user, through a socket."""

import contextlib
import os
import socket
import threading
import time
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec import Struct, msgpack

from ...graph.model import Key
from ..checkout.repository import Repository
from ..languages import LANGUAGES
from ..sources.freshness import text_as_parsed
from .checking import Check, FileReport
from .session import OUT_OF_TIME
from .warm import WarmServers

_FOLDER, _SOCKET = "watch", "servers"
_PATIENCE = 5  # seconds to send a message
_LONGEST_CHECK = 60  # seconds besides its allowance, for a lender that is suspended


class Loan(Struct):
    language: str
    setup: str
    digests: dict[str, Key]  # of the language's files in the index
    check: Check


class _Outcome(Struct):
    failure: str | None  # None if there was no server to lend
    before: dict[str, FileReport]
    after: dict[str, FileReport]


@contextlib.contextmanager
def lending(index_folder: Path, repository: Repository, servers: WarmServers) -> Iterator[None]:
    folder = index_folder / _FOLDER
    folder.mkdir(exist_ok=True)
    folder.chmod(0o700)
    (folder / _SOCKET).unlink(missing_ok=True)
    is_over = threading.Event()

    def serve() -> None:
        while not is_over.is_set():
            with contextlib.suppress(OSError, msgspec.DecodeError), listener.accept()[0] as connection:
                connection.settimeout(_PATIENCE)
                _send(connection, _lend(msgpack.decode(_receive(connection), type=Loan), repository, servers))

    with socket.socket(socket.AF_UNIX) as listener:
        with contextlib.suppress(OSError), _address(folder) as address:  # without it, borrowers start their own
            listener.bind(address)
            listener.listen()
            threading.Thread(target=serve, daemon=True).start()
        try:
            yield
        finally:
            is_over.set()
            with contextlib.suppress(OSError):
                listener.shutdown(socket.SHUT_RDWR)
                (folder / _SOCKET).unlink()


def _lend(loan: Loan, repository: Repository, servers: WarmServers) -> _Outcome:
    """It must do without the index, which the borrower has open."""

    def text(path: str) -> str:
        with repository.worktree() as worktree:
            return text_as_parsed(worktree, path, loan.digests[path])

    check, language = loan.check, LANGUAGES[loan.language]
    failure = servers.hold_if_running(language, loan.setup, loan.digests, text, check.ask_both, check.allowance)
    return _Outcome(failure, check.before, check.after)


def borrow(index_folder: Path, loan: Loan, deadline: float) -> str | None:
    """Has the loan's check filled in. It gives what went wrong, if anything did, and None if nobody lends a server."""
    folder = index_folder / _FOLDER
    if not (folder / _SOCKET).exists() or (folder / _SOCKET).lstat().st_uid != os.getuid():
        return None
    try:
        with socket.socket(socket.AF_UNIX) as connection, _address(folder) as address:
            longest = min(_LONGEST_CHECK + loan.check.allowance, deadline - time.monotonic())
            connection.settimeout(max(longest, 0.001))
            connection.connect(address)
            _send(connection, loan)
            outcome = msgpack.decode(_receive(connection), type=_Outcome)
    except (OSError, msgspec.DecodeError):
        return OUT_OF_TIME if time.monotonic() >= deadline else None
    loan.check.before, loan.check.after = outcome.before, outcome.after
    return outcome.failure


@contextlib.contextmanager
def _address(folder: Path) -> Iterator[str]:
    """A socket's path may have about 100 bytes. Linux has a short name for any folder that is open."""
    handle = os.open(folder, os.O_RDONLY)
    try:
        yield os.path.join(short if os.path.isdir(short := f"/proc/self/fd/{handle}") else folder, _SOCKET)
    finally:
        os.close(handle)


def _send(connection: socket.socket, message: Struct) -> None:
    connection.sendall(msgpack.encode(message))
    connection.shutdown(socket.SHUT_WR)


def _receive(connection: socket.socket) -> bytes:
    with connection.makefile("rb") as stream:
        return stream.read()
