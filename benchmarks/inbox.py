"""Filing, listing and accepting, in process and as whole processes, beside other task trackers."""

import argparse
import itertools
import os
import random
import shutil
import sys
import time
from pathlib import Path

import byway
from benchmarks import timing
from byway.core.clock import HOUR
from byway.core.vocabulary import CATEGORIES
from byway.inbox import turns
from byway.inbox.filing import batch, prepare, submit
from byway.inbox.running import execute
from byway.runtime.desks import open_desk

SMALL, LARGE = 1_000, 100_000
_serial = itertools.count()
_WORDS = [a + b for a in "cache parse route store token retry index queue".split() for b in "aeiou"]


def draft(rng: random.Random, *, varied: bool) -> dict:
    number = next(_serial)
    return {
        "title": f"{' '.join(rng.sample(_WORDS, 3))} number {number}",
        "description": " ".join(rng.sample(_WORDS, 14)),
        "type": rng.choice(CATEGORIES) if varied else "feature",
        "impact": {"confidence": rng.random() if varied else 0.8},
        "context": {"related_files": [f"src/module_{number % 997}.py"]},
    }


def filled(root: Path, count: int, *, varied: bool) -> Path:
    """A project with `count` pending items, filed evenly over the last 72 hours."""
    timing.new_repository(root)
    os.environ["BYWAY_QUEUE_MAX_PENDING"] = "10000000"
    rng, batches = random.Random(1), 100
    with open_desk(root) as desk:
        for number in range(batches):
            moment = time.time() - 72 * HOUR * (1 - (number + 1) / batches) - 1
            desk.now = lambda moment=moment: moment
            drafts = [draft(rng, varied=varied) for _ in range(count // batches)]
            # As filing stores them, without working out each one's reply.
            turns.take(desk, batch.place(desk, prepare.prepare(desk, drafts), []))
    return root


def in_process(root: Path, label: str, *, varied: bool) -> None:
    rng = random.Random(2)
    with byway.Inbox(root) as inbox:
        inbox.list()
        creates = [timing.seconds(lambda: inbox.add(draft(rng, varied=varied))) for _ in range(500)]
        tops = [timing.seconds(inbox.list) for _ in range(500)]
    timing.report(f"{label}: create, p99", timing.p99(creates) * 1000, "ms", 20)
    timing.report(f"{label}: top 20, p99", timing.p99(tops) * 1000, "ms", 20)
    timing.report(f"{label}: accept to start, p99", timing.p99(_starts(root)) * 1000, "ms", 50)


def _starts(root: Path) -> list[float]:
    """From the call to the new file's own modification time."""
    waits = []
    with open_desk(root) as desk:
        for _ in range(200):
            name = f"made-{next(_serial)}.txt"
            action = {"file_path": name, "content": "text\n"}
            new = {"title": f"Create {name}", "description": f"Create {name}.", "action": action}
            identifier = submit.file(desk, [new])[0]["suggestion_id"]
            called = time.time()
            execute.accept(desk, identifier)
            waits.append((root / name).stat().st_mtime - called)
    return waits


def _add(root: Path) -> None:
    new = draft(random.Random(next(_serial)), varied=False)
    timing.run(["byway", "add", "--title", new["title"], "--description", new["description"]], root)


def whole_process(small: Path, large: Path, ftask: str | None) -> None:
    jobs = {
        "python": lambda: timing.run([sys.executable, "-c", "pass"], small),
        "add": lambda: _add(small),
        "list": lambda: timing.run(["byway", "list"], small),
        "large add": lambda: _add(large),
        "large list": lambda: timing.run(["byway", "list"], large),
    }
    if ftask:
        _fill_ftask(ftask, small)
        task = [ftask, "add", "--project", "demo", "--title", "T", "--step", "S"]
        jobs["ftask add"] = lambda: timing.run(task, small)
        jobs["ftask list"] = lambda: timing.run([ftask, "list"], small)
    median = timing.medians(jobs, rounds=40)
    timing.report("python -c pass", median["python"] * 1000, "ms")
    for name in ("add", "list"):
        timing.report(f"byway {name}, 1,000 items", median[name] * 1000, "ms")
        if ftask:
            timing.report(f"  over ftask {name}", median[name] / median[f"ftask {name}"], "x", 1)
        timing.report("  large over small", median[f"large {name}"] / median[name], "x", 1.3)
    for arguments in (["add", "--title", "Memory", "--description", "Peak memory"], ["list"]):
        peak = timing.peak_megabytes(["byway", *arguments], large)
        timing.report(f"byway {arguments[0]} in the large store: peak memory", peak, "MB", 60)


def _fill_ftask(ftask: str, root: Path) -> None:
    """Through ftask's own entry point, in one process, as a thousand would take minutes."""
    script = (
        "import runpy, sys\n"
        f"for number in range({SMALL}):\n"
        "    sys.argv = f'ftask add --project demo --title T{number} --step S'.split()\n"
        "    try:\n"
        f"        runpy.run_path({ftask!r}, run_name='__main__')\n"
        "    except SystemExit as stop:\n"
        "        assert not stop.code\n"
    )
    timing.run([Path(ftask).with_name("python"), "-c", script], root)


def beside_backlog(small: Path, root: Path, backlog: str) -> None:
    timing.new_repository(root)
    timing.run([backlog, "init", "demo", "--defaults", "--integration-mode", "none"], root)
    timing.run([backlog, "config", "set", "remoteOperations", "false"], root)
    create = [backlog, "task", "create", "T", "-d", "D"]
    timing.run(create, root)
    (first,) = (root / "backlog/tasks").iterdir()
    for number in range(2, SMALL + 1):
        task = first.read_text().replace("TASK-1", f"TASK-{number}")
        first.with_name(f"task-{number} - T.md").write_text(task)
    jobs = {
        "add": lambda: _add(small),
        "list": lambda: timing.run(["byway", "list"], small),
        "their add": lambda: timing.run(create, root),
        "their list": lambda: timing.run([backlog, "task", "list", "--plain"], root),
    }
    median = timing.medians(jobs, rounds=5)
    for name in ("add", "list"):
        timing.report(f"byway {name} over Backlog.md", median[name] / median[f"their {name}"], "x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ftask", default=shutil.which("ftask"), help="ftask, in its own venv")
    parser.add_argument("--backlog", default=shutil.which("backlog"), help="Backlog.md")
    parser.add_argument("--large", type=int, default=LARGE, help="items in the large stores")
    given = parser.parse_args()
    ftask = given.ftask
    if not ftask:
        print("Skipping the comparison with ftask: pass --ftask.")
    with timing.scratch() as folder:
        large = filled(folder / "varied", given.large, varied=True)
        in_process(large, f"{given.large:,} pending, varied", varied=True)
        equal = filled(folder / "equal", given.large, varied=False)
        in_process(equal, f"{given.large:,} pending, all equal", varied=False)
        small = filled(folder / "small", SMALL, varied=True)
        whole_process(small, large, ftask)
        if given.backlog:
            beside_backlog(small, folder / "backlog", given.backlog)


if __name__ == "__main__":
    main()
