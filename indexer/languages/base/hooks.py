"""Loads the frameworks that a language names."""

from __future__ import annotations

import functools
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ...resolver.evaluator import Provider
    from .framework import Framework, Hooks
    from .language import Language


def _load(language: Language) -> list[Framework]:
    return [
        import_module(f"..{language.name}.frameworks.{name}", __package__).FRAMEWORK for name in language.frameworks
    ]


@functools.cache
def hooks_of(language: Language) -> Hooks:
    from .framework import Hooks

    return Hooks(*_load(language))


@functools.cache
def providers_of(language: Language) -> dict[str, Provider]:
    from ...channels.routes import PROVIDERS

    return PROVIDERS | {name: provider for each in _load(language) for name, provider in each.providers.items()}
