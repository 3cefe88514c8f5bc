"""All files change or none does, whatever happens to the process, the disk or the files."""

import contextlib
import itertools
import json
import os
import shutil
import signal
import stat
import threading

import pytest
from support import Project

from impact import EditRefused, ImpactError
from impact.edits.records import Records
from impact.edits.workspace import Workspace
from impact.edits.writer import Writer
from impact.indexer.checkout.repository import Repository

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork, and the modes of POSIX")
STEPS = ("open", "fsync", "replace", "unlink", "mkdir", "rmdir", "chmod")  # all by which the writer changes the disk


class Tree:
    """A repository, and an edit of every kind."""

    def __init__(self, project):
        self.project, self.root, self.notes = project, project.root, []
        self.records = Records(Repository(self.root))
        self.writer = Writer(self.root, self.records, self.notes.append)

    def state(self):
        files = (each for each in self.root.rglob("*") if ".git" not in each.parts)
        return {
            each.relative_to(self.root).as_posix(): each.is_file()
            and (each.read_bytes(), stat.S_IMODE(each.stat().st_mode))
            for each in files
        }

    def edit(self):
        workspace = Workspace(self.root, self.root)
        workspace.write("a.py", b"a = 2\n")
        workspace.write("gone.py", None)
        workspace.move("run.sh", "new/deep/run.sh")
        workspace.write("z.py", b"z = 2\n")
        return workspace

    def write(self):
        self.writer.write(self.edit())

    def undo(self):
        self.writer.undo(self.writer.last())

    def both_states(self):
        old = self.state()
        self.write()
        new = self.state()
        self.undo()
        assert self.state() == old != new
        return old, new


@pytest.fixture
def tree(project):
    project.write({"a.py": "a = 1\n", "gone.py": "g = 1\n", "run.sh": "echo\n", "z.py": "z = 1\n"})
    for path, mode in {"a.py": 0o640, "gone.py": 0o600, "run.sh": 0o755}.items():
        (project.root / path).chmod(mode)
    return Tree(project)


def in_a_child(action):
    """Its exit code: 0, 1 after an ImpactError, or minus the signal."""
    if (child := os.fork()) == 0:
        code = 2
        try:
            action()
            code = 0
        except ImpactError:
            code = 1
        finally:
            os._exit(code)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


@contextlib.contextmanager
def before_step(number, event, names=STEPS):
    calls = itertools.count()

    def interrupted(real):
        def call(*arguments, **options):
            if next(calls) == number:
                event()
            return real(*arguments, **options)

        return call

    with pytest.MonkeyPatch.context() as patch:
        for name in names:
            patch.setattr(os, name, interrupted(getattr(os, name)))
        yield


def is_killed(number, action, names=STEPS):
    def doomed():
        with before_step(number, lambda: os.kill(os.getpid(), signal.SIGKILL), names):
            action()

    code = in_a_child(doomed)
    assert code in (0, -signal.SIGKILL)
    return code != 0


def kill_half_way(tree):
    """After the journal and a.py were renamed into place."""
    assert is_killed(2, tree.write, ["replace"])
    assert (tree.project.read("a.py"), tree.project.read("z.py")) == ("a = 2\n", "z = 1\n")


def test_modes_are_kept_and_undo_gives_all_back(tree):
    _, new = tree.both_states()
    assert new["a.py"] == (b"a = 2\n", 0o640) and new["new/deep/run.sh"] == (b"echo\n", 0o755)
    assert sorted(new) == ["a.py", "new", "new/deep", "new/deep/run.sh", "z.py"]
    with pytest.raises(EditRefused, match="no edit to undo"):
        tree.undo()


def test_a_kill_at_every_step(tree):
    old, new = tree.both_states()
    outcomes = []
    while is_killed(len(outcomes), tree.write):
        tree.writer.recover()
        assert tree.state() in (old, new) and not tree.records.pending.exists()
        outcomes.append(tree.state() == new)
        if outcomes[-1]:
            tree.undo()
            assert tree.state() == old
    assert outcomes == sorted(outcomes) and outcomes.count(True) > 5 < outcomes.count(False)


