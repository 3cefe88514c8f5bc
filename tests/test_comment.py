"""`impact comment` against stand-ins for the two hosts, and the files that run it in CI."""

import json
import os
import subprocess
import sys
import time
from types import SimpleNamespace

import hosts
import msgspec
import pytest
import yaml
from click.testing import CliRunner
from diffs import breaking, broken, doubted, empty, filled_with
from hosts import HEAD, TOKEN
from support import ROOT, Project, needs

import impact
from impact.cli.comment import api, report
from impact.cli.comment.sticky import MARKER
from impact.cli.main import main

EXAMPLES = ROOT / "docs" / "examples"
on_github = pytest.mark.parametrize("host", [hosts.GitHub], indirect=True)
on_gitlab = pytest.mark.parametrize("host", [hosts.GitLab], indirect=True)


@pytest.fixture(params=[hosts.GitHub, hosts.GitLab])
def host(request, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    stand_in = request.param()
    yield stand_in
    stand_in.close()


@pytest.fixture
def elsewhere():
    stand_in = hosts.GitHub()
    yield stand_in
    stand_in.close()


@pytest.fixture
def waits(monkeypatch):
    asked = []
    monkeypatch.setattr(api, "time", SimpleNamespace(sleep=asked.append, monotonic=time.monotonic, time=lambda: 1000))
    return asked


@pytest.fixture
def comment(host, waits, tmp_path, monkeypatch):
    """Runs the command in this process, on a diff made by hand."""

    def run(diff, *arguments, code=0, environment=None):
        monkeypatch.setattr(impact.Index, "diff", lambda self, base, api: diff, raising=False)
        variables = host.environment(tmp_path) | (environment() if callable(environment) else environment or {})
        done = CliRunner().invoke(main, ["comment", "-C", str(tmp_path), *arguments], env=variables)
        assert done.exit_code == code, done.output
        assert TOKEN not in done.output and "unexpected" not in done.output
        return done

    return run


def saved(folder, diff):
    (folder / "report.json").write_text(json.dumps({"schema": 1, **msgspec.to_builtins(diff)}))
    return "--from", "report.json"


def test_one_comment_is_created_updated_and_shrunk(host, comment):
    comment(breaking())
    comment(breaking())
    assert host.writes == ["POST"]
    assert f"/blob/{HEAD}/shop/checkout.py#L5)" in host.bodies[0]
    comment(breaking(breaks=[broken(line=6)]), "--fail-on", "breaks", code=1)
    assert host.writes == ["POST", host.update] and "#L6)" in host.bodies[0]
    comment(empty(), "--fail-on", "breaks")
    assert host.bodies == [f"{MARKER}\n**impact: no broken use was found**\n"]


def test_an_unverified_change_is_posted_and_fails_only_its_own_gate(host, comment):
    diff = empty(unverified=[doubted()])
    comment(diff, "--fail-on", "breaks")
    assert "unverified, 1 place to check" in host.bodies[0] and "templates/order.html#L3)" in host.bodies[0]
    comment(diff, "--fail-on", "unverified", "--fail-on", "breaks", code=1)
    comment(breaking(), "--fail-on", "unverified", code=1)
    comment(empty(), "--fail-on", "unverified")


@on_github
def test_the_verdict_of_a_report_is_not_taken_on_trust(host, comment, tmp_path):
    def verdict(diff, without=(), **forged):
        fields = {key: value for key, value in msgspec.to_builtins(diff).items() if key not in without}
        (tmp_path / "report.json").write_text(json.dumps({"schema": 1, **fields, **forged}))
        return json.loads(comment(None, "--from", "report.json", "--json").stdout)["verdict"]

    assert verdict(breaking(), verdict="clean\nother=1") == "breaks"
    newer = ("verdict", "unverified", "scope", "widened")
    assert verdict(empty(uncertain=[broken()]), newer) == "unverified"
    assert "shop/checkout.py:5" in host.bodies[0]
    assert verdict(breaking(breaks=[]), newer) == "unverified"
    assert "older version" in host.bodies[0]
    assert verdict(empty(), newer) == "clean"


def test_nothing_to_report_posts_nothing(host, comment):
    assert "nothing to report" in comment(empty()).stderr
    assert host.writes == []


def test_a_dry_run_prints_the_comment_and_asks_nothing(host, comment, tmp_path):
    printed = comment(breaking(), "--dry-run").stdout
    assert host.requests == [] and not (tmp_path / "summary.md").exists()
    answer = json.loads(comment(breaking(), "--json").stdout)
    assert answer == {"schema": 1, "comment": "created", "verdict": "breaks", "breaks": 1, "body": printed}
    assert host.bodies == [printed]


def test_the_comment_is_found_on_page_three(host, comment):
    for number in range(420):
        host.add(f"{MARKER}\nold" if number == 210 else "talk", own=number % 2 == 0)
    comment(breaking())
    assert host.writes == [host.update] and "breaks 1 use" in host.bodies[210]


def test_a_copy_of_the_marker_is_left_alone(host, comment):
    host.add(f"{MARKER}\nby another author")
    host.add(f"> {MARKER}\n> a quotation", own=True)
    before = host.bodies
    comment(breaking())
    assert host.writes == ["POST"] and host.bodies[:2] == before


@on_github
@pytest.mark.parametrize("login", ["octocat", "an-app[bot]"])
def test_other_tokens_know_their_comment(host, comment, login):
    host.add(f"{MARKER}\nof the Actions bot", own=True)
    host.login = login
    comment(breaking())
    comment(empty())
    assert host.writes == ["POST", "PATCH"] and "Actions bot" in host.bodies[0]


def test_a_comment_deleted_meanwhile_is_posted_anew(host, comment):
    host.add(MARKER, own=True)
    host.fail(host.update, 404)
    comment(breaking())
    assert host.writes == [host.update, "POST"]


def test_a_read_only_token_is_explained(host, comment, tmp_path):
    host.read_only = True
    done = comment(breaking())
    assert "no comment was posted" in done.stderr and host.token_variable in done.stderr
    if isinstance(host, hosts.GitHub):
        assert "::error file=shop/checkout.py,line=5," in done.stdout and "pull-requests: write" in done.stdout
        assert "breaks 1 use" in (tmp_path / "summary.md").read_text(encoding="utf-8")
    comment(breaking(), "--fail-on", "breaks", code=1)
    comment(None, *saved(tmp_path, breaking()), code=6)


def test_a_missing_wrong_or_malformed_token(host, comment):
    assert "is not set" in comment(breaking(), environment={host.token_variable: ""}).stderr
    assert "expired" in comment(breaking(), environment={host.token_variable: "other"}, code=6).stderr
    assert "no token has" in comment(breaking(), environment={host.token_variable: f"{TOKEN}\nx"}, code=6).stderr


@pytest.mark.parametrize(("method", "status"), [("GET", 404), ("POST", 404), ("POST", 422)])
def test_a_refusal_is_quoted_and_not_tried_again(host, comment, waits, method, status):
    host.fail(method, status, message=f"Not so, {TOKEN}\n##[error]")
    assert f"{status}: Not so, ***?## [error]" in comment(breaking(), code=6).stderr
    assert waits == [] and host.comments == []


@pytest.mark.parametrize(
    ("status", "headers", "message", "expected"),
    [
        (429, {"Retry-After": "7"}, "", [7, 7]),
        (403, {"Retry-After": "7"}, "", [7, 7]),
        (403, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "1030"}, "", [31, 31]),
        (403, {}, "You have exceeded a secondary rate limit", [60, 120]),
    ],
)
def test_rate_limits_are_waited_out(host, comment, waits, status, headers, message, expected):
    host.fail("POST", status, headers, message, times=2)
    comment(breaking())
    assert waits == expected and len(host.comments) == 1


