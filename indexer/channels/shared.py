"""The channels that every language has. A framework lists any other that it uses."""

from ..resolver.evaluator import Provider
from ..resolver.values import ANYTHING
from . import clients, middleware, templates
from .files import FILES
from .route_names import REVERSED, ROUTE_NAMES
from .routes import ROUTES

PROVIDERS: dict[str, Provider] = {
    **{each.title: each.resolve for each in (FILES, ROUTES, ROUTE_NAMES, REVERSED)},
    clients.RESPONSE: lambda evaluator, file, use: ANYTHING,  # only a contract knows what is in one
    middleware.TITLE: middleware.resolve,
    **templates.PROVIDERS,
}
