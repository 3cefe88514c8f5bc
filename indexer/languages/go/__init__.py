"""Go."""

from ..base.harness import Harness
from ..base.language import Exports, Language
from .server import GOPLS

LANGUAGE = Language(
    name="go",
    ecosystem="go",
    suffixes=(".go",),
    grammars=("tree-sitter-go",),
    harness=Harness(
        "Go",
        test_files=("*_test.go",),
        package_files=r"go\.(?:mod|work)",
        set_up_files=r"go\.(?:work\.)?sum|vendor/modules\.txt",
        run_on_load=("init",),
        callbacks=r"String|Error|ServeHTTP|(?:Unm|M)arshal\w+|Len|Less|Swap",
        runners={"go": "runner:GoTest"},
    ),
    server=GOPLS,
    exports=Exports(r"(?!(?:.*/)?internal/).*", is_public=lambda name: name[:1].isupper()),
)
