"""Carries out operations on numbered lines."""

from ...indexer.text import source_text
from ...queries.outline import content_tag
from .blocks import Blocks
from .edit import Numbered, Operation, shown
from .hunks import Lines, write_lines
from .matcher import Matcher


def operate(file: Matcher, step: Numbered, registers: dict[str, list[str]]) -> None:
    """`registers` are those of the whole edit, so that lines can move between files."""
    _check_tag(file, step)
    blocks = Blocks(file)
    changes: dict[tuple[int, ...], Lines] = {}
    for number, each in enumerate(step.operations):
        start, end = _range(file, blocks, each)
        if each.cuts:
            registers[each.register] = file.lines[start:end]
        if (body := registers.get(each.register) if each.body is None else each.body) is None:
            raise file.refusal(f"no CUT above fills the register @{shown(each.register)}", (), "nearest")
        file.effort.spend(lines=end - start + len(body), characters=20 * sum(map(len, body)))
        if (start, end) in changes:
            file.warn(start, "two operations have the same range; the later one was taken")
        changes[(start, end) if start < end else (number,)] = Lines(start, end, body)
    write_lines(file, changes.values())


def _check_tag(file: Matcher, step: Numbered) -> None:
    # An outline shows a byte that is not of the file's encoding as U+FFFD, and takes the tag of that.
    if (tag := content_tag(source_text(file.path, file.document.data))) == step.tag:
        return
    problem = f"its tag is now {tag}, not {step.tag}"
    numbered = [each for each in step.operations if (each.where, each.first) not in (("before", 1), ("after", 0))]
    if numbered or not step.operations:
        advice = f"{problem}, so lines may have moved; read it again with `impact outline --lines`"
        raise file.refusal(advice, (each.first - 1 for each in numbered), "nearest")
    file.warn(0, f"{problem}; the edit only adds to its start or end, and was made")


def _range(file: Matcher, blocks: Blocks, operation: Operation) -> tuple[int, int]:
    count, first, last = len(file.lines), operation.first, operation.last
    if first == 0 or (first == 1 and not count and operation.where != "over"):
        return count, count
    if (last or first) > count:
        raise file.refusal(f"there is no line {last or first}; the last is line {count}", [count - 1], "nearest")
    if last is None and (last := blocks.end(first - 1)) is None:
        raise file.refusal(f"no block is known to start at line {first}; give a range, N.=M", [first - 1], "nearest")
    return {"over": (first - 1, last), "before": (first - 1, first - 1), "after": (last, last)}[operation.where]
