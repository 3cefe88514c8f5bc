"""What libraries for C# do that their users' code does not show."""

from ...base.framework import Hooks
from . import aspnet, dotnettest

HOOKS = Hooks(dotnettest.FRAMEWORK, aspnet.FRAMEWORK)
