"""What libraries for TypeScript and JavaScript do that their users' code does not show."""

from ...base.framework import Hooks
from . import express, jest, nextjs, react

HOOKS = Hooks(jest.FRAMEWORK, express.FRAMEWORK, react.FRAMEWORK, nextjs.FRAMEWORK)
