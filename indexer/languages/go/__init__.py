"""Go."""

from ..base.harness import Harness
from ..base.language import Language
from .server import GOPLS

LANGUAGE = Language(
    name="go",
    ecosystem="go",
    suffixes=(".go",),
    grammars=("tree-sitter-go",),
    manifests=r"(?:.*/)?go\.(?:mod|work)",
    test_files=("*_test.go",),
    harness=Harness(
        "Go",
        package_files=r"go\.(?:mod|work)",
        set_up_files=r"go\.(?:work\.)?sum|vendor/modules\.txt",
        run_on_load=("init",),
        callbacks=r"String|Error|ServeHTTP|(?:Unm|M)arshal\w+|Len|Less|Swap",
    ),
    server=GOPLS,
    runners={"go": "runner:GoTest"},
    may_export=lambda name: name[:1].isupper(),
    public_exports=r"(?!(?:.*/)?internal/).*",
)
