"""A merge request on GitLab, as a job of its pipeline sees it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from urllib.parse import quote

from msgspec import Struct

from .api import Api
from .host import Comment, token_from, variable


class _Author(Struct):
    id: int


class _Note(Struct):
    id: int
    body: str | None = None
    author: _Author | None = None
    system: bool = False


class GitLab:
    remedy = (
        "Put an access token with the `api` scope in the masked, unprotected variable GITLAB_TOKEN; CI_JOB_TOKEN "
        "cannot comment. A pipeline that runs in a fork does not get the variable."
    )

    def __init__(self, number: str) -> None:
        self._number = number
        # The first is set in a merged-results pipeline only, where the second is the test merge.
        self.head = os.environ.get("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA") or variable("CI_COMMIT_SHA")
        project = os.environ.get("CI_MERGE_REQUEST_PROJECT_URL") or os.environ.get("CI_PROJECT_URL")
        self.files_url = f"{project}/-/blob" if project else ""

    @classmethod
    def detected(cls) -> GitLab | None:
        return cls(number) if (number := os.environ.get("CI_MERGE_REQUEST_IID")) else None

    def revisions(self) -> str:
        # Only a merged-results pipeline or a merge train has it. Its commit may be squashed or rebased onto that.
        if target := os.environ.get("CI_MERGE_REQUEST_TARGET_BRANCH_SHA"):
            return f"{target}..{variable('CI_COMMIT_SHA')}"
        # It is the merge base already, so the history between the two is not needed.
        return f"{variable('CI_MERGE_REQUEST_DIFF_BASE_SHA')}..{self.head}"

    def thread(self) -> _Discussion:
        token = token_from("GITLAB_TOKEN", self.remedy)
        url = os.environ.get("CI_API_V4_URL") or f"{variable('CI_SERVER_URL')}/api/v4"
        api = Api(url, {"PRIVATE-TOKEN": token}, token, os.environ.get("CI_SERVER_TLS_CA_FILE") or None)
        project = os.environ.get("CI_MERGE_REQUEST_PROJECT_ID") or variable("CI_PROJECT_ID")
        return _Discussion(api, f"/projects/{quote(project, safe='')}/merge_requests/{self._number}/notes")


class _Discussion:
    def __init__(self, api: Api, notes: str) -> None:
        self.api = api
        self._notes = notes

    def viewer(self) -> str:
        return str(self.api.call("GET", "/user", _Author).id)

    def comments(self) -> Iterator[Comment]:
        for each in self.api.pages(f"{self._notes}?order_by=created_at&sort=asc", _Note):
            if each.author and not each.system:
                yield Comment(each.id, each.body or "", str(each.author.id))

    def create(self, body: str) -> None:
        self.api.call("POST", self._notes, _Note, {"body": body})

    def update(self, comment: Comment, body: str) -> None:
        self.api.call("PUT", f"{self._notes}/{comment.id}", _Note, {"body": body})

    def delete(self, comment: Comment) -> None:
        self.api.delete(f"{self._notes}/{comment.id}")
