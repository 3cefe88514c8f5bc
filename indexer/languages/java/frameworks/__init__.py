"""What libraries for Java do that their users' code does not show."""

from ...base.framework import Hooks
from . import junit, lombok, spring

HOOKS = Hooks(junit.FRAMEWORK, spring.FRAMEWORK, lombok.FRAMEWORK)
