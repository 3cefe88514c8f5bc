"""Hands a command over to a watcher. Every command runs this first, so it imports nothing that takes time."""

import os
import sys

SOCKET = os.path.join("watch", "socket")  # from the index's folder, since its whole path may be too long for a socket
READY = b"+"
FORWARDED = (
    *("TERM", "NO_COLOR", "COLUMNS", "PATH", "GIT_INDEX_FILE"),
    *("IMPACT_LSP", "IMPACT_LSP_TIMEOUT", "IMPACT_DEBUG", "IMPACT_HOOK_SECONDS"),
)
_SHARED = ("IMPACT_DIR", "IMPACT_SERVERS", "HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL")
_PATIENCE = 2  # seconds, for a watcher that is suspended
_INTERRUPTED = 130


def installation() -> str:
    """It changes with an upgrade."""
    return f"{__file__} {os.stat(__file__).st_mtime_ns}"


def identity() -> str:
    """What both sides must have in common, to give the same answer."""
    return repr([installation(), *map(os.environ.get, _SHARED)])


def hand_over(arguments: list[str]) -> int | None:
    """The command's exit code, or None if it is still to be run."""
    if sys.platform == "win32" or os.environ.get("IMPACT_WATCH") == "off" or "_IMPACT_COMPLETE" in os.environ:
        return None
    try:
        folder = _index_folder(_directory(arguments))
        if os.lstat(os.path.join(folder, SOCKET)).st_uid != os.getuid():
            return None
        import _socket  # `socket` takes a tenth of the whole command to import

        connection = _socket.socket(_socket.AF_UNIX)
        connection.settimeout(_PATIENCE)
        here = os.getcwd()
        os.chdir(folder)
        try:
            connection.connect(SOCKET)
        except ConnectionRefusedError:
            os.unlink(SOCKET)  # its watcher was killed
            raise
        finally:
            os.chdir(here)
        if connection.recv(1) != READY:
            return None
        connection.settimeout(None)
        settings = (os.environ.get(name, "") for name in FORWARDED)
        request = os.fsencode("\0".join([identity(), here, sys.stdout.encoding, *settings, *arguments]))
        streams = b"".join(number.to_bytes(4, sys.byteorder) for number in range(3))
        connection.sendmsg([len(request).to_bytes(4)], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
        connection.sendall(request)
    except (OSError, AttributeError):  # the latter without a standard output
        return None
    # The first byte is the code to end with if the second never comes.
    codes = b""
    try:
        while len(codes) < 2 and (code := connection.recv(1)):
            codes += code
    except KeyboardInterrupt:
        return _INTERRUPTED
    except OSError:
        pass
    if len(codes) == 1 and codes[0]:
        print("impact: `impact watch` ended before the answer was complete; ask again", file=sys.stderr)
    return codes[-1] if codes else None


def _directory(arguments: list[str]) -> str:
    """A wrong guess only costs time: any watcher can answer for any folder."""
    given = (each[2:] or "".join(arguments[at + 1 : at + 2]) for at, each in enumerate(arguments) if each[:2] == "-C")
    return os.path.realpath(next(given, ""))


def _index_folder(start: str) -> str:
    """As `Storage` has it, but without starting git."""
    if chosen := os.environ.get("IMPACT_DIR"):
        return chosen
    folder = start
    while not os.path.exists(git := os.path.join(folder, ".git")):
        if folder == (folder := os.path.dirname(folder)):
            return _without_git(start)
    if os.path.isfile(git):
        with open(git, "rb") as file:
            git = os.path.join(folder, os.fsdecode(file.read(4096)).removeprefix("gitdir: ").rstrip("\r\n\0"))
    return os.path.join(git, "impact")


def _without_git(folder: str) -> str:
    from pathlib import Path

    from ..indexer.checkout.repository import Repository
    from ..indexer.checkout.storage import Storage

    return str(Storage(Repository(Path(folder))).index_folder) if os.path.isdir(folder) else folder
