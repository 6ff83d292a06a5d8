"""Read the new part of each log into a batch of rows. A large backlog is read on several cores."""

import zlib
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, groupby

from msgspec import Struct, msgpack

from byway.hosts.jsonl import LONGEST_LINE
from byway.project import workers
from byway.transcripts import shell_history
from byway.transcripts.condense import Condenser, Progress, Response, Tally, fingerprint
from byway.transcripts.events import Event
from byway.transcripts.sources import SHELL_HISTORY, reader_of

LOG_BATCH = 32 * 1024 * 1024  # bytes read before the rows go to the store, which bounds memory
SHELL_HISTORY_BATCH = 512 * 1024
_WORTH_WORKERS = 32 * 1024 * 1024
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
    responses: list[Response] = []
    checksum: int = 0
    skipped: int = 0  # lines that could not be read
    problem: str = ""  # why the file could not be read to its end


def checksum_before(path: str, offset: int) -> int:
    """Tells a file that has grown from one that was rewritten."""
    if not offset:
        return 0
    with open(path, "rb") as file:
        head = file.read(min(offset, _CHECKED_BYTES))
        file.seek(max(offset - _CHECKED_BYTES, 0))
        return zlib.crc32(head + file.read(min(offset, _CHECKED_BYTES)))


def read_all(jobs: Sequence[Job]) -> Iterator[Batch]:
    """Batches in the order of the jobs, so that an original is stored before its fork."""
    for batch in _first_batches(jobs):
        yield batch
        while not batch.finished and not batch.problem:
            batch = read_batch(batch.job)
            yield batch


def _first_batches(jobs: Sequence[Job]) -> Iterator[Batch]:
    if sum(job.size - job.offset for job in jobs) < _WORTH_WORKERS:
        return map(read_batch, jobs)
    return chain.from_iterable(workers.in_order(_read_each, _shares(jobs), fewest=2))


def _shares(jobs: Sequence[Job]) -> Iterator[list[Job]]:
    """Several small files at a time, since each hand-over to a worker has its cost."""
    ends = accumulate(job.size - job.offset for job in jobs)
    for _, share in groupby(jobs, lambda job: next(ends) * 8 // _WORTH_WORKERS):
        yield list(share)


def _read_each(jobs: list[Job]) -> list[Batch]:
    return [read_batch(job) for job in jobs]


def read_batch(job: Job) -> Batch:
    """A file that could not be read to its end stays unfinished, so the next scan tries again."""
    batch = Batch(job)
    try:
        (_read_shell_history if job.host == SHELL_HISTORY else _read_log)(job, batch)
        batch.checksum = checksum_before(job.path, job.offset)
    except OSError as error:
        batch.finished, batch.problem = False, error.strerror or str(error)
    return batch


def _read_log(job: Job, batch: Batch) -> None:
    condenser = (Tally if job.progress.counts_only else Condenser)(job.progress)
    reader = reader_of(job.host)(job.progress.place, condenser)
    reader.counts_only = job.progress.counts_only
    stop = job.offset + LOG_BATCH
    try:
        for line, end in reader.rows(job.path, job.offset):
            try:
                reader.feed(line)
            except ValueError:
                if not line.endswith(b"\n") and len(line) < LONGEST_LINE:
                    break  # half written: the next scan starts here
                batch.skipped += not line.isspace()
            job.offset = end
            if end > stop:
                batch.finished = False
                break
    finally:
        batch.events = condenser.events
        batch.responses = list(condenser.responses.values())


def _read_shell_history(job: Job, batch: Batch) -> None:
    stop = job.offset + SHELL_HISTORY_BATCH
    for entry in shell_history.read_entries(job.path, job.offset):
        if steps := shell_history.own_steps(entry.command, job.progress):
            event = Event("shell", entry.time, outcome="unknown", steps=steps)
            batch.events.append((fingerprint(f"{job.path}/{entry.start}"), msgpack.encode(event)))
        job.offset = entry.end
        if entry.end > stop:
            batch.finished = False
            break