def test_a_long_wait_is_refused(host, comment, waits):
    host.fail("GET", 429, {"Retry-After": "3600"})
    assert "3600 s is too long" in comment(breaking(), code=6).stderr
    assert waits == []


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_a_bad_gateway_is_tried_again_but_not_for_ever(host, comment, waits, method):
    host.fail(method, 502, times=api.TRIES)
    assert "502" in comment(breaking(), code=6).stderr
    host.fail(method, 502, times=2)
    comment(breaking())
    assert waits[-2:] == [1, 2] and len(host.comments) == 1


@pytest.mark.parametrize(
    ("status", "takes_effect", "writes"),
    [(None, "at once", ["POST"]), (502, "at once", ["POST"]), (504, "late", ["POST", "POST", "DELETE"])],
)
def test_an_unanswered_post_leaves_one_comment(host, comment, monkeypatch, status, takes_effect, writes):
    monkeypatch.setattr(api, "TIMEOUT", 1)
    host.fail("POST", status, takes_effect=takes_effect)
    comment(breaking())
    assert host.writes == writes and len(host.comments) == 1


def test_the_token_follows_no_redirect_to_another_host(host, comment, elsewhere):
    host.fail("POST", 307, {"Location": f"{elsewhere.url}/comments"})
    assert "is not sent to" in comment(breaking(), code=6).stderr
    assert elsewhere.requests == []
    host.fail("POST", 307, {"Location": host.requests[-1][1]})
    comment(breaking())
    assert len(host.comments) == 1


