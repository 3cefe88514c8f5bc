"""Kill builds at random moments, and crowd one index with processes. The test suite runs short forms of both.

    python benchmarks/faults.py FOLDER [--kills 200] [--seconds 60] [--lsp on|off] [--seed N]

FOLDER is a git repository with Python files; the work is done on a clone of it. Every fault found is printed.
"""

import argparse
import contextlib
import itertools
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb
import psutil

import impact

IMPACT = [sys.executable, "-P", "-m", "impact"]
GRAPH = ("symbols", "edges", "slots", "unresolved", "blind_spots", "summaries")
KEPT = {"index.duckdb", "index.duckdb.wal", "index.lock", "update.lock"}
GRACE = 10  # seconds for the children of a killed process to end


class Checkout:
    """With a function `probe_anchor`, and files whose two functions call it and say in their names how new they are."""

    def __init__(self, root: Path, scratch: Path, lsp: str) -> None:
        self.root, self.scratch, self.temporary = root, scratch, scratch / "tmp"
        self.temporary.mkdir()
        self.folder = impact.Index(root).folder
        self.environment = os.environ | {"IMPACT_LSP": lsp, "TMPDIR": str(self.temporary)}
        (root / "probe_anchor.py").write_text("def probe_anchor(): pass\n\nclass Probe:\n    def probed(self): pass\n")

    def save(self, name: str, generation: int) -> None:
        """As editors do, by a rename. The untyped call gives a language server something to be asked."""
        users = (f"def {name}_{generation}_{part}(x): probe_anchor(); x.probed()\n" for part in "ab")
        draft = self.scratch / name
        draft.write_text("from probe_anchor import probe_anchor\n" + "\n" * (generation % 7) + "".join(users))
        draft.replace(self.root / f"probe_{name}.py")

    def run(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        command = [*IMPACT, *arguments]
        return subprocess.run(command, cwd=self.root, env=self.environment, capture_output=True, text=True, check=False)

    def faults_of_a_query(self, oldest: dict[str, int]) -> Iterator[str]:
        """`oldest` has the generation that each file had before the query began."""
        done = self.run("callers", "probe_anchor.py::probe_anchor", "--json")
        if done.returncode or done.stderr:
            yield f"a query ended with {done.returncode}: {done.stderr.strip()}"
            return
        uses = [each for each in json.loads(done.stdout)["uses"] if each["kind"] == "call"]
        for name, generation in oldest.items():
            ours = [each for each in uses if each["site"]["path"] == f"probe_{name}.py"]
            seen = {int(each["source"]["name"].split("_")[1]) for each in ours}
            if (
                len(ours) != 2
                or len(seen) != 1
                or any(each["text"] and each["source"]["name"] not in each["text"] for each in ours)
            ):
                yield f"a torn answer: {ours}"
            elif min(seen) < generation:
                yield f"a stale answer: generation {min(seen)} of {name}, after {generation} was saved"

    def graph(self, folder: Path) -> list[int]:
        with duckdb.connect(folder / "index.duckdb", read_only=True) as database:
            return [database.execute(f"SELECT sum(hash(t)) FROM {table} t").fetchall()[0][0] for table in GRAPH]

    def clean_graph(self) -> list[int]:
        folder = self.scratch / "clean"
        environment = self.environment | {"IMPACT_DIR": str(folder)}
        subprocess.run([*IMPACT, "index", "--full"], cwd=self.root, env=environment, check=True, capture_output=True)
        return self.graph(folder)

    def survivors(self) -> list[psutil.Process]:
        """Whatever was started from here has our temporary folder in its environment."""
        found, ours = psutil.process_iter(["environ", "cmdline"]), str(self.temporary)
        return [each for each in found if (each.info["environ"] or {}).get("TMPDIR", "").startswith(ours)]

    def leftovers(self) -> Iterator[str]:
        deadline = time.monotonic() + GRACE
        while (survivors := self.survivors()) and time.monotonic() < deadline:
            time.sleep(0.05)
        for process in survivors:
            yield f"a process stayed behind: {' '.join(process.info['cmdline'])[:200]}"
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        for file in (*self.temporary.iterdir(), *(each for each in self.folder.iterdir() if each.name not in KEPT)):
            yield f"a file stayed behind: {file}"
            shutil.rmtree(file) if file.is_dir() else file.unlink()


def kills(checkout: Checkout, count: int, seed: int) -> tuple[Counter[str], list[str]]:
    """Only the first process is killed, as the system does when memory runs out. Gives what was killed, and faults.

    The tree goes back and forth between two states. With servers off, the whole graph must be that of a clean build.
    """
    chance, files = random.Random(seed), sorted(checkout.root.rglob("*.py"))
    edited = {file: file.read_bytes() for file in chance.sample(files, min(5, len(files))) if "probe" not in file.name}

    def enter(state: int) -> None:
        checkout.save("one", state)
        for file, data in edited.items():
            file.write_bytes(re.sub(rb"def (\w+)\(", rb"def \1_other(", data) if state else data)

    def timed(*arguments: str) -> float:
        start = time.monotonic()
        checkout.run(*arguments).check_returncode()
        return time.monotonic() - start

    clean, seconds = {}, {}
    for state, job in enumerate(("build", "update")):
        enter(state)
        seconds[job] = timed("index")
        clean[state] = checkout.clean_graph() if checkout.environment["IMPACT_LSP"] == "off" else None
    killed, faults, states = Counter[str](), [], itertools.cycle((0, 1))
    while killed.total() < count:
        enter(state := next(states))
        job = chance.choice(("first build", "rebuild", "update", "update"))
        if job == "first build":
            shutil.rmtree(checkout.folder)
        command = [*IMPACT, "index", *["--full"] * (job == "rebuild")]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, cwd=checkout.root, env=checkout.environment, **quiet) as process:
            try:
                process.wait(chance.uniform(0, seconds["update" if job == "update" else "build"]))
            except subprocess.TimeoutExpired:
                process.kill()
                killed[job] += 1
        found = [*checkout.faults_of_a_query({"one": state}), *checkout.leftovers()]
        if clean[state] and not found and checkout.graph(checkout.folder) != clean[state]:
            found.append("the graph is not that of a clean build")
        faults += [f"after a killed {job}: {each}" for each in found]
    return killed, faults


