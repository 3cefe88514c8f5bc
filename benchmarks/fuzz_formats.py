"""Fuzz the edit formats. Anything but an edit or a refusal is a crash, and a slow input is a hang.

pip install atheris; python benchmarks/fuzz_formats.py -max_total_time=120 -timeout=10
"""

import contextlib
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["impact.edits"]):
    import impact.edits.formats.merge
    import impact.edits.formats.numbered  # noqa: F401  (both are otherwise loaded late, without instruments)
    from impact.edits.errors import EditRefused
    from impact.edits.formats import FORMATS, read_edit
    from impact.edits.formats.edit import lines_of
    from impact.edits.workspace import Workspace

from edit_formats import hunks_of, written

METHOD = "    def {0}(self):\n        x = '{0}'\n        return x\n\n"
OLD = "import os\n\nclass A:\n" + "".join(map(METHOD.format, "fghi"))
NEW = OLD.replace("os", "re").replace("'h'", "2")
DIFF = 'diff --git a/a.py "b/\\303"\nrename from a.py\nrename to b\n'
DIFF += "--- a/a.py\n+++ b/b\n@@ -1,2 +1,2 @@\n-import os\n+x\n \n\\ No\n"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        (root / "a.py").write_text(OLD)
        (corpus := root / "corpus").mkdir()
        hunks = hunks_of(lines_of(OLD), lines_of(NEW), True)
        for number, name in enumerate(FORMATS):
            seed = DIFF if name == "unified" else written(name, "a.py", OLD, hunks)
            seed += "CUT 8* @r\nPUT >$ @r\nMV b\n" * (name == "hashline")
            (corpus / name).write_bytes(bytes([number]) + seed.encode())

        def attempt(data: bytes) -> None:
            name = (*FORMATS, None)[sum(data[:1]) % (len(FORMATS) + 1)]
            with contextlib.suppress(EditRefused):
                read_edit(Workspace(root, root), data[1:].decode(errors="surrogateescape"), name, "a.py")

        atheris.Setup([*sys.argv, str(corpus)], attempt)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
