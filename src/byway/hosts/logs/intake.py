"""Decide what to read of each changed file, and store what comes back."""

import os
import time
from collections.abc import Callable
from itertools import chain

from msgspec import msgpack

from byway.hosts.logs.checkouts import Checkouts, absolute, belongs
from byway.hosts.logs.condense import Progress, fingerprint
from byway.hosts.logs.journal import Journal
from byway.hosts.logs.listener import Place
from byway.hosts.logs.reading import Job, checksum_before, read_all
from byway.hosts.logs.sources import HISTORY, Opening, Source, opening
from byway.project.project import Project

_COMMIT_EVERY = 1.0  # seconds; an interrupted first reading loses no more than this


def take_in(
    journal: Journal, project: Project, changed: list[Source], report: Callable[[str], None]
) -> None:
    with journal.transaction():
        jobs = _plan(journal, project, changed)
    batches, done = read_all(jobs), 0
    for first in batches:
        with journal.transaction():
            deadline = time.monotonic() + _COMMIT_EVERY
            for batch in chain([first], batches):
                journal.add(batch, msgpack.encode(batch.job.progress))
                done += batch.finished
                report(f"read {done:,} of {len(jobs):,} logs")
                if time.monotonic() > deadline:
                    break


def checkout_roots(project: Project) -> list[str]:
    return sorted({absolute(str(root), "") for root in project.worktrees()}, key=len, reverse=True)


def recognise(source: Source, roots: list[str]) -> tuple[Opening | None, bool]:
    """How a file begins, and whether it is this project's."""
    if source.is_history:
        return Opening(HISTORY, "", ""), True
    try:
        start = opening(source.path)
    except OSError:
        return None, False
    if start is None:
        return None, False
    return start, source.named or (bool(start.cwd) and belongs(start.cwd, roots))


def _plan(journal: Journal, project: Project, changed: list[Source]) -> list[Job]:
    roots, strangers = checkout_roots(project), journal.strangers()
    resumed, new = [], []
    for source in changed:
        digest = fingerprint("\n".join([source.path, *roots]))  # a new worktree may claim it
        if job := _resume(journal, source):
            job.progress.checkouts.project = str(project.root)
            resumed.append(job)
        elif source.named or digest not in strangers:
            start, ours = recognise(source, roots)
            if start and ours:
                new.append((start.timestamp, _begin(source, start, project, roots)))
            elif start and start.cwd:
                journal.add_stranger(digest)
    new.sort(key=lambda pair: (pair[0], pair[1].modified, pair[1].path))
    return resumed + [job for _, job in new]


def _resume(journal: Journal, source: Source) -> Job | None:
    if (bookmark := journal.bookmark(source.path)) is None:
        return None
    host, offset, checksum, state = bookmark
    try:
        if offset <= source.size and checksum_before(source.path, offset) == checksum:
            progress = msgpack.decode(state, type=Progress)
            return Job(source.path, host, source.size, source.modified, offset, progress)
    except OSError:
        return None
    journal.drop(source.path)
    return None


def _begin(source: Source, start: Opening, project: Project, roots: list[str]) -> Job:
    if start.cwd and not source.named:
        roots = [*roots, *_through_links(start.cwd, roots)]
    checkouts = Checkouts(str(project.root), sorted(roots, key=len, reverse=True), source.named)
    progress = Progress(checkouts, Place(cwd="" if source.is_history else start.cwd or roots[0]))
    return Job(source.path, start.host, source.size, source.modified, 0, progress)


def _through_links(cwd: str, roots: list[str]) -> list[str]:
    """The root as the log spells it, where the agent came in by a symbolic link."""
    folder = cwd
    while absolute(os.path.realpath(folder), "") not in roots:
        folder, name = os.path.split(folder)
        if not name:
            return []
    return [absolute(folder, "")]
