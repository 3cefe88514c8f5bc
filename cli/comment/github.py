"""A pull request on GitHub, as a job of GitHub Actions sees it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urlencode

import msgspec
from msgspec import Struct

from ... import ImpactError
from .api import Api, Refused, Unanswered
from .host import Comment, NoComment, token_from, variable

_ACTIONS_BOT = "github-actions[bot]"


class _User(Struct):
    login: str


class _Repository(Struct):
    full_name: str


class _Branch(Struct):
    sha: str
    repo: _Repository | None = None


class _Pull(Struct):
    number: int
    head: _Branch
    base: _Branch


class _WorkflowRun(Struct):
    event: str
    head_sha: str
    head_branch: str | None = None
    head_repository: _Repository | None = None


class _MergeGroup(Struct):
    head_sha: str
    base_sha: str  # the commit that the group was put on


class _Event(Struct):
    merge_group: _MergeGroup | None = None
    pull_request: _Pull | None = None
    workflow_run: _WorkflowRun | None = None


class _Comment(Struct):
    id: int
    body: str | None = None
    user: _User | None = None  # None for a deleted account


class _Viewer(Struct):
    viewer: _User | None = None


class _Query(Struct):
    data: _Viewer | None = None


class GitHub:
    remedy = (
        "Give the job `permissions: pull-requests: write`, and the step GITHUB_TOKEN. For a pull request from a fork "
        "or from Dependabot the token is always read-only: post from a second workflow with `impact comment --from`."
    )

    def __init__(self, subject: _Pull | _WorkflowRun | _MergeGroup) -> None:
        self._subject = subject
        self._repository = variable("GITHUB_REPOSITORY")
        self.head = subject.head.sha if isinstance(subject, _Pull) else subject.head_sha
        server = os.environ.get("GITHUB_SERVER_URL") or "https://github.com"
        self.files_url = f"{server.rstrip('/')}/{self._repository}/blob"

    @classmethod
    def detected(cls) -> GitHub | None:
        if not (path := os.environ.get("GITHUB_EVENT_PATH")):
            return None
        try:
            event = msgspec.json.decode(Path(path).read_bytes(), type=_Event)
        except (OSError, msgspec.DecodeError) as error:
            raise ImpactError(f"the event in GITHUB_EVENT_PATH cannot be read: {error}") from None
        return cls(subject) if (subject := event.pull_request or event.workflow_run or event.merge_group) else None

    @property
    def runs_on_the_request(self) -> bool:
        """Otherwise the job belongs to the default branch, and so would its annotations."""
        return not isinstance(self._subject, _WorkflowRun)

    def revisions(self) -> str:
        if isinstance(self._subject, _WorkflowRun):
            raise ImpactError("a `workflow_run` job has no change of its own: give it a report with --from FILE")
        if isinstance(self._subject, _MergeGroup):
            return f"{self._subject.base_sha}..{self.head}"
        return f"{self._subject.base.sha}...{self.head}"

    def thread(self) -> _Thread:
        if isinstance(self._subject, _MergeGroup):
            raise NoComment("a merge queue has none. The step summary has the report.")
        token = token_from("GITHUB_TOKEN", self.remedy)
        headers = {
            "Authorization": f"Bearer {token}",
            "Accept": "application/vnd.github+json",
            "X-GitHub-Api-Version": "2022-11-28",
        }
        # No default: the token of an Enterprise Server must not go to github.com.
        api = Api(variable("GITHUB_API_URL"), headers, token)
        pull = self._subject if isinstance(self._subject, _Pull) else self._pull_of(self._subject, api)
        return _Thread(api, f"/repos/{self._repository}/issues", pull.number)

    def _pull_of(self, run: _WorkflowRun, api: Api) -> _Pull:
        """By what GitHub says of the run. Its `pull_requests` is empty for a fork, and its artifacts may lie."""
        if run.event != "pull_request" or not (run.head_repository and run.head_branch):
            raise NoComment("the run that made the report was not one for a pull request.")
        owner = run.head_repository.full_name.partition("/")[0]
        query = urlencode({"state": "open", "head": f"{owner}:{run.head_branch}"})
        pulls = [
            pull
            for pull in api.pages(f"/repos/{self._repository}/pulls?{query}", _Pull)
            if pull.head == _Branch(run.head_sha, run.head_repository)
        ]
        if not pulls:
            raise NoComment(f"no open pull request ends at {run.head_sha[:7]}: it was closed, or has newer commits.")
        if len(pulls) > 1:
            raise NoComment(f"several pull requests end at {run.head_sha[:7]}, and the report may be for any of them.")
        return pulls[0]


class _Thread:
    def __init__(self, api: Api, issues: str, number: int) -> None:
        self.api = api
        self._issues = issues
        self._comments = f"{issues}/{number}/comments"

    def viewer(self) -> str:
        try:
            return self.api.call("GET", "/user", _User).login
        except Refused as refusal:
            if refusal.status == HTTPStatus.UNAUTHORIZED:
                raise
        return self._app() or _ACTIONS_BOT

    def _app(self) -> str | None:
        """The token of an app, as that of Actions is, has no user. Only GraphQL tells its name."""
        if not (url := os.environ.get("GITHUB_GRAPHQL_URL")):
            return None
        try:
            data = self.api.call("POST", url, _Query, {"query": "{viewer {login}}"}).data
        except (Refused, Unanswered):
            return None
        return data.viewer.login.removesuffix("[bot]") + "[bot]" if data and data.viewer else None

    def comments(self) -> Iterator[Comment]:
        for each in self.api.pages(self._comments, _Comment):
            if each.user:
                yield Comment(each.id, each.body or "", each.user.login)

    def create(self, body: str) -> None:
        self.api.call("POST", self._comments, _Comment, {"body": body})

    def update(self, comment: Comment, body: str) -> None:
        self.api.call("PATCH", f"{self._issues}/comments/{comment.id}", _Comment, {"body": body})

    def delete(self, comment: Comment) -> None:
        self.api.delete(f"{self._issues}/comments/{comment.id}")
