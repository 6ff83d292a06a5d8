"""Read the new part of each log into a batch of rows. A large backlog is read on several cores."""

import os
import sys
import threading
import zlib
from collections import deque
from collections.abc import Iterator, Sequence

from msgspec import Struct, msgpack

from byway.hosts import history
from byway.hosts.logs.checkouts import absolute
from byway.hosts.logs.claude import ClaudeReader
from byway.hosts.logs.codex import CodexReader
from byway.hosts.logs.condense import Condenser, Progress, fingerprint
from byway.hosts.logs.events import Event, Step
from byway.hosts.logs.lines import LONGEST_LINE, read_lines
from byway.hosts.logs.listener import Listener, Place
from byway.hosts.logs.looks import only_looks
from byway.hosts.logs.relevance import could_run_in
from byway.hosts.logs.shell import split, unquote
from byway.hosts.logs.sources import HISTORY

LOG_BATCH = 32 * 1024 * 1024  # bytes read before the rows go to the store, which bounds memory
HISTORY_BATCH = 512 * 1024
_WORTH_A_WORKER = 16 * 1024 * 1024
_MOST_WORKERS = 3
_CHECKED_BYTES = 1024


class Job(Struct):
    """A file, and how far it has been read. `size` and `modified` are from before this reading."""

    path: str
    host: str
    size: int
    modified: int
    offset: int
    progress: Progress


class Batch(Struct):
    """What a job found, as rows for the store. Its job has moved on to the end of them."""

    job: Job
    finished: bool = True
    events: list[tuple[int, bytes]] = []
    responses: list[tuple[int, int, int, int, int, bool]] = []
    checksum: int = 0


def reader_for(host: str, place: Place, listener: Listener) -> ClaudeReader | CodexReader:
    return (CodexReader if host == "codex" else ClaudeReader)(place, listener)


def checksum_before(path: str, offset: int) -> int:
    """Tells a file that has grown from one that was rewritten."""
    with open(path, "rb") as file:
        head = file.read(min(offset, _CHECKED_BYTES))
        file.seek(max(offset - _CHECKED_BYTES, 0))
        return zlib.crc32(head + file.read(min(offset, _CHECKED_BYTES)))


def read_all(jobs: Sequence[Job]) -> Iterator[Batch]:
    """Batches in the order of the jobs, so that an original is stored before its fork."""
    for batch in _first_batches(jobs):
        while batch is not None:
            yield batch
            batch = None if batch.finished else read_batch(batch.job)


def _first_batches(jobs: Sequence[Job]) -> Iterator[Batch | None]:
    backlog = sum(job.size - job.offset for job in jobs)
    workers = min(_MOST_WORKERS, os.cpu_count() or 1, len(jobs), backlog // _WORTH_A_WORKER)
    # Forking is safe only on Linux, and only without other threads; spawning costs what it saves.
    if workers < 2 or sys.platform != "linux" or threading.active_count() > 1:
        yield from map(read_batch, jobs)
        return
    import multiprocessing
    from concurrent.futures import Future, ProcessPoolExecutor

    try:
        pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"))
    except (OSError, NotImplementedError):  # a sandbox without semaphores
        yield from map(read_batch, jobs)
        return
    running: deque[Future[Batch | None]] = deque()
    try:
        for job in jobs:
            running.append(pool.submit(read_batch, job))
            if len(running) > 8 * workers:
                yield running.popleft().result()
        yield from (future.result() for future in running)
    finally:
        pool.shutdown(cancel_futures=True)


def read_batch(job: Job) -> Batch | None:
    """None if the file has gone or cannot be read."""
    try:
        batch = _read_history(job) if job.host == HISTORY else _read_log(job)
        batch.checksum = checksum_before(job.path, job.offset)
    except OSError:
        return None
    return batch


def _read_log(job: Job) -> Batch:
    condenser = Condenser(job.progress)
    feed = reader_for(job.host, job.progress.place, condenser).feed
    batch, stop = Batch(job), job.offset + LOG_BATCH
    for line, end in read_lines(job.path, job.offset):
        try:
            feed(line)
        except ValueError:
            if not line.endswith(b"\n") and len(line) < LONGEST_LINE:
                break  # half written: the next scan starts here
        job.offset = end
        if end > stop:
            batch.finished = False
            break
    batch.events = [(key, msgpack.encode(event)) for key, event in condenser.events]
    batch.responses = [
        (fingerprint(key), used.input, used.output, used.cache_write, used.cache_read, in_main)
        for key, (used, in_main) in condenser.responses.items()
    ]
    return batch


def _read_history(job: Job) -> Batch:
    batch, stop = Batch(job), job.offset + HISTORY_BATCH
    for entry in history.read_entries(job.path, job.offset):
        if steps := _own_steps(entry.command, job.progress):
            event = Event("shell", entry.time, outcome="unknown", steps=steps)
            batch.events.append((fingerprint(f"{job.path}/{entry.start}"), msgpack.encode(event)))
        job.offset = entry.end
        if entry.end > stop:
            batch.finished = False
            break
    return batch


def _own_steps(command: str, progress: Progress) -> tuple[Step, ...]:
    """All commands of a history that was named; of one that was found, this project's."""
    checkouts, place = progress.checkouts, progress.place
    steps, folder = [], ""
    for step in split(command):
        if step.words[0] == "cd":
            target = unquote(step.words[-1]) if step.words[1:] else "~"
            if os.path.isdir(inside := absolute(target, checkouts.project)):
                folder = checkouts.relative(inside, "") or ""
            place.cwd = absolute(os.path.expanduser(target), place.cwd or checkouts.project)
            if not os.path.isdir(place.cwd):
                place.cwd = ""  # lost track, as happens with several terminals
        elif not only_looks(step.words):
            elsewhere = place.cwd and checkouts.root_of(place.cwd) is None
            if checkouts.foreign or (not elsewhere and could_run_in(checkouts.project, step)):
                steps.append(Step(step.words, step.variables, folder))
    return tuple(steps)