def test_the_token_follows_no_link_to_another_host(host, comment, elsewhere):
    host.link_host = elsewhere.url
    for _ in range(101):
        host.add("talk")
    comment(breaking(), code=6 if isinstance(host, hosts.GitHub) else 0)  # GitLab also numbers the next page
    assert elsewhere.requests == []


def test_netrc_does_not_replace_the_token(host, comment, tmp_path):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login a password b\n")
    comment(breaking(), environment={"NETRC": str(tmp_path / "netrc")})


def test_a_huge_hostile_report_is_posted_as_text(host, comment, tmp_path):
    hostile = filled_with("\n/merge\n::error::x ##[error] \udcff" + "é" * 300)
    done = comment(None, *saved(tmp_path, msgspec.structs.replace(hostile, breaks=hostile.breaks * 300)))
    assert "\n/" not in host.bodies[0] and "##[" not in done.output and "\n::error::" not in done.output


@on_github
def test_a_second_workflow_finds_the_request_from_the_event(host, comment, tmp_path):
    def pull(number, sha, repository):
        head = {"label": "fork:fix", "sha": sha, "repo": repository and {"full_name": repository}}
        return {"number": number, "head": head, "base": {"sha": "b" * 40}}

    def run(*arguments, event="pull_request", **options):
        fields = {"event": event, "head_sha": HEAD, "head_branch": "fix", "head_repository": {"full_name": "fork/shop"}}
        event = {"workflow_run": {**fields, "pull_requests": []}}
        return comment(None, *arguments, environment=lambda: host.environment(tmp_path, event=event), **options)

    source = saved(tmp_path, breaking())
    host.pulls = [pull(1, "c" * 40, "fork/shop"), pull(2, HEAD, "fork/other"), pull(3, HEAD, None)]
    assert "no open pull request" in run(*source).stderr
    host.pulls += [pull(7, HEAD, "fork/shop"), pull(8, HEAD, "fork/shop")]
    assert "several" in run(*source).stderr
    host.pulls.pop()
    assert "not one for a pull request" in run(*source, event="push").stderr
    assert "--from" in run(code=6).stderr
    assert host.writes == []
    assert run(*source).stdout == ""
    assert host.writes == ["POST"]


@on_github
@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not a report"),
        (b"\xff\xfe\xfd", "not a report"),
        (b"[" * 5000, "not a report"),
        (b'{"schema": 1, "breaks": 3}', "not a report"),
        (b'{"schema": 2}', "one version"),
        (b'{"schema": 1, "error": "no base ##[error]"}', "failed: no base ## [error]"),
        (b" " * 10_001, "larger"),
        (None, "not a regular file"),
    ],
    ids=range(8),
)
def test_a_bad_report(host, comment, tmp_path, monkeypatch, content, message):
    monkeypatch.setattr(report, "LARGEST", 10_000)
    if content is None:
        (tmp_path / "report.json").symlink_to(tmp_path / "event.json")
    else:
        (tmp_path / "report.json").write_bytes(content)
    assert message in comment(None, "--from", "report.json", code=6).stderr
    assert host.requests == []