def crowd(checkout: Checkout, seconds: float, askers: int = 8) -> tuple[Counter[str], list[str]]:
    """Gives how often each job was done, and the faults."""
    saved, done, faults, over = {"one": 0, "two": 0}, Counter[str](), list[str](), threading.Event()
    for name in saved:
        checkout.save(name, 0)
    checkout.run("index").check_returncode()

    def ask() -> None:
        faults.extend(checkout.faults_of_a_query(dict(saved)))

    def edit(name: str) -> None:
        checkout.save(name, saved[name] + 1)
        saved[name] += 1
        time.sleep(random.uniform(0.05, 0.5))

    def rebuild() -> None:
        if (result := checkout.run("index", "--full")).returncode or result.stderr:
            faults.append(f"a rebuild ended with {result.returncode}: {result.stderr.strip()}")

    def repeat(job: Callable[..., None], *arguments: str) -> Counter[str]:
        count = Counter[str]()
        while not (count and over.is_set()):
            job(*arguments)
            count[job.__name__] += 1
        return count

    jobs = [*[(ask,)] * askers, *((edit, name) for name in saved), (rebuild,)]
    with ThreadPoolExecutor(len(jobs)) as pool:
        running = [pool.submit(repeat, *job) for job in jobs]
        time.sleep(seconds)
        over.set()
        done = sum((each.result() for each in running), done)
    faults += [*checkout.faults_of_a_query(saved), *checkout.leftovers()]
    if checkout.environment["IMPACT_LSP"] == "off" and checkout.graph(checkout.folder) != checkout.clean_graph():
        faults.append("the final graph is not that of a clean build")
    return done, faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--lsp", choices=["on", "off"], default="off")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run(["git", "clone", "--quiet", options.folder, root := Path(scratch, "copy")], check=True)
        checkout, failed = Checkout(root, Path(scratch), options.lsp), False
        for name, trial in (
            ("kills", lambda: kills(checkout, options.kills, options.seed)),
            ("crowd", lambda: crowd(checkout, options.seconds)),
        ):
            counts, faults = trial()
            print(f"{name}: {dict(counts)}, {len(faults)} faults", *faults, sep="\n  ", flush=True)
            failed |= bool(faults)
    sys.exit(failed)


if __name__ == "__main__":
    main()
