"""What libraries do that their users' code does not show. One module for each, which a language names."""

from __future__ import annotations

import functools
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..resolver.evaluator import Provider
    from .framework import Framework, Hooks


def _load(names: tuple[str, ...]) -> list[Framework]:
    return [import_module(f"{__name__}.{name}").FRAMEWORK for name in names]


def hooks_of(names: tuple[str, ...]) -> Hooks:
    from .framework import Hooks

    return Hooks(*_load(names))


@functools.cache
def providers_of(names: tuple[str, ...]) -> dict[str, Provider]:
    return {name: provider for each in _load(("routes", *names)) for name, provider in each.providers.items()}
