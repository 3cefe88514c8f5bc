"""Turn real commits into each edit format, clean and with the slips that models make, and see what comes of them.

    python benchmarks/edit_formats.py GIT_DIR... [--commits N] [--skip N] [--fixed-context] [--failures]

A case is one text file that a commit modifies. Its diff is git's own. The other formats quote three lines around each
change, and more where those stand twice in the file, as their prompts ask; --fixed-context keeps to three.
"""

import argparse
import difflib
import json
import random
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from impact.edits.errors import EditRefused
from impact.edits.formats import FORMATS, read_edit
from impact.edits.formats.edit import joined, lines_of
from impact.edits.workspace import Workspace
from impact.indexer.text import plain
from impact.queries.outline import content_tag

CONTEXT = 3
LARGEST_FILE = 100_000
MARKER = "// ... existing code ..."
SLIPS = ("clean", "indentation", "trailing blanks", "curly quotes", "stale file")

Row = tuple[str, str]  # " ", "-" or "+", and the line


class Case(NamedTuple):
    commit: str
    path: str
    old: bytes
    new: bytes
    diff: str


class Hunk(NamedTuple):
    start: int
    rows: list[Row]

    def side(self, kinds: str) -> list[str]:
        return [line for kind, line in self.rows if kind in kinds]


def git(folder: Path, *arguments: str) -> bytes:
    return subprocess.run(["git", "-C", folder, *arguments], check=True, stdout=subprocess.PIPE).stdout


def cases(repository: Path, count: int, skip: int) -> Iterator[Case]:
    for commit in git(repository, "rev-list", "--no-merges", f"-{count}", f"--skip={skip}", "HEAD").decode().split():
        changed = git(repository, "diff-tree", "-r", "-z", "--no-commit-id", "--diff-filter=M", commit).decode()
        fields = changed.split("\0")
        for status, path in list(zip(fields[::2], fields[1::2], strict=False))[:5]:
            _, mode, *blobs, _ = status.split()
            if not mode.startswith("100"):
                continue
            old, new = (git(repository, "cat-file", "blob", blob) for blob in blobs)
            if old and new and old != new and len(old + new) < 2 * LARGEST_FILE and b"\0" not in old + new:
                diff = git(repository, "diff", f"{commit}^", commit, "--", path)
                yield Case(commit, path, old, new, diff.decode(errors="surrogateescape"))


def text_of(data: bytes) -> str:
    return plain(data.decode("utf-8-sig", "surrogateescape"))


def hunks_of(old: list[str], new: list[str], widens: bool) -> list[Hunk]:
    """With the least context at which each side of every hunk stands once in the old file."""
    matcher, text = difflib.SequenceMatcher(None, old, new, autojunk=False), "\n" + joined(old)

    def is_unique(lines: list[str]) -> bool:
        return text.find(wanted := "\n" + joined(lines)) == text.rfind(wanted)

    for context in (CONTEXT, 5, 8, 13, 21, 34, len(old)):
        matcher.opcodes = None  # grouping trims them in place
        groups = list(matcher.get_grouped_opcodes(context))
        edges = [old[a:b] for group in groups for tag, a, b, _, _ in (group[0], group[-1]) if tag == "equal"
                 if b - a == context]  # fmt: skip
        if not widens or all(map(is_unique, edges + [old[group[0][1] : group[-1][2]] for group in groups])):
            break
    hunks = []
    for group in groups:
        rows = []
        for tag, a, a_end, b, b_end in group:
            rows += [(" " if tag == "equal" else "-", line) for line in old[a:a_end]]
            rows += [("+", line) for line in new[b:b_end] if tag != "equal"]
        hunks.append(Hunk(group[0][1], rows))
    return hunks


def slipped(rows: list[Row], slip: str) -> list[Row]:
    """All lines lose their common indentation, or gain some. The other slips are in the quoted lines."""
    if slip == "indentation":
        filled = [line for _, line in rows if line.strip()]
        cut = min((len(line) - len(line.lstrip()) for line in filled), default=0)
        return [(kind, (line[cut:] if cut else f"  {line}") if line.strip() else line) for kind, line in rows]
    change: Callable[[str], str] = {
        "trailing blanks": lambda line: line and f"{line} ",
        "curly quotes": lambda line: line.replace("'", "\u2019").replace('"', "\u201d"),
    }.get(slip, str)
    return [(kind, line if kind == "+" else change(line)) for kind, line in rows]


def unified(case: Case, slip: str) -> str:
    head, *parts = case.diff.split("\n@@")
    for part in parts:
        header, *lines = part.removesuffix("\n").split("\n")
        rows = iter(slipped([(line[0], line[1:]) for line in lines if line[0] != "\\"], slip))
        head += "\n".join([f"\n@@{header}", *(line if line[0] == "\\" else "".join(next(rows)) for line in lines)])
    return f"{head}\n"


def hashline(path: str, text: str, hunks: list[Hunk]) -> str:
    edit = [f"[{path}#{content_tag(text)}]"]
    for at, rows in hunks:
        removed, added = 0, []
        for kind, line in [*rows, (" ", "")]:
            if kind != " ":
                removed += kind == "-"
                added += [f"+{line}"] * (kind == "+")
                continue
            place = f"{at + 1}.={at + removed}" if removed else f">{at}" if at else "<1"
            edit += [f"PUT {place}:", *added] if added else [f"CUT {place}"] * bool(removed)
            at, removed, added = at + removed + 1, 0, []
    return joined(edit)


