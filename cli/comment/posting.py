"""Takes a diff to the places where a reviewer sees it."""

import os
from http import HTTPStatus

from ... import Diff, ImpactError
from ..reports.markdown import markdown, verdict, worth_a_comment
from ..terminal import note
from .api import Refused
from .github import GitHub
from .gitlab import GitLab
from .host import Host, NoPermission
from .sticky import MARKER, keep


def detected_host() -> GitHub | GitLab | None:
    return GitHub.detected() or GitLab.detected()


def body_of(diff: Diff, host: Host | None) -> str:
    text = markdown(diff, host.files_url if host else None) if worth_a_comment(diff) else f"{verdict(diff)}\n"
    return f"{MARKER}\n{text}"


def write_step_results(diff: Diff, body: str) -> None:
    """The step's summary, and its output `verdict`."""
    for name, text in (("GITHUB_STEP_SUMMARY", body), ("GITHUB_OUTPUT", f"verdict={diff.verdict}")):
        if path := os.environ.get(name):
            try:
                with open(path, "a", encoding="utf-8") as file:
                    file.write(f"{text}\n")
            except OSError as error:
                note(f"{name} was not written: {error.strerror}")


def post(host: Host, diff: Diff, body: str) -> str:
    try:
        return keep(host.thread(), body, create=worth_a_comment(diff))
    except Refused as refusal:
        if refusal.status == HTTPStatus.FORBIDDEN:
            raise NoPermission(f"{refusal}. {host.remedy}") from None
        if refusal.status == HTTPStatus.UNAUTHORIZED:
            raise ImpactError(f"{refusal}. The token is wrong or has expired.") from None
        if refusal.status == HTTPStatus.NOT_FOUND:
            raise ImpactError(f"{refusal}. The request is gone, or the token may not see its repository.") from None
        raise
