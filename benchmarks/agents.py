"""The hook as a whole process, beside a bare interpreter and GSD's hook; and filing over MCP."""

import argparse
import functools
import json
import random
import shutil
import sys
from pathlib import Path

from benchmarks import timing
from benchmarks.inbox import LARGE, draft, filled
from byway.hooks.sync import sync
from byway.project.project import Project
from tests.support.mcp_driver import McpClient

HOOK = timing.SCRIPTS / "byway-hook"
ROUNDS, CALLS = 150, 1000


def payload(root: Path) -> bytes:
    """A finished file read in a session with a log, so that every part of the hook has a look."""
    log = root.parent / "session.jsonl"
    usage = {"input_tokens": 20_000, "output_tokens": 100}
    row = {"type": "assistant", "message": {"id": "1", "model": "model", "usage": usage}}
    log.write_text(f"{json.dumps(row)}\n" * 100)
    event = {
        "hook_event_name": "PostToolUse",
        "session_id": "bench",
        "transcript_path": str(log),
        "cwd": str(root),
        "tool_name": "Read",
        "tool_input": {"file_path": str(root / "README.md")},
        "tool_response": "text " * 400,
    }
    return json.dumps(event).encode()


def idle_hook(projects: dict[str, Path], gsd: Path | None) -> None:
    jobs = {"python": functools.partial(timing.run, [sys.executable, "-c", "pass"], Path.home())}
    for label, root in projects.items():
        sync(Project.find(root), everything=True)
        jobs[label] = functools.partial(timing.run, [HOOK], root, payload(root))
    if gsd:
        jobs["gsd"] = functools.partial(timing.run, ["node", gsd], root, payload(root))
    times = timing.medians(jobs, ROUNDS)
    timing.report("python -c pass", times["python"] * 1000, "ms")
    for label, root in projects.items():
        if fault := next(root.glob(".git/byway/hook-error.txt"), None):
            sys.exit(f"The hook failed:\n{fault.read_text()}")
        timing.report(
            f"idle hook, {label}: over python -c pass", times[label] / times["python"], "x", 2.5
        )
        if gsd:
            timing.report(
                f"idle hook, {label}: over GSD's hook", times[label] / times["gsd"], "x", 1
            )


def mcp_filing(label: str, root: Path) -> None:
    rng, waits = random.Random(3), []
    with McpClient(root, name="claude-code", modern=True) as client:
        client.call("add", **draft(rng, varied=True))
        for _ in range(CALLS):
            waits.append(
                timing.seconds(functools.partial(client.call, "add", **draft(rng, varied=True)))
            )
        timing.report(f"MCP add, {label}: median", sorted(waits)[CALLS // 2] * 1000, "ms")
        timing.report(f"MCP add, {label}: p99", timing.p99(waits) * 1000, "ms", 25)
        sync(Project.find(root), everything=True)
        after_change = []
        for _ in range(11):
            client.call("add", **draft(rng, varied=True))
            after_change.append(timing.seconds(lambda: timing.run([HOOK], root, payload(root))))
        timing.report(f"first hook after a change, {label}", sorted(after_change)[5] * 1000, "ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gsd", type=Path, help="hooks/gsd-context-monitor.js of get-shit-done-cc")
    parser.add_argument("--items", type=int, default=LARGE)
    options = parser.parse_args()
    gsd = options.gsd.resolve() if options.gsd and shutil.which("node") else None
    if not gsd:
        print("Skipping the comparison with GSD: install node and pass --gsd.")
    with timing.scratch() as folder:
        projects = {
            f"{count:,} items": filled(folder / str(count), count, varied=True)
            for count in (100, options.items)
        }
        idle_hook(projects, gsd)
        for label, root in projects.items():
            mcp_filing(label, root)


if __name__ == "__main__":
    main()