def written(edit_format: str, path: str, text: str, hunks: list[Hunk]) -> str:
    """Any format but the unified diff, for a file that reads `text`."""
    if edit_format == "hashline":
        return hashline(path, text, hunks)
    if edit_format == "codex":
        chunks = "".join("@@\n" + joined(map("".join, hunk.rows)) for hunk in hunks)
        return f"*** Begin Patch\n*** Update File: {path}\n{chunks}*** End Patch\n"
    sides = [(hunk.side(" -"), hunk.side(" +")) for hunk in hunks]
    if edit_format == "replace":
        edits = [{"old_string": "\n".join(old), "new_string": "\n".join(new)} for old, new in sides]
        return json.dumps({"file_path": path, "edits": edits}, ensure_ascii=False)
    if edit_format == "search-replace":
        width = next(width for width in (7, 9, 8, 6, 5) if not any("=" * width in old + new for old, new in sides))
        opening, divider, closing = "<" * width + " SEARCH", "=" * width, ">" * width + " REPLACE"
        return "".join(joined([path, opening, *old, divider, *new, closing]) for old, new in sides)
    has_rest = hunks[-1].start + len(sides[-1][0]) < len(lines_of(text))
    body = f"{MARKER}\n".join(joined(new) for _, new in sides)
    return f"{MARKER}\n" * bool(hunks[0].start) + body + f"{MARKER}\n" * has_rest


def staled(case: Case, hunks: list[Hunk], chance: random.Random) -> tuple[bytes, bytes] | None:
    """Both versions, after someone has put a copy of five lines of the file somewhere above the first change."""
    old, new = case.old.splitlines(keepends=True), case.new.splitlines(keepends=True)
    if hunks[0].start < 2 or len(old) < 7:
        return None
    at, source = chance.randrange(1, hunks[0].start), chance.randrange(1, len(old) - 5)
    return tuple(b"".join([*lines[:at], *old[source : source + 5], *lines[at:]]) for lines in (old, new))


def outcome(root: Path, path: str, edit: str, edit_format: str, old: bytes, new: bytes) -> tuple[str, str]:
    workspace = Workspace(root, root)
    workspace.before[path] = old
    try:
        read_edit(workspace, edit, edit_format if edit_format == "abbreviated" else None, path)
    except EditRefused as refusal:
        return "refused", str(refusal)
    made = workspace.read(path) or b""
    warned = "blanks" if made.split() == new.split() else "wrong"
    result = "exact" if made == new else warned if workspace.warnings else "silent"
    return result, "; ".join(workspace.warnings)


def main() -> None:
    from tokens import DEFAULT, counter

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("repositories", nargs="+", type=Path, metavar="GIT_DIR")
    parser.add_argument("--commits", type=int, default=100)
    parser.add_argument("--skip", type=int, default=0, help="leave out the newest N commits")
    parser.add_argument("--fixed-context", action="store_true")
    parser.add_argument("--failures", action="store_true", help="list what is wrong, and clean edits that are refused")
    options = parser.parse_args()
    count_tokens, chance = counter(DEFAULT), random.Random(0)
    results: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    tokens: Counter[str] = Counter()
    left_out = 0
    with tempfile.TemporaryDirectory() as folder:
        for case in (
            each for git_dir in options.repositories for each in cases(git_dir, options.commits, options.skip)
        ):
            text, new_text = text_of(case.old), text_of(case.new)
            hunks = hunks_of(lines_of(text), lines_of(new_text), not options.fixed_context)
            # Only a diff can say that the kind of line end changes, or whether the last line has one.
            is_sayable = hunks and text.endswith("\n") == new_text.endswith("\n")
            is_sayable = is_sayable and (b"\r" in case.old) == (b"\r" in case.new)
            left_out += not is_sayable
            stale = staled(case, hunks, chance) if is_sayable else None
            for slip in SLIPS if is_sayable else ["clean"]:
                parts = [Hunk(hunk.start, slipped(hunk.rows, slip)) for hunk in hunks]
                versions = stale if slip == "stale file" else (case.old, case.new)
                if not versions or (parts == hunks and slip not in ("clean", "stale file")):
                    continue
                for name in FORMATS if is_sayable else ["unified"]:
                    if name == "hashline" and slip not in ("clean", "stale file"):
                        continue  # it quotes nothing
                    edit = unified(case, slip) if name == "unified" else written(name, case.path, text, parts)
                    result, said = outcome(Path(folder).resolve(), case.path, edit, name, *versions)
                    results[name, slip][result] += 1
                    if slip == "clean":
                        tokens[name] += count_tokens(edit.encode(errors="replace").decode())
                    if options.failures and (result == "silent" or (slip == "clean" and result != "exact")):
                        print(result, name, slip, case.commit[:10], case.path, repr(said[:200]))
    print(
        "| Format | Slip | Edits | Exact | Refused | Blanks off, warned | Wrong, warned | Wrong, silent | Mean tokens |"
    )
    print("|---|---|--:|--:|--:|--:|--:|--:|--:|")
    for name, slip in ((name, slip) for name in FORMATS for slip in SLIPS if (name, slip) in results):
        counts = results[name, slip]
        mean = round(tokens[name] / counts.total()) if slip == "clean" else ""
        shares = [
            f"{counts['exact'] / counts.total():.1%}",
            *(counts[each] for each in ("refused", "blanks", "wrong", "silent")),
        ]
        print("|", " | ".join(map(str, [name, slip, counts.total(), *shares, mean])), "|")
    print(f"\n{left_out} files whose line ends or final newline change were tried only as diffs.")


if __name__ == "__main__":
    main()
