"""What libraries for Go do that their users' code does not show."""

from ...base.framework import Hooks
from . import gotest, nethttp

HOOKS = Hooks(gotest.FRAMEWORK, nethttp.FRAMEWORK)
