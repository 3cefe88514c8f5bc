"""The files that Jest, Vitest and Playwright are told to collect, as far as their settings say so in literals."""

import posixpath
import re
from collections import defaultdict

from ...conventions import Conventions
from ...folders import folder_of, joined_folder

_TOKEN = re.compile(
    r"""(?sx) (?P<comment> //[^\n]* | /\*.*?(?:\*/|\Z) )
    | (?P<string> "(?:\\.|[^"\\\n])*"? | '(?:\\.|[^'\\\n])*'? | `(?:\\.|[^`\\])*`? )
    | (?P<regex> /(?:\\.|[^/\\\n])+/? )
    | [\w$]+ | \S"""
)
_SETTINGS = re.compile(r"test(?:Match|Regex|Dir)|\binclude\b")
_BARE_GROUP = re.compile(r"(?<![?*+@!\\])\(")  # JavaScript's globs take `(a|b)` for `@(a|b)`
_USUAL = {
    "jest": ("**/__tests__/**/*.?([cm])[jt]s?(x)", "**/?(*.)+(spec|test).?([cm])[jt]s?(x)"),
    "vitest": ("**/*.{test,spec}.?(c|m)[jt]s?(x)",),
    "playwright": ("**/*.@(spec|test).?(c|m)[jt]s?(x)",),
}
_DEEPEST_KEY = 20


def settings_files(runner: str) -> list[str]:
    """In the order in which the runner looks for them."""
    stems = ("vitest", "vite") if runner == "vitest" else (runner,)
    names = [f"{stem}.config.{suffix}" for stem in stems for suffix in ("ts", "mts", "cts", "js", "mjs", "cjs")]
    return [*names, "jest.config.json", "package.json"] if runner == "jest" else names


def conventions(path: str, text: str) -> Conventions:
    """What the index must know beyond the runners' defaults."""
    name = path.rpartition("/")[2]
    runner = next((each for each in _USUAL if name in settings_files(each)), None)
    return RunnerSettings(runner, path, text).given() if runner and _SETTINGS.search(text) else Conventions()


class RunnerSettings:
    def __init__(self, runner: str, path: str, text: str) -> None:
        self._runner = runner
        self.folder = folder_of(path)
        self._values = _literals(text)
        if path.endswith("package.json"):
            self._values = {keys[1:]: values for keys, values in self._values.items() if keys[:1] == ("jest",)}
        self.is_for_runner = bool(self._values) or not path.endswith("package.json")

    @property
    def test_folders(self) -> list[str]:
        """Those that it names, and that are not its own."""
        keys = {"jest": ("rootDir",), "vitest": ("test", "dir"), "playwright": ("testDir",)}[self._runner]
        return [folder for each in self._strings(*keys) if (folder := joined_folder(self.folder, each)) != self.folder]

    def given(self) -> Conventions:
        written = self._strings("test", "include") if self._runner == "vitest" else self._strings("testMatch")
        regexes = [*self._strings("testRegex"), *self._regexes("testRegex"), *self._regexes("testMatch")]
        return Conventions(
            globs=self._globs([each for each in written if not each.startswith("!")]),
            regexes=tuple(f"^(?=/{re.escape(self.folder)}).*?(?:{each})" for each in regexes),
        )

    def collects(self, path: str) -> bool:
        given, usual = self.given(), Conventions(globs=self._globs(_USUAL[self._runner]))
        if any("projects" in keys for keys in self._values):  # each has rules of its own, or the usual ones
            return (given | usual).matches(path)
        wanted = usual if given == Conventions() else given
        ignored = Conventions(
            globs=self._globs([*self._strings("test", "exclude"), *self._strings("testIgnore")]),
            regexes=tuple(each.replace("<rootDir>", "") for each in self._strings("testPathIgnorePatterns")),
        )
        return wanted.matches(path) and not ignored.matches(path)

    def _globs(self, patterns: list[str] | tuple[str, ...]) -> tuple[str, ...]:
        # Playwright looks for a pattern at any depth.
        start = "**/" if self._runner == "playwright" else ""
        grouped = (_BARE_GROUP.sub("@(", each) for each in patterns)
        relative = (start + each.removeprefix("<rootDir>").lstrip("/") for each in grouped)
        folders = self.test_folders or [self.folder]
        return tuple(posixpath.normpath(folder + each) for each in relative for folder in folders)

    def _written(self, keys: tuple[str, ...]) -> list[str]:
        """At any depth, since each of several projects may have its own."""
        return [each for path, values in self._values.items() if path[-len(keys) :] == keys for each in values]

    def _strings(self, *keys: str) -> list[str]:
        return [re.sub(r"\\(.)", r"\1", each[1:-1]) for each in self._written(keys) if each[0] != "/"]

    def _regexes(self, *keys: str) -> list[str]:
        return [each[1:-1] for each in self._written(keys) if each[0] == "/"]


def _literals(text: str) -> dict[tuple[str, ...], list[str]]:
    """The strings and regular expressions of a script or of JSON as they are written, by the keys that lead there."""
    found: dict[tuple[str, ...], list[str]] = defaultdict(list)
    tokens = [each for each in _TOKEN.finditer(text) if each.lastgroup != "comment"]
    keys = [""]  # for each open bracket, the key whose value is being read
    for token, following in zip(tokens, [*(each[0] for each in tokens[1:]), ""], strict=False):
        if token[0] in "{[(":
            keys.append("")
        elif token[0] in "}])":
            del keys[max(len(keys) - 1, 1) :]
        elif token[0] in ",;":
            keys[-1] = ""
        elif following == ":" and not keys[-1]:
            keys[-1] = token[0].strip("'\"")
        elif token.lastgroup:
            found[tuple(filter(None, keys[-_DEEPEST_KEY:]))].append(token[0])
    return found
