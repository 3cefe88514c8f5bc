"""Edit a repository many times under `impact watch`, and follow the size of the watcher and of the index.

    python benchmarks/endurance.py FOLDER SYMBOL [--edits 1000] [--lsp on|off]

Each edit is stored before the next is made. FOLDER is a git repository; the work is done on a clone of it.
"""

import argparse
import time
from pathlib import Path

from speed import IMPACT, body_edits, cloned, megabytes, seconds, watching

OPEN_USE = "self.unknown.get()"  # so that a language server has something to be asked
REPORTS = 10
WARM = 10  # edits, after which a language server has been started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("symbol")
    parser.add_argument("--edits", type=int, default=1000)
    parser.add_argument("--lsp", choices=["on", "off"], default="off")
    options = parser.parse_args()
    with cloned(options.folder) as folder:
        seconds([IMPACT, "index", "--lsp", options.lsp], folder)  # so that the watcher starts without a build's memory
        files, edits = list((folder / ".git/impact").glob("index.duckdb")), body_edits(folder, OPEN_USE)
        files.append(files[0].with_suffix(".duckdb.wal"))

        def size() -> float:
            return sum(file.stat().st_size for file in files if file.exists()) / 1e6

        def stamp() -> list[int]:
            return [file.stat().st_mtime_ns for file in files if file.exists()]

        with watching(folder, "--lsp", options.lsp) as watcher:
            time.sleep(1)
            print(f"{0:5} edits: memory {megabytes(watcher):.0f} MB, index {size():.0f} MB", flush=True)
            largest = 0.0
            for done in range(1, options.edits + 1):
                before = stamp()
                next(edits)
                while stamp() == before:
                    time.sleep(0.01)
                seconds([IMPACT, options.symbol, "--lsp", options.lsp], folder)
                largest = max(largest, size())
                if done == WARM or done % max(1, options.edits // REPORTS) == 0:
                    time.sleep(1)
                    print(
                        f"{done:5} edits: memory {megabytes(watcher):.0f} MB, index up to {largest:.0f} MB", flush=True
                    )
                    largest = 0.0


if __name__ == "__main__":
    main()
