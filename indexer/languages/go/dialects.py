"""How Go's files are parsed, compared and lowered."""

import re

import tree_sitter_go
from tree_sitter import Language as Grammar

from ..base.dialect import Dialect, TokenRules
from ..base.lowering import Lowering
from ..base.parsing import Parsing
from ..base.parts import assemble
from . import expressions, statements, types

_DIRECTIVES = re.compile(
    rb"""//(?:go:|export\ |line\ |\ ?\+build\ ).*
       | //[ \t]*(?i:(?:unordered\ )?output:).*(?:\n[ \t]*//.*)*+  # what an example must print
       | ^(?:(?!//).*\n(?://.*\n)++|/\*(?:[^*]|\*(?!/))*+\*/\n)(?=import\ "C")  # the C code of cgo""",
    re.VERBOSE | re.MULTILINE,
)

GO = Dialect(
    Parsing(Grammar(tree_sitter_go.language()), declaration_start=rb"(?:func|type|var|const|import)\b"),
    TokenRules(
        {"import_declaration"}, punctuated={"for_clause"}, enumerations={"const_declaration"}, directives=_DIRECTIVES
    ),
    assemble(Lowering, types, expressions, statements),
)
DIALECTS = {".go": GO}
