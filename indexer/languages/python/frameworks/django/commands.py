"""Django's management commands, and the fixtures that tests load by name."""

import re
from collections.abc import Mapping

from .....channels import files
from .....facts import FileFacts, Mention
from .....facts.builder import Draft, FactsBuilder, Literal
from .....facts.expressions import Expr, Provided
from .....resolver.evaluator import Evaluator
from .....resolver.values import Items
from .....resolver.view import Declaration, File
from ....base.framework import CallSite, Framework, argument, literals_of

_COMMAND_FILE = re.compile(r"(?:.*/)?management/commands/([^_/][^/]*)\.py")


def _commands(path: str, facts: FileFacts) -> Mapping[str, str]:
    match = _COMMAND_FILE.fullmatch(path)
    handlers = (name for name in facts.places if name.startswith("Command.handle") and name.count(".") == 1)
    return dict.fromkeys(list(handlers)[:1], f"manage.py {match[1]}") if match else {}


def _call_command(builder: FactsBuilder, site: CallSite) -> None:
    if name := builder.text_of(argument(site.call, 0)):
        builder.refer(Mention.REQUEST, builder.expr(Provided("management command", name)), site.at)
    for position in range(1, len(site.call.arguments)) if name == "loaddata" else ():
        _use_fixtures(builder, literals_of(builder, site, position))


def _on_assignment(builder: FactsBuilder, draft: Draft, value: Expr) -> None:
    if draft.name == "fixtures" and draft.owner:
        _use_fixtures(builder, builder.literals)


def _use_fixtures(builder: FactsBuilder, names: list[Literal]) -> None:
    """One that is written with its suffix is a file like any other."""
    for name in names:
        for suffix in () if "." in name.text else ("json", "yaml"):
            files.mention(builder, f"{name.text}.{suffix}", name.at)


def _management_command(evaluator: Evaluator, file: File, node: Provided) -> Items:
    paths = filter(_COMMAND_FILE.fullmatch, evaluator.view.files_named(f"{node.name}.py"))
    classes = (item for path in paths for item in evaluator.modules.member(file.language, path, "Command"))
    members = (evaluator.hierarchy.member(each, "handle") for each in classes if type(each) is Declaration)
    return tuple(item for member in members if member for item in member.items)


FRAMEWORK = Framework(
    by_path=_commands,
    on_assignment=_on_assignment,
    on_call={"call_command": _call_command},
    providers={"management command": _management_command},
)
