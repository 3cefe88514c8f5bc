"""SARIF 2.1.0, with the fields that GitHub's code scanning requires."""

import re
from typing import Any
from urllib.parse import quote

from ... import Change, Diff
from ...queries.verdicts import other_unread
from .findings import UNVERIFIED, Finding, findings
from .text import as_json

_MOST_RESULTS = 25_000  # GitHub refuses a run with more
_HELP = "Change the use to fit the new definition, or keep the old form working. `impact diff` lists every such use."
_CHECK = "Check that the place still works. `impact diff --json` lists every such place."


def sarif(diff: Diff) -> str:
    from importlib.metadata import version

    found = list(findings(diff))
    # A removed symbol's line is one of the base, which a result cannot point to.
    changes = {
        identifier: each
        for each in diff.changes
        for identifier in (each.previous_id, each.id)
        if identifier and each.change != "removed"
    }
    rules = [_rule(name) for name in sorted({each.rule for each in found})]
    run: dict[str, Any] = {
        "tool": {"driver": {"name": "impact", "version": version("impact-analyzer"), "rules": rules}},
        "results": [_result(each, changes.get(each.place.symbol or "")) for each in found[:_MOST_RESULTS]],
        "properties": {"verdict": diff.verdict},
    }
    notices = [f"{each.path} was not analysed: {each.reason}" for each in other_unread(diff)] + diff.notes
    if len(found) > _MOST_RESULTS:
        notices.append(f"{len(found) - _MOST_RESULTS} results were left out")
    notifications = [{"level": "note", "message": {"text": _literal(each)}} for each in notices]
    run["invocations"] = [{"executionSuccessful": True, "toolExecutionNotifications": notifications}]
    return as_json({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})


def _rule(name: str) -> dict[str, Any]:
    words = name.replace("-", " ")
    description, advice, level = f"A use no longer fits a definition that was changed: {words}.", _HELP, "error"
    if name == UNVERIFIED:
        description, advice, level = "A place may use what was changed, and could not be checked.", _CHECK, "note"
    return {
        "id": name,
        "shortDescription": {"text": words.capitalize()},
        "fullDescription": {"text": description},
        "help": {"text": advice},
        "defaultConfiguration": {"level": level},
    }


def _result(finding: Finding, change: Change | None) -> dict[str, Any]:
    result: dict[str, Any] = {
        "ruleId": finding.rule,
        "level": "error" if finding.certain else "note",
        "message": {"text": _literal(finding.message) + (" ([the change](1))" if change else "")},
        "locations": [_location(finding.place.path, finding.place.line or 1)],
        "partialFingerprints": {"impact/v1": finding.fingerprint},
    }
    if finding.confidence is not None:
        result["properties"] = {"confidence": finding.confidence}
    if change:
        result["relatedLocations"] = [{"id": 1, **_location(change.path, change.line)}]
    return result


def _location(path: str, line: int) -> dict[str, Any]:
    artifact = {"uri": quote(path, errors="surrogateescape"), "uriBaseId": "%SRCROOT%"}
    return {"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": max(line, 1)}}}


def _literal(text: str) -> str:
    """In a message, brackets make a link and braces a placeholder."""
    return re.sub(r"[\\\[\]]", r"\\\g<0>", text).replace("{", "{{").replace("}", "}}")
