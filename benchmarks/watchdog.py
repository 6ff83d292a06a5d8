"""Replay Claude Code logs through the hook, and count the compactions that a warning came before.

python -m benchmarks.watchdog LOGS [LOGS ...]     each folder is one project's
"""

import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from byway.hosts.events import SMALL_WINDOW, read_object
from byway.project.project import Project
from byway.transcripts import sources
from tests.support.hook_driver import hook_output


def replay(log: Path, root: Path) -> Iterator[str]:
    """The hook runs after each prompt and result, on the log as it was then, with no window."""
    copy, notices, warned, peak = root / ".git" / log.name, [], False, 0

    def send(name: str, **fields: str) -> str:
        common = {"session_id": log.stem, "transcript_path": str(copy), "cwd": str(root)}
        return hook_output({"hook_event_name": name, **common, **fields})

    with log.open("rb") as lines, copy.open("wb", buffering=0) as written:
        for line in lines:
            row = read_object(line)
            if row.get("isSidechain"):
                continue
            if row.get("subtype") == "compact_boundary":
                # A log that opens with a compaction lacks all that led up to it.
                if (trigger := row["compactMetadata"]["trigger"]) == "auto" and peak:
                    yield from ["automatic compactions", *["after a warning"] * warned]
                send("PreCompact", trigger=trigger)
                send("SessionStart", source="compact")
                warned = False
            written.write(line)
            if row.get("type") == "assistant":
                usage = row["message"].get("usage", {})
                peak = max(peak, usage.get("cache_read_input_tokens") or 0)
            elif row.get("type") == "user" and "session's context" in (said := send("PostToolUse")):
                notices.append(said)
                warned = True
    copy.unlink()
    yield from ["sessions", *["warned"] * bool(notices)]
    if peak > SMALL_WINDOW:
        yield "with a large window"
        yield from ["of those, told a share or that it is full"] * any(
            "% of its" in it or "full" in it for it in notices
        )


def main() -> None:
    for folder in sys.argv[1:]:
        starts = {log: sources.opening(str(log)) for log in Path(folder).rglob("*.jsonl")}
        logs = [(it.timestamp, log) for log, it in starts.items() if it and it.host == "claude"]
        with tempfile.TemporaryDirectory() as place:
            root = Path(place).resolve()
            os.environ.update(HOME=place, USERPROFILE=place, TMPDIR=place)
            subprocess.run(["git", "init", "-q", root], check=True)
            Project.find(root).make_home()
            counts = Counter(it for _, log in sorted(logs) for it in replay(log, root))
        print(f"{folder}: " + ", ".join(f"{count} {what}" for what, count in counts.items()))


if __name__ == "__main__":
    main()
