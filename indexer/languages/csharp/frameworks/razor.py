"""What Razor's views and C# know of each other: the view that an action returns, and the action that a link names."""

import posixpath

from ....channels import files
from ....facts import MODULE
from ....facts.builder import FactsBuilder
from ....facts.expressions import Provided
from ....resolver.evaluator import Evaluator
from ....resolver.listings import classes_like
from ....resolver.values import CLOSED, Instance, Items, Origin
from ....resolver.view import File
from ...base.framework import CallSite, Framework, argument
from ..projects import within_reach

CONTROLLER = "controller of a view"


def _view(builder: FactsBuilder, site: CallSite) -> None:
    """One that is not named has the name of its action. It lies in its controller's folder, or among the shared."""
    action, owner = builder.source, builder.drafts.get(builder.source.owner or MODULE)
    if owner is None or not owner.name.endswith(("Controller", "Component")):
        return
    is_component = owner.name.endswith("Component")
    name = builder.text_of(argument(site.call, 0, "viewName")) or (
        "Default" if is_component else action.name.removesuffix("Async")
    )
    folder = owner.name.removesuffix("ViewComponent" if is_component else "Controller")
    for each in [name] if "/" in name else [f"{folder}/{name}", f"Shared/{name}"]:
        files.mention(builder, f"{each.removesuffix('.cshtml')}.cshtml", site.at)


def _controller(evaluator: Evaluator, file: File, use: Provided) -> Items:
    """Without a name, it is the one that the view's folder is named after."""
    name = use.name or posixpath.basename(posixpath.dirname(file.path))
    found = evaluator.view.posted(classes_like(file.language, f"{name}Controller"))
    return tuple(Instance(each, Origin.EXACT) for each in within_reach(evaluator.view, file, found)) or (CLOSED,)


FRAMEWORK = Framework(on_call=dict.fromkeys(("View", "PartialView"), _view), providers={CONTROLLER: _controller})
