"""Decide what to read of each changed file, and store what comes back."""

import os
import time
from collections import Counter
from collections.abc import Callable
from itertools import chain

from msgspec import msgpack

from byway.core.text import first_few, plural
from byway.hosts.jsonl import LONGEST_LINE
from byway.hosts.transcript import Place
from byway.project.project import Project
from byway.transcripts.checkouts import Checkouts, absolute
from byway.transcripts.condense import Progress, fingerprint
from byway.transcripts.log_index import LogIndex
from byway.transcripts.ownership import belongs, in_removed_worktrees, roots_of
from byway.transcripts.reading import Job, checksum_before, read_all
from byway.transcripts.shell_history import is_shell_history
from byway.transcripts.sources import SHELL_HISTORY, Opening, Source, opening

_COMMIT_EVERY = 1.0  # seconds; an interrupted first reading loses no more than this


def take_in(
    index: LogIndex,
    project: Project,
    changed: list[Source],
    report: Callable[[str], None],
    counts_only: bool,
) -> None:
    with index.transaction():
        jobs = _plan(index, project, changed, counts_only)
    batches, done, skipped = read_all(jobs), 0, Counter[str]()
    for first in batches:
        with index.transaction():
            deadline = time.monotonic() + _COMMIT_EVERY
            for batch in chain([first], batches):
                index.add(batch, _saved(batch.job.progress))
                done += batch.finished
                if batch.skipped:
                    skipped[os.path.basename(batch.job.path)] += batch.skipped
                if batch.problem:
                    index.problems[batch.job.path] = batch.problem
                report(f"read {done:,} of {len(jobs):,} logs")
                if time.monotonic() > deadline:
                    break
    if skipped:
        index.warnings.append(
            f"Skipped {plural(skipped.total(), 'line')} of {first_few(list(skipped), 3)}. A row "
            f"must be valid JSON of at most {LONGEST_LINE >> 20} MB, with plain numbers as counts."
        )


def _saved(progress: Progress) -> bytes:
    try:
        return msgpack.encode(progress)
    except UnicodeEncodeError:  # the project's path is not UTF-8, so a changed log is read anew
        return b""


def any_ours(project: Project, found: list[Source]) -> bool:
    roots, others = roots_of(project.worktrees()), []
    for start, ours in (_recognise(source, roots, {}) for source in found):
        if ours:
            return True
        others += [start] if start else []
    return bool(in_removed_worktrees(project, others))


def _recognise(
    source: Source, roots: list[str], problems: dict[str, str]
) -> tuple[Opening | None, bool]:
    """How a file begins, and whether it is this project's."""
    try:
        if source.is_shell_history:
            return Opening(SHELL_HISTORY, "", ""), is_shell_history(source.path)
        start = opening(source.path, source.host)
    except OSError as error:
        if source.named or source.is_shell_history:  # any other may be another project's
            problems[source.path] = error.strerror or str(error)
        return None, False
    if start is None:
        return None, False
    return start, source.named or (bool(start.cwd) and belongs(start.cwd, roots))


def _plan(index: LogIndex, project: Project, changed: list[Source], counts_only: bool) -> list[Job]:
    roots, strangers = roots_of(project.worktrees()), index.strangers()
    resumed, new, others = [], [], []
    for source in changed:
        digest = fingerprint("\0".join([source.path, *roots]))  # a new worktree may claim it
        earlier, has_only_grown = _earlier_job(index, project, source)
        if earlier and has_only_grown and (counts_only or not earlier.progress.counts_only):
            resumed.append(earlier)
        elif earlier or source.named or digest not in strangers:
            start, ours = _recognise(source, roots, index.problems)
            if start and (ours or earlier):
                job = _begin(source, start, project, roots)
                if earlier and not ours:  # its worktree has been removed since
                    job.progress.checkouts = earlier.progress.checkouts
                index.drop(source.path)
                new.append((start.timestamp, job))
            elif start and start.cwd:
                others.append((source, start, digest))
    removed = in_removed_worktrees(project, (start for _, start, _ in others))
    for source, start, digest in others:
        if start in removed:
            job = _begin(source, start, project, roots)
            job.progress.checkouts.foreign = True
            new.append((start.timestamp, job))
        else:
            index.add_stranger(digest)
    for _, job in new:
        job.progress.counts_only = counts_only
    new.sort(key=lambda pair: (pair[0], pair[1].modified, pair[1].path))
    return resumed + [job for _, job in new]


def _earlier_job(index: LogIndex, project: Project, source: Source) -> tuple[Job | None, bool]:
    """Where the last reading stopped, and whether the file is still the same up to there."""
    if (bookmark := index.bookmark(source.path)) is None or not bookmark[3]:
        return None, False
    host, offset, checksum, state = bookmark
    progress = msgpack.decode(state, type=Progress)
    progress.checkouts.project = str(project.root)
    job = Job(source.path, host, source.size, source.modified, offset, progress)
    try:
        return job, 0 < offset <= source.size and checksum_before(source.path, offset) == checksum
    except OSError:
        return job, False


def _begin(source: Source, start: Opening, project: Project, roots: list[str]) -> Job:
    if start.cwd and not source.named:
        roots = [*roots, *_through_links(start.cwd, roots)]
    checkouts = Checkouts(str(project.root), sorted(roots, key=len, reverse=True), source.named)
    cwd = "" if source.is_shell_history else start.cwd or roots[0]
    progress = Progress(checkouts, Place(start.session, cwd, agent=start.agent))
    return Job(source.path, start.host, source.size, source.modified, 0, progress)


def _through_links(cwd: str, roots: list[str]) -> list[str]:
    """The root as the log spells it, where the agent came in by a symbolic link."""
    folder = cwd
    while absolute(os.path.realpath(folder), "") not in roots:
        folder, name = os.path.split(folder)
        if not name:
            return []
    return [absolute(folder, "")]
