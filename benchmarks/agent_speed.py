"""Measure what an agent waits for, as ratios to the start floor of the same run.

    python benchmarks/agent_speed.py FOLDER SYMBOL [--runs N]

FOLDER is a git repository; the work is done on a clone of it. SYMBOL is a Python method. The edit gives it a
required parameter, so that the hook has breaks to report.
"""

import argparse
import itertools
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from speed import IMPACT, START_FLOOR, compare

import impact

SETTLING = 1  # seconds for the refresh that a hook starts to take its lock, so that it does not slow the next floor


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("symbol")
    parser.add_argument("--runs", type=int, default=9)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(IMPACT_LSP="off")
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
        folder, conversations = Path(scratch, "copy"), itertools.count()
        subprocess.run(["git", "clone", "--quiet", options.folder, folder], check=True)
        symbol = impact.Index(folder).show(options.symbol).symbol
        impact.Index(folder).update()

        def report(name: str, work: Callable[[], float]) -> None:
            print(f"{name:18}", json.dumps(compare(START_FLOOR, work, folder, options.runs)), flush=True)

        def hook(event: str, **fields: object) -> float:
            payload = {"session_id": str(next(conversations)), "cwd": str(folder), "hook_event_name": event, **fields}
            start = time.perf_counter()
            said = subprocess.check_output([IMPACT, "hook", "claude"], input=json.dumps(payload).encode(), cwd=folder)
            if not said:
                raise SystemExit(f"the hook said nothing to {event}")
            return time.perf_counter() - start

        def edit() -> float:
            file = folder / symbol.path
            original = file.read_text(encoding="utf-8")
            start = len("".join(original.splitlines(keepends=True)[: symbol.line - 1]))
            old = original[start : original.index("self", start) + len("self")]
            new = f"{old}, added"
            file.write_text(original[:start] + original[start:].replace(old, new, 1), encoding="utf-8")
            given = {"file_path": str(file), "old_string": old, "new_string": new}
            taken = hook("PostToolUse", tool_name="Edit", tool_input=given, tool_response={"originalFile": original})
            time.sleep(SETTLING)
            file.write_text(original, encoding="utf-8")
            impact.Index(folder).update()
            return taken

        server = StdioServerParameters(command=IMPACT, args=["mcp"], cwd=folder, env=dict(os.environ))
        with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:

            def call() -> float:
                start = time.perf_counter()
                if portal.call(client.call_tool, "context", {"symbols": [options.symbol]}).is_error:
                    raise SystemExit("the call failed")
                return time.perf_counter() - start

            call()
            report("warm MCP call", call)
        report("prompt hook", lambda: hook("UserPromptSubmit", prompt=f"Please change `{options.symbol}`."))
        report("hook after an edit", edit)


if __name__ == "__main__":
    main()
