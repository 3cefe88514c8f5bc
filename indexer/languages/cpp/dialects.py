"""How the files of C and C++ are parsed, compared and lowered."""

import tree_sitter_c
import tree_sitter_cpp
from msgspec.structs import replace
from tree_sitter import Language as Grammar

from ..base.dialect import Dialect, TokenRules
from ..base.parsing import Parsing
from ..base.parts import assemble
from . import calls, classes, expressions, functions, names, preprocessor, statements, types
from .lowering import CLowering, CppLowering
from .masking import masked

# Parsing does not resume after an error, since a piece that is read alone would lose its namespace.
_PARSING = Parsing(Grammar(tree_sitter_cpp.language()), mask=lambda code: masked(code).code)
_PARTS = names, types, expressions, calls, preprocessor, classes, functions, statements
_TOKENS = TokenRules(
    {"preproc_include", "using_declaration"}, punctuated={"for_statement"}, enumerations={"enumerator_list"}
)

CPP = Dialect(_PARSING, _TOKENS, assemble(CppLowering, *_PARTS))
C = Dialect(replace(_PARSING, grammar=Grammar(tree_sitter_c.language())), _TOKENS, assemble(CLowering, *_PARTS))
DIALECTS = {".cpp": CPP, ".c": C}
