"""Django's settings: who reads and overrides them, and the code that they name."""

from typing import NamedTuple

from .....channels import templates
from .....channels.channel import Listing
from .....channels.dotted_paths import DOTTED_PATHS, use_dotted_path
from .....channels.middleware import offer_middleware
from .....facts import MODULE, Mention, Point
from .....facts.builder import FactsBuilder
from .....facts.expressions import UNKNOWN, Expr, Import, Provided
from .....folders import folder_of, folders_above
from .....resolver.evaluator import Evaluator
from .....resolver.memo import STEP, memoized
from .....resolver.values import External, Instance, Items, Module, Origin
from .....resolver.view import Declaration, File
from ....base.framework import CallSite, Framework, argument

_SETTINGS, _BACKENDS = "django settings", "authentication backends"
_TELLING = ("INSTALLED_APPS", "ROOT_URLCONF", "DATABASES", "MIDDLEWARE")  # a module with one of these has settings


class _Named(NamedTuple):
    code: Expr


_MODULES = Listing("settings modules", _Named)
_HEIRS = Listing("modules with stars and constants", _Named)  # such as a `production.py`, after `from .base import *`
_AUTHENTICATING = Listing(_BACKENDS, _Named)


def project_settings(builder: FactsBuilder, imported: Expr = UNKNOWN) -> Expr:
    return builder.expr(Provided(_SETTINGS, "", imported or builder.expr(Import("django.conf", "settings"))))


def _on_module(builder: FactsBuilder) -> None:
    names = builder.members(MODULE)
    if any(name in builder.drafts for name in _TELLING):
        _MODULES.offer(builder, "", _Named(builder.expr(Import(""))))
    elif builder.facts.stars and any(name.isupper() and name in builder.drafts for name in names):
        _HEIRS.offer(builder, "", _Named(UNKNOWN))


def _set_default(builder: FactsBuilder, site: CallSite) -> None:
    variable, module = (builder.text_of(argument(site.call, position)) for position in (0, 1))
    if variable == "DJANGO_SETTINGS_MODULE" and module:
        _MODULES.offer(builder, "", _Named(builder.expr(Import(module))))


@memoized(STEP)
def _modules(evaluator: Evaluator) -> tuple[Module, ...]:
    view = evaluator.view
    named = (
        value for path, each in _MODULES.offers(view, "") for value in evaluator.evaluate(view.file(path), each.code)
    )
    places = {each.place: None for each in named if type(each) is Module and not each.place.endswith("/")}
    heirs = [view.file(path) for path, _ in _HEIRS.offers(view, "")] if places else []
    for heir in [*heirs, *heirs]:  # one may take another's
        starred = (place for star in view.header(heir).stars for place in evaluator.modules.places(heir, star) or ())
        if any(place in places for place in starred):
            places[heir.path] = None
    return tuple(map(Module, places))


def _settings(evaluator: Evaluator, file: File, use: Provided) -> Items:
    """Where there are several projects, a file reads the settings of its own."""
    modules, real = _modules(evaluator), evaluator.evaluate(file, use.context)
    if not modules or any(type(each) is not External for each in real):  # or Django itself is in the repository
        return real
    root = next(
        (each for each in folders_above(folder_of(file.path)) if evaluator.view.is_file(f"{each}manage.py")), ""
    )
    defaults = (
        each for each in evaluator.modules.builtin(file.language, "_DjangoSettings") if type(each) is Declaration
    )
    own = [each for each in modules if each.place.startswith(root)] or modules
    return (*own, *(Instance(each, Origin.DECLARED) for each in defaults))


def _override(builder: FactsBuilder, site: CallSite) -> None:
    """A test may set what the project does not."""
    for name, at in site.keywords.items():
        if name.isupper():
            builder.refer(Mention.LOOKUP, builder.attribute(project_settings(builder), name), at, aliased=True)


def _dotted_string(builder: FactsBuilder, text: str, at: Point) -> None:
    """What runs for requests or templates is used by those, and its setting only lists it."""
    setting = builder.source.qualified_name
    key = next((each.text for each in reversed(builder.literals) if each.is_key), "") if setting == "TEMPLATES" else ""
    if setting == "MIDDLEWARE":
        offer_middleware(builder, use_dotted_path(builder, text, at, Mention.LINK))
    elif key == "context_processors":
        templates.offer_processor(builder, use_dotted_path(builder, text, at, Mention.LINK))
    elif setting == "AUTHENTICATION_BACKENDS" or (setting == MODULE and text.endswith("Backend")):
        offer_middleware(builder, backend := use_dotted_path(builder, text, at))
        _AUTHENTICATING.offer(builder, "", _Named(backend))
    elif text.count(".") > 1 or ":" in text:  # one dot is as likely to be in a file's name, or in `auth.User`
        use_dotted_path(builder, text, at)


def _authenticate(builder: FactsBuilder, site: CallSite) -> None:
    dotted = builder.dotted(site.call.callee)
    if dotted.endswith("client.login") or (dotted.startswith("django.") and site.name == "authenticate"):
        builder.refer(Mention.HOOK, builder.expr(Provided(_BACKENDS, "")), site.at)


def _backends(evaluator: Evaluator, file: File, use: Provided) -> Items:
    view = evaluator.view
    classes = (
        each for path, one in _AUTHENTICATING.offers(view, "") for each in evaluator.lookup(view.file(path), one.code)
    )
    members = (evaluator.hierarchy.member(each, "authenticate") for each in classes if type(each) is Declaration)
    return tuple(item for member in members if member for item in member.items)


FRAMEWORK = Framework(
    on_import={"django.conf.settings": project_settings},
    on_dotted_string=_dotted_string,
    on_call={
        **dict.fromkeys(("override_settings", "modify_settings", "settings"), _override),
        **dict.fromkeys(("authenticate", "login"), _authenticate),
        "setdefault": _set_default,
    },
    on_module=_on_module,
    channels=[DOTTED_PATHS],
    providers={_SETTINGS: _settings, _BACKENDS: _backends},
)
