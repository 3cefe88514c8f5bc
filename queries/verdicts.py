"""How a comparison's verdict and its selection of tests are put into words, alike wherever they are shown."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from ..indexer.folders import is_elsewhere
from .answers import Affected, Api, Break, Breaks, Diff, Mention, OtherCheckout, Preview, Problem, Test, Unverified
from .wording import counted

_PLACES_PER_REASON = 3  # in view; the others are counted

_Place = TypeVar("_Place", Break, Unverified)
_Quoting = TypeVar("_Quoting", Affected, Break, Unverified)


class Group(NamedTuple):
    reason: str
    shown: list[Unverified]
    rest: str  # counts the other places, if there are any


def verdict_phrase(answer: Diff | Breaks) -> str:
    places = f"{counted(len(answer.unverified), 'place')} to check"
    if answer.verdict == "breaks":
        breaks = counted(len(answer.breaks), "break")
        return f"{breaks} and {places}" if answer.unverified else breaks
    return f"unverified, {places}" if answer.verdict == "unverified" else "no break found"


def api_phrase(api: Api) -> str:
    what = {"major": counted(len(api.breaks), "breaking change"), "minor": "only additions"}.get(api.bump, "unchanged")
    return f"{what}, so the next version is a {api.bump} one"


def tests_phrase(diff: Diff) -> str:
    if diff.scope == "all":
        return "run the whole suite"
    if diff.tests:
        return f"{counted(len(diff.tests), 'test')} to run"
    return "no test to run" if diff.scope == "none" else "no test found"


def tests_to_list(diff: Diff) -> list[Test]:
    """If all must run, only those that the graph leads to are worth naming."""
    return [each for each in diff.tests if each.score > 0] if diff.scope == "all" else diff.tests


def test_headings(diff: Diff) -> tuple[str, str]:
    """Of the tests, and of the reasons for which the run was widened."""
    return ("Tests to run first", "Why the whole suite") if diff.scope == "all" else ("Tests to run", "Why more tests")


def breaks_api(diff: Diff) -> bool:
    return bool(diff.api and diff.api.breaks)


def changes_nothing(diff: Diff) -> bool:
    """Nothing that the code or its tests could notice."""
    return diff.verdict == "clean" and not (breaks_api(diff) or diff.changes or diff.tests or diff.widened)


def by_reason(places: Iterable[_Place]) -> dict[str, list[_Place]]:
    """The groups, and the places in each, keep their rank."""
    groups: dict[str, list[_Place]] = {}
    for each in places:
        groups.setdefault(each.reason, []).append(each)
    return groups


def in_brief(places: Sequence[Unverified], most_reasons: int) -> tuple[list[Group], str]:
    """A few places for each of the first reasons, and a count of the places that have other reasons."""
    groups = list(by_reason(places).items())
    brief = []
    for reason, group in groups[:most_reasons]:
        rest = group[_PLACES_PER_REASON:]
        count = f"{len(rest)} more in {counted(len({each.path for each in rest}), 'file')}" if rest else ""
        brief.append(Group(reason, group[:_PLACES_PER_REASON], count))
    others = groups[most_reasons:]
    if not others:
        return brief, ""
    places_left = counted(sum(len(group) for _, group in others), "more place")
    return brief, f"{places_left}, for {counted(len(others), 'other reason')}"


def spread(places: Sequence[Unverified]) -> list[Unverified]:
    """For a list that may be cut: a few places of each reason, so that a common one hides no other, then the rest."""
    groups = by_reason(places).values()
    first = [each for group in groups for each in group[:_PLACES_PER_REASON]]
    return first + [each for group in groups for each in group[_PLACES_PER_REASON:]]


def other_unread(answer: Diff | Breaks) -> list[Problem]:
    """The files that were not analysed, without those whose cause is already given as a break or as unverified."""
    listed = {each.path for each in answer.unverified if each.line is None} | _with_syntax_break(answer)
    return [each for each in answer.not_analysed if each.path not in listed]


def other_syntax_errors(preview: Preview) -> list[Problem]:
    listed = _with_syntax_break(preview)
    return [each for each in preview.syntax_errors if each.path not in listed]


def other_review(preview: Preview) -> list[Mention]:
    listed = {(each.path, each.line) for each in preview.unverified}
    return [each for each in preview.review if (each.path, each.line) not in listed]


def _with_syntax_break(answer: Diff | Breaks) -> set[str]:
    return {each.path for each in answer.breaks if each.rule == "syntax"}


def checkout_phrase(other: OtherCheckout) -> str:
    commit = f"at {other.commit[:10]}" if other.commit else "without a commit"
    return f"{other.path.rstrip('/')} {commit}" + (", with changes that are not committed" if other.has_changes else "")


def without_others_source(diff: Diff) -> Diff:
    """Who reads a pull request may have no access to the other repositories."""

    def unquoted(places: list[_Quoting]) -> list[_Quoting]:
        return [replace(each, text="") if is_elsewhere(each.path) else each for each in places]

    lists = ("breaks", "uncertain", "unverified", "dependents")
    return replace(diff, **{name: unquoted(getattr(diff, name)) for name in lists})
