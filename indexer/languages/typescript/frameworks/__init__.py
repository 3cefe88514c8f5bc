"""What libraries for TypeScript and JavaScript do that their users' code does not show."""

from ...base.framework import Hooks
from . import angular, bundlers, clients, express, jest, nestjs, nextjs, react, zustand

HOOKS = Hooks(*(each.FRAMEWORK for each in (jest, express, clients, react, nextjs, nestjs, angular, zustand, bundlers)))
