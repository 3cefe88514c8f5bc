"""What libraries for Python do that their users' code does not show."""

from ...base.framework import Hooks
from . import (
    celery,
    click,
    clients,
    django,
    environ,
    fastapi,
    flask,
    mock,
    outside_bases,
    pydantic,
    pytest,
    rendering,
    sqlalchemy,
    unittest,
)

_FOR_TESTS = (pytest, unittest, mock, clients)
_OTHERS = (click, environ, flask, fastapi, celery, pydantic, sqlalchemy, rendering, outside_bases)
HOOKS = Hooks(*(each.FRAMEWORK for each in (*_FOR_TESTS, *_OTHERS)), *django.FRAMEWORKS)
