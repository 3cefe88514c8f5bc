"""The channels that every language has. A framework lists any other that it uses."""

from ..resolver.evaluator import Provider
from . import middleware, templates
from .files import FILES
from .route_names import REVERSED, ROUTE_NAMES
from .routes import ROUTES

PROVIDERS: dict[str, Provider] = {
    **{each.title: each.resolve for each in (FILES, ROUTES, ROUTE_NAMES, REVERSED)},
    middleware.TITLE: middleware.resolve,
    **templates.PROVIDERS,
}
