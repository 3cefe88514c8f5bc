"""What libraries for Python do that their users' code does not show."""

from ...base.framework import Hooks
from . import celery, click, django, fastapi, flask, mock, pydantic, pytest, unittest

HOOKS = Hooks(*(each.FRAMEWORK for each in (pytest, unittest, mock, click, flask, fastapi, django, celery, pydantic)))
