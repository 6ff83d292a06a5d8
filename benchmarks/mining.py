"""Reading logs, beside ccusage, and the hook's time with a very long log.

python -m benchmarks.mining [--logs DIR] [--repository DIR] [--ccusage PROGRAM]
"""

import argparse
import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

from benchmarks import timing
from tests.support.logs import daily

MEGABYTE = 1024 * 1024
BYWAY, HOOK = timing.SCRIPTS / "byway", timing.SCRIPTS / "byway-hook"
ROUNDS = 5


def made_up_logs(folder: Path) -> None:
    for log in daily(folder, "/clone", 60):
        for number in range(40):
            log.tool("Read", "a line of code\n" * 1500, file_path=f"/clone/src/{number}.py")
            log.edit(f"src/{number}.py").run(f"pytest -k case{number} | tail", "1 passed")


def published_logs(repository: Path, folder: Path) -> None:
    """The longest copy of each session that a repository publishes on its checkpoints branch."""

    def git(*arguments: str) -> bytes:
        return subprocess.run(["git", *arguments], cwd=repository, capture_output=True).stdout

    folder.mkdir(parents=True)
    listing = git("ls-tree", "-r", "origin/entire/checkpoints/v1").decode()
    for blob in re.findall(r"(\w+)\t[^/\n]+/[^/\n]+/[^/\n]+/full\.jsonl\n", listing):
        data = git("cat-file", "blob", blob)
        if session := re.search(rb'"sessionId": ?"([\w-]+)"', data):
            path = folder / f"{session[1].decode()}.jsonl"
            if not path.exists() or path.stat().st_size < len(data):
                path.write_bytes(data)


def multiply(logs: Path, target: Path, times: int) -> None:
    """Copies with other ids, so that none of them counts as a repeat."""
    target.mkdir()
    for number, path in enumerate(logs.rglob("*.jsonl")):
        data = path.read_bytes().replace(b'": "', b'":"')
        for copy in range(times):
            changed = data
            for key in (b"id", b"tool_use_id", b"uuid", b"sessionId"):
                changed = changed.replace(b'"%s":"' % key, b'"%s":"%d' % (key, copy))
            (target / f"{copy}-{number}.jsonl").write_bytes(changed)


