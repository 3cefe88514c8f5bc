"""What libraries for Java do that their users' code does not show."""

from ...base.framework import Hooks
from . import clients, junit, lombok, spring, spring_data, spring_views

HOOKS = Hooks(*(each.FRAMEWORK for each in (junit, clients, spring, spring_data, spring_views, lombok)))
