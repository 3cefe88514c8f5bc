"""The hook for pre-commit, run by pre-commit itself."""

import subprocess
import sys

import pytest
import yaml
from diffs import TEMPLATED
from support import POSIX, ROOT, Project

pytestmark = POSIX
BREAK = "`total()` now needs `currency`"


@pytest.fixture
def hooked(shop, tmp_path, monkeypatch):
    """The published hook, but for its installation, which would need a registry."""
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    for name in ("GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "GIT_INDEX_FILE"):
        monkeypatch.delenv(name, raising=False)
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    hook |= {"language": "system", "entry": f"'{sys.executable}' -P -m {hook['entry']}", "args": []}
    shop.write({".pre-commit-config.yaml": yaml.safe_dump({"repos": [{"repo": "local", "hooks": [hook]}]})}).commit()
    return shop


def pre_commit(project, *arguments, code=0):
    command = [sys.executable, "-P", "-m", "pre_commit", *arguments]
    done = subprocess.run(command, cwd=project.root, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout


def break_a_call(project):
    project.replace("shop/cart.py", "self, *", "self, currency, *")


def test_a_commit_is_judged_by_what_it_stages(hooked):
    pre_commit(hooked, "install")
    break_a_call(hooked)
    with pytest.raises(subprocess.CalledProcessError) as refusal:
        hooked.commit()
    assert BREAK in refusal.value.stderr
    hooked.git("commit", "--no-verify", "-m", "on purpose")
    hooked.git("commit", "--amend", "-m", "another message")


def test_all_files_and_a_range_see_a_break_that_is_committed(hooked):
    pre_commit(hooked, "run", "--all-files")
    hooked.git("checkout", "-qb", "work")
    break_a_call(hooked)
    broken = hooked.commit()
    hooked.write({"README.md": "A shop.\n"}).commit()
    assert BREAK in pre_commit(hooked, "run", "--all-files", code=1)
    assert BREAK in pre_commit(hooked, "run", "--from-ref", "main", "--to-ref", "HEAD", code=1)
    pre_commit(hooked, "run", "--from-ref", broken, "--to-ref", "HEAD")


def test_on_the_main_branch_all_files_means_the_last_commit(hooked, tmp_path):
    break_a_call(hooked)
    hooked.commit()
    assert BREAK in pre_commit(hooked, "run", "--all-files", code=1)
    hooked.git("clone", "-q", "--depth=1", hooked.root.as_uri(), str(tmp_path / "shallow"))
    assert "fetch-depth" in pre_commit(Project(tmp_path / "shallow", git=False), "run", "--all-files", code=1)


def test_arguments_ask_for_the_stricter_gate(hooked):
    hooked.write(TEMPLATED).commit()
    hooked.replace("parcel.py", "weight", "mass")
    hooked.git("add", "-A")
    pre_commit(hooked, "run")
    hooked.replace(".pre-commit-config.yaml", "args: []", "args: [--fail-on, unverified]")
    hooked.git("add", "-A")
    assert "templates/label.hbs:2" in pre_commit(hooked, "run", code=1)
