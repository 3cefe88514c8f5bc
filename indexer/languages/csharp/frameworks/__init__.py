"""What libraries for C# do that their users' code does not show."""

from ...base.framework import Hooks
from . import aspnet, dotnettest, mediatr, razor

HOOKS = Hooks(dotnettest.FRAMEWORK, aspnet.FRAMEWORK, mediatr.FRAMEWORK, razor.FRAMEWORK)
