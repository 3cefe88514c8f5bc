"""The `comment` command. What it needs is imported when it runs, so that no other command waits for that."""

import sys
from pathlib import Path

import click

from ... import ImpactError
from ...queries.verdicts import without_others_source
from ..gate import exit_if_failed, fail_on_option
from ..options import SCHEMA, CommandLine, common_options, examples, quote_others_option, with_invocation
from ..terminal import note

_OUTCOMES = {
    "created": "posted the comment",
    "updated": "updated the comment",
    "unchanged": "the comment is up to date",
    "none": "nothing to report, so no comment was posted",
}


@click.command(
    epilog=examples("impact comment", "impact comment main --dry-run", "impact comment --from impact-report.json")
)
@click.argument("base", required=False)
@click.option("--dry-run", is_flag=True, help="Print the comment, and post nothing.")
@click.option(
    "--from",
    "report",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Post this report of `impact diff --json`, and analyse nothing.",
)
@click.option(
    "--save",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Write the report to FILE for another job's --from, and post nothing.",
)
@quote_others_option
@fail_on_option("Exit with 1")
@common_options
@with_invocation
def comment(
    invocation: CommandLine,
    base: str | None,
    dry_run: bool,
    report: Path | None,
    save: Path | None,
    quote_others: bool,
    fail_on: tuple[str, ...],
) -> None:
    """Keep one comment on a pull or merge request up to date.

    The request, and BASE unless it is given, come from the variables of GitHub Actions or GitLab CI. The token is
    read from GITHUB_TOKEN or GITLAB_TOKEN.
    """
    from ..reports.markdown import worth_a_comment
    from ..reports.text import as_json
    from ..reports.workflow_commands import annotated, annotation
    from . import checkout, posting
    from .github import GitHub
    from .host import NoComment, NoPermission
    from .report import read_report, write_report

    if report and (base or save):
        raise click.UsageError(f"--from and {'BASE' if base else '--save'} exclude each other")
    host = posting.detected_host()
    if host is None and not (dry_run or save):
        raise ImpactError(
            "this is no job for a pull or merge request: run it on GitHub's `pull_request` or `merge_group` event "
            "or in a GitLab merge request pipeline, or print the comment with --dry-run"
        )
    if report:
        diff, root = read_report(invocation.directory / report), None
    else:
        index = invocation.index()
        diff, root = index.diff(checkout.revisions(index.root, base, host), api="api" in fail_on), index.root
    diff = diff if quote_others else without_others_source(diff)
    body, outcome = posting.body_of(diff, host), "none"
    log = sys.stderr if invocation.as_json else sys.stdout  # the runner reads commands from both

    # First what needs no token, so that it is there whatever becomes of the comment.
    if save:
        write_report(invocation.directory / save, diff)
    if isinstance(host, GitHub) and not dry_run:
        posting.write_step_results(diff, body)
        if host.runs_on_the_request:
            log.write(annotated(checkout.with_lines_of(host.head, root, diff) if root else diff))

    if dry_run:
        if not invocation.as_json:
            sys.stdout.write(body)
        if not worth_a_comment(diff):
            note("nothing to report: this line would only replace an earlier comment")
    elif host and not save:
        try:
            outcome = posting.post(host, diff, body)
            note(_OUTCOMES[outcome])
        except NoComment as reason:
            if report and isinstance(reason, NoPermission):  # posting is all that such a job is for
                raise ImpactError(f"no comment was posted: {reason}") from None
            note(f"no comment was posted: {reason}")
            if isinstance(host, GitHub) and worth_a_comment(diff):
                log.write(annotation("notice", str(reason), title="impact posted no comment"))

    if invocation.as_json:
        summary = {"comment": outcome, "verdict": diff.verdict, "breaks": len(diff.breaks), "body": body}
        sys.stdout.write(as_json({"schema": SCHEMA, **summary}))
    exit_if_failed(diff, fail_on)
