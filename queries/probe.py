"""What a run under the debugger showed, in terms of the graph."""

import os
from collections.abc import Iterator
from pathlib import Path

from ..graph.errors import ImpactError
from ..graph.model import Kind, SymbolRow, Use
from ..indexer.languages import LANGUAGES
from ..indexer.languages.base.debugger import Adapter
from ..indexer.runs.probes.origins import CodeLocation, FlowStep, Origins
from ..indexer.runs.probes.running import MOST_FRAMES, MOST_VARIABLES, Breakpoint, DebugRun, Value
from ..indexer.sources.kinds import is_embedded, language_of
from .answers import Frame, Origin, Probe, Variable
from .lookup import PATH_AND_LINE, resolve
from .snapshot import Snapshot
from .wording import counted


def aim(snapshot: Snapshot, at: str | None, when: str | None) -> tuple[Adapter, Breakpoint | None]:
    if at is None:
        if when:
            raise ValueError("a condition needs a line to stop at")
        present = [LANGUAGES[name] for name in sorted(snapshot.graph.files.everywhere().languages() & LANGUAGES.keys())]
        return next(each.debugger for each in (*present, *LANGUAGES.values()) if each.debugger), None
    if (place := PATH_AND_LINE.fullmatch(at.strip())) is None or not int(place[2]):
        raise ValueError(f"`{at}` is no PATH:LINE")
    path = resolve(snapshot, place[0]).path
    if (language := language_of(path)) is None or language.debugger is None or is_embedded(path):
        served = ", ".join(name for name, each in LANGUAGES.items() if each.debugger)
        raise ImpactError(f"there is no debugger for {path}; there is one for {served} files")
    return language.debugger, Breakpoint(snapshot.root / path, int(place[2]), when)


def probe(snapshot: Snapshot, adapter: Adapter, stop: Breakpoint | None, run: DebugRun, timeout: float) -> Probe:
    version = snapshot.version()
    places = [CodeLocation(_path_of(snapshot, each.file), each.line, each.name) for each in run.frames]
    places = [each if version.text(each.path) else each._replace(path="") for each in places]
    stack = [
        Frame(
            symbol=row.id if (row := _symbol_at(snapshot, place)) else None,
            name=(row.qualified_name or row.name) if row else frame.name,
            path=place.path or frame.file,
            line=place.line,
            text=snapshot.line(place.path, place.line) if place.path else "",
        )
        for place, frame in zip(places, run.frames, strict=True)
    ]
    is_ignored = bool(run.frames and snapshot.ignored([_path_of(snapshot, run.frames[0].file)]))
    seen = {} if is_ignored else {each.name: each for each in run.variables}
    origins = Origins(adapter, places, version.text) if places and places[0].path else None
    at_stop = origins.variables_at_stop() if origins else set()

    def variable(value: Value, is_traced: bool) -> Variable:
        steps = origins.of(value.name, value.text) if origins and is_traced and value.name.isidentifier() else []
        found = [each for step in steps for each in _origins(snapshot, origins, step, value.text)] if origins else []
        return Variable(name=value.name, value=value.text, type=value.type, origin=found)

    listed = sorted(seen.values(), key=lambda each: each.name not in at_stop)[:MOST_VARIABLES]
    notes = [*_notes(stop, run, timeout)]
    if is_ignored:
        notes.append("it stopped in a file that git ignores, so its variables are not listed; name one with --eval")
    if left_out := len(seen) - len(listed):
        notes.append(f"{counted(left_out, 'local')} left out; name one with --eval")
    return Probe(
        stopped=bool(run.frames),
        line=run.line or None,
        exception=run.exception,
        stack=stack,
        locals=[variable(each, each.name in at_stop) for each in listed],
        values=[variable(each, each.type is not None) for each in run.values],
        exit_code=run.exit_code,
        timed_out=run.timed_out,
        output=run.output,
        notes=notes,
    )


def _notes(stop: Breakpoint | None, run: DebugRun, timeout: float) -> Iterator[str]:
    if stop and run.line and run.line != stop.line:
        yield f"the breakpoint moved from line {stop.line}, which has no code, to line {run.line}"
    yield from (f"it was raised while an earlier exception was handled: {each}" for each in run.causes)
    if (run.exception or "").startswith("EOFError"):
        yield "the command gets no standard input"
    if run.bad_condition:
        yield f"it stopped because the condition failed: {run.bad_condition}"
    if run.timed_out:
        yield f"the command was ended after {timeout:g} s (--timeout)"
    if len(run.frames) == MOST_FRAMES:
        yield f"only the innermost {MOST_FRAMES} frames are listed"
    if not run.frames and not run.timed_out:
        yield "processes that the command starts, such as those of `pytest -n`, are not followed"


def _path_of(snapshot: Snapshot, file: str) -> str:
    real = Path(os.path.realpath(file))
    return real.relative_to(snapshot.root).as_posix() if file and real.is_relative_to(snapshot.root) else ""


def _symbol_at(snapshot: Snapshot, place: CodeLocation) -> SymbolRow | None:
    around = snapshot.graph.symbols.in_files([place.path]).around(place.line).rows()
    code = (row for row in around if row.kind not in (Kind.VARIABLE, Kind.CONSTANT, Kind.FIELD))
    return min(code, key=lambda row: (row.name != place.function, row.last_line - row.first_line), default=None)


def _origins(snapshot: Snapshot, origins: Origins, step: FlowStep, value: str) -> Iterator[Origin]:
    """The step, and what the graph adds: the fixture behind a parameter, or the function behind a result."""

    def origin(path: str, line: int, kind: str, is_certain: bool) -> Origin:
        text = snapshot.line(path, line)
        return Origin(path=path, line=line, kind=kind, variable=step.variable, is_certain=is_certain, text=text)

    yield origin(step.path, step.line, step.kind, step.is_certain)
    edges = sorted(snapshot.graph.edges.in_files([step.path]).on_line(step.line).claimed().rows())
    wanted = {(Use.FIXTURE, step.variable)} if step.kind == "parameter" else {(Use.CALL, name) for name in step.calls}
    targets = snapshot.symbols({each.target for each in edges})
    for row in dict.fromkeys(
        targets[each.target] for each in edges if (each.kind, targets[each.target].name) in wanted
    ):
        if step.kind == "parameter":
            yield origin(row.path, row.line, "fixture", step.is_certain)
        yield from (origin(row.path, line, "return", False) for line in origins.results(row.path, row.line, value))
