"""Whole processes beside an earlier release: import, a batch, a long list, and `add` and `list`.

python -m benchmarks.bulk --release PROGRAM [--items 100000]

PROGRAM is that release's `byway`, in an environment of its own. Run it on an idle machine: times
are the clock's, and the processor's include those of any workers.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import apsw

from benchmarks import timing
from benchmarks.inbox import draft

Command = Sequence[str | Path]
_IN_PROCESS = """
import byway, json, statistics, sys, time
def median(work, arguments):
    times = []
    for argument in arguments:
        start = time.process_time()
        work(argument)
        times.append(time.process_time() - start)
    return statistics.median(times)
with byway.Inbox(".") as inbox:
    inbox.list()
    new = list(map(json.loads, open(sys.argv[1])))
    print(json.dumps([median(inbox.add, new), median(lambda _: inbox.list(), new)]))
"""


class Cost(NamedTuple):
    """In seconds. `lock` is the longest time for which the write lock was held."""

    clock: float
    processor: float
    lock: float


def cost(command: Command, root: Path, *, watch: bool = False) -> Cost:
    quiet, start = subprocess.DEVNULL, time.monotonic()
    process = subprocess.Popen(command, cwd=root, stdin=quiet, stdout=quiet, stderr=quiet)
    longest, last_free = 0.0, time.monotonic()
    while not (ended := os.wait4(process.pid, os.WNOHANG if watch else 0))[0]:
        time.sleep(0.02)
        if _is_locked(root):
            longest = max(longest, time.monotonic() - last_free)
        else:
            last_free = time.monotonic()
    process.returncode = os.waitstatus_to_exitcode(ended[1])
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Cost(time.monotonic() - start, ended[2].ru_utime + ended[2].ru_stime, longest)


def _is_locked(root: Path) -> bool:
    (store,) = (root / ".git" / "byway").glob("*.db")
    connection = apsw.Connection(str(store))
    try:
        connection.execute("BEGIN IMMEDIATE; ROLLBACK")
    except apsw.BusyError:
        return True
    finally:
        connection.close()
    return False


def drafts(path: Path, count: int) -> Path:
    rng = random.Random(1)
    path.write_text("".join(json.dumps(draft(rng, varied=True)) + "\n" for _ in range(count)))
    return path


def filing(program: str | Path) -> Command:
    new = draft(random.Random(), varied=False)
    return [program, "add", "--title", new["title"], "--description", new["description"]]


def project(folder: Path, name: str, program: str | Path) -> Path:
    root = timing.new_repository(folder / name)
    timing.run(filing(program), root)
    return root


def compare(label: str, found: list[Cost], target: float) -> None:
    ours, theirs = found
    timing.report(label, ours.clock, "s")
    timing.report("  over the release", ours.clock / theirs.clock, "x", target)
    timing.report("  processor time over the release", ours.processor / theirs.processor, "x")
    if ours.lock:
        timing.report("  write lock held", ours.lock, "s")
        timing.report("  write lock held by the release", theirs.lock, "s")


def large(folder: Path, programs: list[str | Path], count: int) -> None:
    batch, export = drafts(folder / "batch.jsonl", count), folder / "export.jsonl"
    roots = [project(folder, f"batch{n}", program) for n, program in enumerate(programs)]
    found = [cost([p, "add", batch], r, watch=True) for p, r in zip(programs, roots, strict=True)]
    compare(f"filing {count:,} as one batch", found, 0.25)
    timing.run([programs[1], "export", export], roots[1])
    in_process(programs, roots, count)
    found = [
        cost([program, "import", export], project(folder, f"import{n}", program), watch=True)
        for n, program in enumerate(programs)
    ]
    compare(f"importing {count:,}", found, 0.25)
    half = folder / "half.jsonl"
    half.write_bytes(b"".join(export.read_bytes().splitlines(keepends=True)[: count // 2]))
    for name, source in (("half", half), ("all", export)):
        root = project(folder, name, programs[0])
        peak = timing.peak_megabytes([programs[0], "import", source], root)
        timing.report(f"  peak memory, {name} of the file", peak, "MB")


def lists(folder: Path, programs: list[str | Path], count: int) -> None:
    batch = drafts(folder / "listed.jsonl", count)
    roots = [project(folder, f"list{n}", program) for n, program in enumerate(programs)]
    pairs = list(zip(programs, roots, strict=True))
    for program, root in pairs:
        timing.run([program, "add", batch], root)
        timing.run([program, "list"], root)  # it takes the daily backup
    for label in ("first showing", "again"):
        found = [cost([program, "list", "--limit", "0"], root) for program, root in pairs]
        compare(f"list --limit 0, {count:,} items, {label}", found, 0.2)
    for name, command in (("add", filing), ("list", lambda program: [program, "list"])):
        rounds = [[cost(command(program), root) for program, root in pairs] for _ in range(31)]
        compare(name, [_median(own) for own in zip(*rounds, strict=True)], 1)


def _median(costs: Sequence[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def in_process(programs: list[str | Path], roots: list[Path], count: int) -> None:
    """Each program's own Python takes turns on its own store."""
    medians: list[list[list[float]]] = [[], []]
    for turn in range(3):
        more = drafts(roots[0].parent / f"more{turn}.jsonl", 100)
        for found, program, root in zip(medians, programs, roots, strict=True):
            python = [Path(program).with_name("python"), "-c", _IN_PROCESS, more]
            found.append(json.loads(subprocess.check_output(python, cwd=root)))
    for number, name in enumerate(("create", "top 20")):
        ours, theirs = (min(turn[number] for turn in found) for found in medians)
        timing.report(f"{name} in process, {count:,} items, median", ours * 1000, "ms")
        timing.report("  over the release", ours / theirs, "x", 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", type=os.path.abspath, required=True)
    parser.add_argument("--items", type=int, default=100_000, help="a tenth of them are listed")
    parser.add_argument("--only", choices=("large", "lists"))
    given = parser.parse_args()
    programs = [timing.SCRIPTS / "byway", given.release]
    with timing.scratch() as folder:
        os.environ["BYWAY_QUEUE_MAX_PENDING"] = "10000000"
        if given.only != "large":
            lists(folder, programs, given.items // 10)
        if given.only != "lists":
            large(folder, programs, given.items)


if __name__ == "__main__":
    main()