def test_a_kill_at_every_step_of_undo(tree):
    old, new = tree.both_states()
    tree.write()
    for number in itertools.count():
        if not is_killed(number, tree.undo):
            break
        tree.writer.recover()
        assert tree.state() in (old, new)
        assert tree.records.last.exists() == (tree.state() == new)
        if tree.state() == old:
            tree.write()
    assert number > 10 and tree.state() == old


@pytest.mark.parametrize("is_cleaned", [False, True])
def test_a_kill_at_every_step_of_recovery(tree, is_cleaned):
    """Without its temporary files, as after `git clean`, an edit is rolled back."""
    old, new = tree.both_states()
    for number in itertools.count():
        kill_half_way(tree)
        for draft in list(tree.root.rglob(".impact-*")) * is_cleaned:
            draft.unlink()
        was_killed = is_killed(number, tree.writer.recover)
        tree.writer.recover()
        assert tree.state() == (old if is_cleaned else new)
        if not is_cleaned:
            tree.undo()
        if not was_killed:
            break
    assert number > 5


@pytest.mark.parametrize("error", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failure_at_every_step(tree, error):
    def fail():
        failures.append(error)
        raise error

    old, new = tree.both_states()
    for number in itertools.count():
        failures = []
        try:
            with before_step(number, fail):
                tree.write()
        except (ImpactError, KeyboardInterrupt):
            assert tree.state() == old
        else:
            assert tree.state() == new
            tree.undo()
        assert not tree.records.pending.exists()
        if not failures:
            break
    assert number > 20


@pytest.mark.parametrize("limit", [50, 2000])
def test_a_real_limit_on_writing(tree, limit):
    import resource

    def limited():
        workspace = tree.edit()
        workspace.write("z.py", b"z = 2\n" * 500)
        if limit > 50:  # the journal is saved, and a file beside it is not
            with before_step(0, lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)), ["replace"]):
                tree.writer.write(workspace)
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
        tree.writer.write(workspace)

    old = tree.state()
    assert in_a_child(limited) == 1
    assert tree.state() == old and os.listdir(tree.records.folder) == ["lock"]


@pytest.mark.parametrize("command", [["status"], ["diff"], ["find", "a"], ["trace", "--clear"], ["undo"]])
def test_any_command_completes_an_interrupted_edit(tree, command):
    old, new = tree.both_states()
    kill_half_way(tree)
    assert "interrupted, and is now finished" in tree.project.run(*command).stderr
    assert tree.state() == (old if command == ["undo"] else new)


def test_recovery_keeps_what_the_user_did_to_a_file_that_was_still_old(tree):
    old = tree.state()
    kill_half_way(tree)
    tree.project.write({"z.py": "mine\n"})
    tree.writer.recover()
    assert tree.state() == {**old, "z.py": (b"mine\n", old["z.py"][1])}
    assert tree.notes[0].endswith("except in what has changed since: z.py")


def test_recovery_keeps_what_the_user_did_to_a_file_that_was_already_new(tree):
    _, new = tree.both_states()
    kill_half_way(tree)
    tree.project.write({"a.py": "mine\n"})
    tree.writer.recover()
    assert tree.state() == {**new, "a.py": (b"mine\n", 0o640)}


def test_recovery_does_not_redo_what_the_user_took_back(tree):
    old = tree.state()
    kill_half_way(tree)
    tree.project.write({"a.py": "a = 1\n"})
    tree.writer.recover()
    assert tree.state() == old


