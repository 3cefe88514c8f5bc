"""What libraries for TypeScript and JavaScript do that their users' code does not show."""

from ...base.framework import Hooks
from . import angular, bundlers, express, jest, nestjs, nextjs, react, zustand

HOOKS = Hooks(*(each.FRAMEWORK for each in (jest, express, react, nextjs, nestjs, angular, zustand, bundlers)))
