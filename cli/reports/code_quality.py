"""GitLab's Code Quality report."""

from ... import Diff
from .findings import findings
from .text import as_json


def code_quality(diff: Diff) -> str:
    return as_json(
        [
            {
                "description": each.message,
                "check_name": f"impact/{each.rule}",
                "fingerprint": each.fingerprint,
                "severity": "critical" if each.certain else "info",
                "location": {"path": each.place.path, "lines": {"begin": each.place.line or 1}},
            }
            for each in findings(diff)
        ]
    )