def test_a_change_while_the_new_files_are_staged(tree):
    old = tree.state()
    with (
        before_step(0, lambda: (tree.root / "z.py").write_bytes(b"mine\n"), ["chmod"]),
        pytest.raises(EditRefused, match=r"z\.py has changed"),
    ):
        tree.write()
    assert tree.state() == {**old, "z.py": (b"mine\n", old["z.py"][1])}


def test_of_concurrent_writers_one_wins(tree):
    def write(workspace):
        start.wait()
        with contextlib.suppress(EditRefused):
            tree.writer.write(workspace)
            winners.append(workspace.after["a.py"])

    workspaces, winners, start = [Workspace(tree.root, tree.root) for _ in range(6)], [], threading.Barrier(6)
    for number, workspace in enumerate(workspaces):
        for path in ("a.py", "z.py"):
            workspace.write(path, b"%d\n" % number)
    threads = [threading.Thread(target=write, args=[each]) for each in workspaces]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    assert winners == [tree.state()["a.py"][0]] == [tree.state()["z.py"][0]]


def test_a_folder_that_became_a_link_is_not_followed(tree, tmp_path):
    workspace = tree.edit()
    (tmp_path / "elsewhere").mkdir()
    (tree.root / "new").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(EditRefused, match="symbolic link"):
        tree.writer.write(workspace)
    assert os.listdir(tmp_path / "elsewhere") == []


def test_a_path_cannot_be_a_file_and_a_folder(tree):
    workspace = tree.edit()
    workspace.write("new", b"")
    with pytest.raises(EditRefused, match="both a file and a folder"):
        tree.writer.write(workspace)


def test_undo_belongs_to_its_worktree_and_outlives_the_index(tree, tmp_path):
    tree.project.commit()
    tree.project.git("worktree", "add", "-q", str(tmp_path / "linked"))
    old, index = tree.state(), tree.project.index()
    index.update()
    tree.write()
    with pytest.raises(EditRefused, match="no edit to undo"):
        Project(tmp_path / "linked", git=False).index().undo()
    shutil.rmtree(index.folder)
    assert index.undo().applied and tree.state() == old


JOURNAL_1 = """{"format": 1, "token": "0123456789ab", "made": ["new"], "emptied": [], "is_undo": false, "steps": [
  {"path": "a.py", "old": "YSA9IDAK", "new": "YSA9IDEK", "old_mode": 416, "new_mode": null},
  {"path": "old.sh", "old": "ZWNobwo=", "new": null, "old_mode": 493, "new_mode": null},
  {"path": "new/b.sh", "old": null, "new": "ZWNobwo=", "old_mode": null, "new_mode": 493}]}"""


def with_journal(tree, file, text):
    tree.records.folder.mkdir(parents=True)
    file.write_text(text)


@pytest.mark.parametrize("is_pending", [False, True])
def test_a_journal_of_format_1(tree, is_pending):
    with_journal(tree, tree.records.pending if is_pending else tree.records.last, JOURNAL_1)
    index = tree.project.index()
    index.status() if is_pending else tree.project.write({"new/b.sh": "echo\n"}).index().undo()
    state = tree.state()
    assert (state["a.py"], state["old.sh"]) == ((b"a = 0\n", 0o640), (b"echo\n", 0o755)) and "new" not in state


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (json.dumps({"format": 2}), "has format 2.*upgrade impact"),
        (JOURNAL_1[:70], "cannot be read"),
        (JOURNAL_1.replace("old.sh", "../old.sh"), "not a plain path"),
        (JOURNAL_1.replace("old.sh", ".git/hooks/old.sh"), r"in \.git"),
        (JOURNAL_1.replace("0123456789ab", "/../x"), "damaged"),
    ],
)
def test_a_journal_that_cannot_be_followed_is_left_alone(tree, text, cause):
    old = tree.state()
    with_journal(tree, tree.records.pending, text)
    with pytest.raises(ImpactError, match=f"{cause}.*delete .*pending.json"):
        tree.project.index().status()
    assert tree.state() == old and tree.records.pending.read_text() == text
