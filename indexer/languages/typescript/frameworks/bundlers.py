"""What bundlers add to imports: data files as modules, and many modules by one pattern."""

import posixpath

from ....channels import files
from ....facts import MODULE, Mention, Point
from ....facts.builder import FactsBuilder
from ....facts.expressions import Import, Provided
from ....folders import folder_of, suffix_of
from ....globs import path_matcher
from ....resolver.evaluator import Evaluator
from ....resolver.values import Items
from ....resolver.view import Declaration, File
from ...base.framework import CallSite, Framework, literals_of, receiver_of
from .. import LANGUAGE

_GLOB = "modules by a pattern"
_MOST_MODULES = 500


def _on_module(builder: FactsBuilder) -> None:
    for each in list(builder.facts.references):
        node = builder.nodes.get(each.expr)
        if each.mention == Mention.IMPORT and type(node) is Import and "." in node.module:
            builder.source = builder.drafts[each.source]
            files.mention(builder, node.module.partition("?")[0], Point(each.line - 1, each.byte))
    builder.source = builder.module


def _glob(builder: FactsBuilder, site: CallSite) -> None:
    """Vite's `import.meta.glob`. Its receiver is syntax, and has no value."""
    patterns = [each for each in literals_of(builder, site, 0) if each.text.lstrip("!").startswith((".", "/"))]
    left_out = [each.text[1:] for each in patterns if each.text.startswith("!")]
    for each in patterns if not receiver_of(builder, site.call.callee) else ():
        builder.refer(
            Mention.STRING, builder.expr(Provided(_GLOB, "\n".join([each.text, *left_out]))), each.at, aliased=True
        )


def _context(builder: FactsBuilder, site: CallSite) -> None:
    """webpack's `require.context`."""
    for each in literals_of(builder, site, 0) if builder.dotted(site.call.callee) == "require.context" else ():
        builder.refer(Mention.STRING, builder.expr(Provided(_GLOB, f"{each.text}/**/*")), each.at, aliased=True)


def _modules(evaluator: Evaluator, file: File, use: Provided) -> Items:
    """With all that they export, since the code takes that by names which it computes."""
    view, folder = evaluator.view, folder_of(file.path)
    wanted, *left_out = (
        f"**{each}" if each.startswith("/") else posixpath.normpath(folder + each) for each in use.name.split("\n")
    )
    is_wanted, is_left_out = path_matcher((wanted,), ()), path_matcher(tuple(left_out), ())
    suffixes = dict.fromkeys([*LANGUAGE.suffixes, ".json", suffix_of(wanted)])
    paths = [
        each for suffix in suffixes for each in view.files_ending(suffix) if is_wanted(each) and not is_left_out(each)
    ]
    found: list[object] = []
    for module in (view.file(path) for path in paths[:_MOST_MODULES] if path != file.path):
        found.append(view.declaration(module, MODULE))
        found += [each for name in view.member_names(module, MODULE) for each in evaluator.modules.own(module, name)]
    return tuple(each for each in found if type(each) is Declaration)


FRAMEWORK = Framework(
    on_call={"glob": _glob, "globEager": _glob, "context": _context}, on_module=_on_module, providers={_GLOB: _modules}
)