def test_outside_ci(project):
    assert "--dry-run" in project.run("comment", code=6).stderr
    project.run("comment", "main", "--from", "report.json", code=2)


def test_other_commands_do_not_load_the_http_client():
    check = "import sys, impact.cli.main; sys.exit('requests' in sys.modules)"
    subprocess.run([sys.executable, "-P", "-c", check], check=True)


@pytest.fixture
def merged(shop):
    """A request that breaks a call, and its test merge with a target branch in which that call has moved down."""
    base = shop.write({"CODEOWNERS": "/shop/checkout.py @acme/orders\n"}).commit()
    shop.git("checkout", "-qb", "request")
    shop.replace("shop/cart.py", "self, *", "self, currency, *")
    head = shop.commit()
    shop.git("checkout", "-q", "main")
    shop.replace("shop/checkout.py", "from .cart", "# one\n# two\nfrom .cart")
    shop.commit()
    shop.git("checkout", "-qb", "merge")
    shop.git("merge", "-q", "--no-ff", "-m", "merge", "request")
    return SimpleNamespace(base=base, head=head, merge=shop.git("rev-parse", "HEAD").strip())


def cloned(project, depth):
    clone = Project(project.root.parent / f"clone{depth}", git=False)
    clone.git("clone", "-q", f"--depth={depth}", project.root.as_uri(), ".")
    return clone


@on_github
def test_links_are_to_the_test_merge_and_annotations_to_the_head(host, shop, merged, tmp_path):
    variables = os.environ | host.environment(tmp_path, merged.head, merged.base)
    assert "fetch" in cloned(shop, 1).run("comment", env=variables, code=6).stderr
    clone = cloned(shop, 2).write({"built.py": "from shop.cart import Cart\nCart().total()\n"})
    done = clone.run("comment", "--fail-on", "breaks", env=variables, code=1)
    assert "::error file=shop/checkout.py,line=5," in done.stdout
    (body,) = host.bodies
    assert f"/blob/{merged.merge}/shop/checkout.py#L7)" in body
    assert "`@acme/orders`" in body and "built.py" not in body


@on_gitlab
def test_a_merge_request_pipeline(host, shop, merged, tmp_path):
    shop.git("checkout", "-q", "request")
    shop.run("comment", env=os.environ | host.environment(tmp_path, merged.head, merged.base))
    assert f"https://gitlab.example/acme/shop/-/blob/{merged.head}/shop/checkout.py#L5)" in host.bodies[0]


@on_gitlab
@pytest.mark.parametrize("is_merged_result", [False, True])
def test_the_example_job_blames_a_request_for_its_own_commits_only(host, shop, merged, tmp_path, is_merged_result):
    needs("bash")
    shop.git("checkout", "-q", "main")
    shop.replace("shop/checkout.py", "def place_order(cart", "def place_order(note, cart")
    target = shop.commit()
    shop.git("checkout", "-q", "request")
    variables = os.environ | host.environment(tmp_path, merged.head, merged.base) | on_path(tmp_path)
    if is_merged_result:  # squashed, as a merge train may have it
        shop.git("checkout", "-qb", "train", target)
        shop.git("merge", "--squash", "request")
        variables |= {"CI_COMMIT_SHA": shop.commit(), "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": target}
        variables |= {"CI_MERGE_REQUEST_SOURCE_BRANCH_SHA": merged.head}
    jobs = yaml.safe_load((EXAMPLES / "gitlab-ci.yml").read_text())

    def run(job):
        script = "\n".join(line for line in job["script"] if not line.startswith("pip "))
        own = {"FAIL_ON": job["variables"].get("FAIL_ON", "")}
        code = subprocess.run(["bash", "-ec", script], cwd=shop.root, env=variables | own, check=False).returncode
        return code, json.loads(shop.read(job["artifacts"]["reports"]["codequality"]))

    code, found = run(jobs["impact"])
    assert code == 1
    assert "`total()` now needs `currency`" in {each["description"] for each in found}
    assert not any("`note`" in each["description"] for each in found)
    assert "`currency`" in host.bodies[0] and "`note`" not in host.bodies[0]
    assert run(jobs["impact-baseline"]) == (0, [])


