"""The way of every edit: fill a workspace, judge it against the index, pass the gates, and write."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Concatenate, ParamSpec

from msgspec.structs import asdict, replace

from ..graph.errors import ImpactError
from ..indexer.checkout.repository import Repository
from ..indexer.text import BOM, Unreadable, decode, encoding_of
from ..queries.answers import Diff, Preview, Problem, Unverified
from ..queries.diff.judging import ServersFirst, waits
from ..queries.diff.report import diff_ahead
from ..queries.snapshot import Snapshot
from .checkout import Checkout
from .errors import EditRefused
from .formats import read_edit
from .gate import Extras, Gate
from .journal import Journal
from .patch import patch_of
from .paths import writable
from .plan import Saved, plan_of, restore, saved_in
from .records import Records
from .syntax import new_syntax_errors
from .verdict import with_own_findings
from .workspace import LARGEST_EDIT, Workspace, too_large
from .writer import Writer

_Arguments = ParamSpec("_Arguments")
_Ask = Callable[[Callable[[Snapshot, bool], Any]], Any]


class Editor:
    def __init__(
        self,
        repository: Repository,
        folder: Path,
        records: Records,
        ask: _Ask,
        ask_alone: _Ask | None,
        note: Callable[[str], None],
    ) -> None:
        """Where `ask` takes in other checkouts, `ask_alone` does not: a refactoring edits only this one."""
        self._repository = repository
        self._root = repository.root
        self._folder = folder
        self._ask, self._ask_alone = ask, ask_alone
        self._writer = Writer(self._root, records, note)

    def preview(self, edit: str | bytes, edit_format: str | None, path: str | None, extras: Extras) -> Preview:
        return self._judged(self._read(edit, edit_format, path), extras)

    def refactor(
        self,
        refactoring: Callable[Concatenate[Snapshot, Workspace, _Arguments], None],
        *arguments: _Arguments.args,
        **options: _Arguments.kwargs,
    ) -> Preview:
        from .refactorings.migrations import check_migrations

        def planned(snapshot: Snapshot, may_ask: bool) -> Workspace:
            if may_ask and waits(snapshot):  # a use that only a server can place would be missed
                raise ServersFirst
            workspace = Workspace(self._root, self._folder, Checkout(self._repository, snapshot.worktree))
            refactoring(snapshot, workspace, *arguments, **options)
            check_migrations(workspace)
            return workspace

        if self._ask_alone:
            workspace = self._ask_alone(planned)
            return self._ask(lambda snapshot, may_ask: _judge(snapshot, workspace, False, Extras()))
        return self._ask(lambda snapshot, may_ask: _judge(snapshot, planned(snapshot, may_ask), False, Extras()))

    def apply(
        self,
        edit: str | bytes | Preview,
        edit_format: str | None,
        path: str | None,
        check: bool,
        gate: Gate,
        force: bool,
    ) -> Preview:
        workspace = self._read(edit, edit_format, path)
        # A preview's own files are as they were. Others may have changed, which matters to a gate.
        is_judged = not (check or any(gate))
        preview = edit if isinstance(edit, Preview) and is_judged else self._judged(workspace, Extras(check, gate.api))
        if preview.syntax_errors and not force:
            errors = "; ".join(f"{each.path}: {each.reason}" for each in preview.syntax_errors[:3])
            raise EditRefused(f"the edit adds a syntax error, so it is written only if forced: {errors}")
        gate.check(preview)
        self._writer.write(workspace)
        return replace(preview, applied=bool(preview.files))

    def undo(self) -> Preview:
        last = self._writer.last()
        workspace = self._taken_back(last)
        try:
            preview = self._judged(workspace, Extras())
        except ImpactError as error:  # the edit may be what broke the settings
            lists = {name: [] for name in Diff.__struct_fields__}
            unjudged = Diff(**{**lists, "base": None, "head": None, "omitted": 0, "scope": "all", "api": None})
            reason = f"nothing was analysed: {error}"
            places = [Unverified(path=step.path, line=None, reason=reason) for step in last.steps]
            preview = _described(workspace, replace(unjudged, unverified=places, notes=[reason]))
        self._writer.undo(last)
        return replace(preview, applied=True)

    def _taken_back(self, last: Journal) -> Workspace:
        with self._repository.worktree() as worktree:
            checkout = Checkout(self._repository, worktree)
            workspace = Workspace(self._root, self._folder, checkout)
            for step in last.steps:
                writable(self._root, step.path)
                if workspace.read(step.path) != step.new:
                    raise EditRefused(f"{step.path} has changed since the last edit, so nothing was undone")
                workspace.write(step.path, step.old)
                if step.new is None and checkout.ignores(step.path):  # it is gone, so it was not read
                    workspace.hidden.add(step.path)
        return workspace

    def _read(self, edit: str | bytes | Preview, edit_format: str | None, path: str | None) -> Workspace:
        with self._repository.worktree() as worktree:
            workspace = Workspace(self._root, self._folder, Checkout(self._repository, worktree))
            if isinstance(edit, Preview):
                restore(workspace, Saved(edit.plan, edit.warnings, edit.review))
                return workspace
            text = _text(edit)
            if edit_format is None and (saved := saved_in(text)):
                restore(workspace, saved)
            else:
                read_edit(workspace, text, edit_format, path)
        return workspace

    def _judged(self, workspace: Workspace, extras: Extras) -> Preview:
        return self._ask(lambda snapshot, may_ask: _judge(snapshot, workspace, may_ask, extras))


def _text(edit: str | bytes) -> str:
    if len(edit) > LARGEST_EDIT or (isinstance(edit, str) and len(edit.encode(errors="replace")) > LARGEST_EDIT):
        raise too_large("the edit")
    if isinstance(edit, str):
        return edit.removeprefix(BOM)
    try:
        return decode(edit, errors="surrogateescape")  # a diff has the bytes of its file, in whatever encoding
    except Unreadable:
        raise EditRefused(f"the edit starts as {encoding_of(edit)}, and is not valid as that") from None


def _judge(snapshot: Snapshot, workspace: Workspace, may_ask: bool, extras: Extras) -> Preview:
    diff, flaws = diff_ahead(snapshot, workspace.shown(), may_ask, extras.api)
    errors = new_syntax_errors(workspace, flaws)
    hidden = [Problem(path=path, reason="git ignores it") for path in workspace.changed() if path in workspace.hidden]
    preview = replace(_described(workspace, diff), syntax_errors=errors, not_analysed=[*diff.not_analysed, *hidden])
    preview = with_own_findings(preview, workspace)
    if not extras.diagnostics:
        return preview
    from .diagnostics import diagnostics_of

    diagnostics, notes = diagnostics_of(snapshot, workspace)
    return replace(preview, diagnostics=diagnostics, notes=[*preview.notes, *notes])


def _described(workspace: Workspace, diff: Diff) -> Preview:
    text, files = patch_of(workspace)
    return Preview(
        **asdict(diff),
        diff=text,
        files=files,
        syntax_errors=[],
        warnings=list(dict.fromkeys(workspace.warnings)),
        review=list(dict.fromkeys(workspace.review)),
        diagnostics=[],
        applied=False,
        plan=plan_of(workspace),
    )
