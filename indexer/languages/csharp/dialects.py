"""How C#'s files are parsed, compared and lowered."""

import tree_sitter_c_sharp
from tree_sitter import Language as Grammar

from ..base.dialect import Dialect, TokenRules
from ..base.parsing import Parsing
from ..base.parts import assemble
from . import calls, declarations, expressions, functions, members, names, statements
from .conditionals import with_all_branches
from .lowering import CSharpLowering

_COMMENTS = ("comment", "documentation_comment", "preproc_region", "preproc_endregion")

CSHARP = Dialect(
    Parsing(
        Grammar(tree_sitter_c_sharp.language()),
        # An attribute stays with what follows it.
        declaration_start=rb"(?<!\]\n)(?:\[|(?:public|internal|static|sealed|abstract|partial|class|namespace)\b)",
        mask=with_all_branches,
        is_comment=lambda node: node.type in _COMMENTS,
    ),
    TokenRules({"using_directive"}, punctuated={"for_statement"}, enumerations={"enum_member_declaration_list"}),
    assemble(CSharpLowering, names, functions, calls, expressions, statements, members, declarations),
)
DIALECTS = {".cs": CSHARP}
