"""A diff in the forms that code hosts read."""

from ... import Diff
from .code_quality import code_quality
from .markdown import markdown
from .sarif import sarif
from .workflow_commands import annotated

_FORMS = {"markdown": markdown, "sarif": sarif, "github": annotated, "gitlab": code_quality}


def formatted(diff: Diff, form: str) -> str:
    """Whole lines, ready to be written. For `github` there may be none."""
    return _FORMS[form](diff)