def megabytes_in_all(command: list[str | Path], cwd: Path) -> float:
    """The peak of a process and its workers together, with shared pages counted once."""
    process = subprocess.Popen(
        command, cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    peak = 0
    while process.poll() is None:
        with contextlib.suppress(OSError, IndexError):
            children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
            maps = (
                Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in (process.pid, *children)
            )
            peak = max(peak, sum(int(text.split("\nPss:")[1].split()[0]) for text in maps))
        time.sleep(0.02)
    return peak / 1024


def compare_totals(ours: list[str | Path], theirs: list[str], root: Path) -> None:
    sessions = json.loads(subprocess.check_output(ours, cwd=root))
    total = sum(session["total_tokens"] for session in sessions)
    other = json.loads(subprocess.check_output(theirs, cwd=root))["totals"]["totalTokens"]
    print(f"{len(sessions)} sessions, {total:,} tokens; ccusage counts {other:,}")


def reading(root: Path, logs: Path, ccusage: str | None) -> None:
    sessions: list[str | Path] = [BYWAY, "sessions", "--json", "--logs", logs]
    scan: list[str | Path] = [BYWAY, "scan", "--json", "--logs", logs]

    def afresh(command: list[str | Path]) -> None:
        shutil.rmtree(root / ".git" / "byway", ignore_errors=True)
        timing.run(command, root, check=False)

    jobs = {
        "first read (sessions)": lambda: afresh(sessions),
        "unchanged (sessions)": lambda: timing.run(sessions, root),
        "first scan, all detectors": lambda: afresh(scan),
        "unchanged scan, all detectors": lambda: timing.run(scan, root, check=False),
    }
    if ccusage:
        peer = [ccusage, "claude", "daily", "--offline", "--json"]
        compare_totals(sessions, peer, root)
        jobs["ccusage"] = lambda: timing.run(peer, root)
    else:
        print("Skipped: ccusage. Name it with --ccusage.")
    times = timing.medians(jobs, ROUNDS)
    for name, taken in times.items():
        timing.report(name, taken, "s")
    first = times["first read (sessions)"]
    if ccusage:
        timing.report("first read / ccusage", first / times["ccusage"], "x", 1)
        whole = times["first scan, all detectors"] / times["ccusage"]
        timing.report("first scan / ccusage", whole, "x")
    timing.report("unchanged / first read", times["unchanged (sessions)"] / first, "x", 0.1)
    rescan = times["unchanged scan, all detectors"] / times["first scan, all detectors"]
    timing.report("unchanged scan / first scan", rescan, "x", 0.1)


def cards(root: Path, logs: Path) -> None:
    found = json.loads(subprocess.check_output([BYWAY, "scan", "--json", "--logs", logs], cwd=root))
    timing.report("cards", len(found), "", 20)
    for card in found:
        print(f"  {card['metadata']['detector']:<16}{card['title']}")


def memory(root: Path, logs: Path, scratch: Path) -> None:
    if sys.platform != "linux":
        print("Skipped: memory, which is read from /proc.")
        return
    multiply(logs, scratch / "tenfold", 10)
    for name in ("sessions", "scan"):
        for label, folder in (("the logs", logs), ("ten times the logs", scratch / "tenfold")):
            shutil.rmtree(root / ".git" / "byway", ignore_errors=True)
            peak = megabytes_in_all([BYWAY, name, "--json", "--logs", folder], root)
            timing.report(f"memory, {name}, {label}", peak, "MB", 150)
    shutil.rmtree(scratch / "tenfold")


def hook(scratch: Path) -> None:
    root = timing.new_repository(scratch / "hooked")
    timing.run([BYWAY, "init", "--host", "claude", "--yes"], root)
    (log,) = daily(scratch / "long", root, 1)
    log.prompt("Build the importer for me").run("make test", "a line of output\n" * 1000)
    rows = log.path.read_bytes()
    with log.path.open("ab") as file:
        file.writelines([rows] * (200 * MEGABYTE // len(rows)))
    common = {"session_id": log.session, "transcript_path": str(log.path), "cwd": str(root)}

    def event(name: str, command: str = "make") -> bytes:
        tool = {"tool_name": "Bash", "tool_input": {"command": command}}
        return json.dumps({"hook_event_name": name, **common, **tool}).encode()

    times = timing.medians(
        {
            "bare": lambda: timing.run([sys.executable, "-c", "pass"], root),
            "call": lambda: timing.run([HOOK], root, event("PostToolUse")),
            "search": lambda: timing.run([HOOK], root, event("PostToolUse", "rg RetryPolicy")),
        }
    )
    timing.report("hook, 200 MB log / python -c pass", times["call"] / times["bare"], "x", 3)
    timing.report("the same after a search", times["search"] / times["bare"], "x", 3)
    brief = timing.medians({"brief": lambda: timing.run([HOOK], root, event("PreCompact"))}, 3)
    timing.report("the brief at a compaction", brief["brief"], "s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--logs", type=Path, help="Claude Code logs; else the repository's own")
    parser.add_argument("--repository", type=Path, help="their repository, which is cloned")
    parser.add_argument("--ccusage", type=os.path.abspath, default=shutil.which("ccusage"))
    given = parser.parse_args()
    with timing.scratch() as scratch:
        logs, root = scratch / ".claude" / "projects" / "logs", scratch / "project"
        if given.logs:
            shutil.copytree(given.logs, logs)
        elif given.repository:
            published_logs(given.repository, logs)
        else:
            print("No --logs given: using made-up logs.")
            made_up_logs(logs)
        if given.repository:
            timing.run(["git", "clone", "-q", given.repository.resolve(), root], scratch)
        else:
            timing.new_repository(root)
        size = sum(path.stat().st_size for path in logs.rglob("*.jsonl"))
        timing.report("size of the logs", size / 1e6, "MB")
        reading(root, logs, given.ccusage)
        cards(root, logs)
        memory(root, logs, scratch)
        hook(scratch)


if __name__ == "__main__":
    main()