def on_path(folder):
    (folder / "bin").mkdir()
    (folder / "bin/impact").write_text(f'#!/bin/sh\nexec "{sys.executable}" -P -m impact "$@"\n')
    (folder / "bin/impact").chmod(0o755)
    return {"PATH": f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"}


@pytest.fixture
def action(tmp_path):
    """Runs one step of the action, and gives its exit code."""
    needs("bash")
    steps = {step.get("name"): step for step in yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]}
    assert not any("${{" in step.get("run", "") for step in steps.values())
    own = on_path(tmp_path) | {"IMPACT": "impact", "GITHUB_OUTPUT": str(tmp_path / "output")}

    def run(name, clone, variables, **inputs):
        command = ["bash", "-eo", "pipefail", "-c", steps[name]["run"]]
        return subprocess.run(
            command, cwd=clone.root, env=os.environ | own | variables | inputs, check=False
        ).returncode

    return run


@on_github
def test_the_action_searches_other_checkouts_and_caches_nothing_of_them(host, shop, merged, action, tmp_path):
    other = Project(tmp_path / "the web").write({"a.py": "from shop.cart import Cart\nCart().total()\n"})
    other.commit()
    variables = host.environment(tmp_path, merged.head, merged.base) | {"GITHUB_EVENT_NAME": "pull_request"}
    index = tmp_path / "index"
    assert action("Run impact", cloned(shop, 2), variables, OTHERS=f"{other.root}\n\n", IMPACT_DIR=str(index)) == 0
    assert "`../the web/a.py:2`\n" in host.bodies[0]
    assert not list(index.glob("with-*"))


@on_github
def test_the_action_deepens_saves_and_posts(host, shop, merged, action, tmp_path):
    clone, file = cloned(shop, 1), str(tmp_path / "saved report.json")
    variables = host.environment(tmp_path, merged.head, merged.base) | {"GITHUB_EVENT_NAME": "pull_request"}
    assert action("Fetch the parents of the test merge", clone, variables) == 0
    assert action("Run impact", clone, variables, SAVE_REPORT=file, FAIL_ON="unverified") == 1
    assert (tmp_path / "output").read_text() == "verdict=breaks\n"
    assert host.requests == []
    assert action("Run impact", clone, variables, FROM=file) == 0
    assert "shop/checkout.py#L7)" in host.bodies[0]


@on_github
def test_the_action_in_a_merge_queue_that_rebases(host, shop, merged, action, tmp_path):
    base = shop.git("rev-parse", "main").strip()
    shop.git("checkout", "-qb", "queue", "main")
    shop.git("cherry-pick", merged.head)
    event = {"merge_group": {"base_sha": base, "head_sha": shop.commit()}}
    clone = cloned(shop, 1)
    variables = host.environment(tmp_path, event=event) | {"GITHUB_EVENT_NAME": "merge_group"}
    assert action("Fetch the base of the merge group", clone, variables, BASE_SHA=base) == 0
    assert action("Run impact", clone, variables) == 0
    assert action("Run impact", clone, variables, FAIL_ON="breaks") == 1
    assert "shop/checkout.py:7" in (tmp_path / "summary.md").read_text(encoding="utf-8")
    assert host.requests == []


def test_the_workflows_pass_actionlint(project):
    """Used as a local action, ours has its inputs checked too."""
    needs("actionlint")
    project.write({"action.yml": (ROOT / "action.yml").read_bytes()})
    for file in EXAMPLES.glob("github*.yml"):
        project.write({f".github/workflows/{file.name}": file.read_text().replace("OWNER/impact@main", "./")})
    done = subprocess.run(["actionlint"], cwd=project.root, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
