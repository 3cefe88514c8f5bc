"""`mock.patch` and pytest's `monkeypatch`, which name what they replace in a string."""

from ....channels.dotted_paths import DOTTED_PATHS, use_dotted_path
from ....facts import Mention
from ....facts.builder import FactsBuilder
from ...base.framework import CallSite, Framework, argument


def _patch(builder: FactsBuilder, site: CallSite) -> None:
    if site.points and (dotted := builder.text_of(argument(site.call, 0))):
        use_dotted_path(builder, dotted, site.points[0])


def _patch_attribute(builder: FactsBuilder, site: CallSite) -> None:
    if site.name == "object" and not builder.dotted(site.call.callee).endswith("patch.object"):
        return
    _patch(builder, site)
    name = builder.text_of(argument(site.call, 1))
    if name and name.isidentifier() and builder.text_of(site.call.arguments[0]) is None:
        builder.refer(Mention.STRING, builder.attribute(site.call.arguments[0], name), site.points[1])


FRAMEWORK = Framework(
    on_call={"patch": _patch, **dict.fromkeys(("object", "setattr", "delattr", "spy"), _patch_attribute)},
    channels=[DOTTED_PATHS],
)
