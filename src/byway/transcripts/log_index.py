"""What has been read from logs: batches go in, and each session's trail of events comes out."""

import os
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from byway.store.log_tables import LogTables

if TYPE_CHECKING:
    from byway.transcripts.events import Trail
    from byway.transcripts.reading import Batch

_SITTING_GAP = 30 * 60


class LogIndex(LogTables):
    """`warnings` is what the person should hear of this reading; `problems` is by file."""

    def __init__(self, path: Path | None, keep: bool) -> None:
        super().__init__(path, keep)
        self.warnings: list[str] = []
        self.problems: dict[str, str] = {}

    def add(self, batch: "Batch", state: bytes) -> None:
        job, place = batch.job, batch.job.progress.place
        values = {
            "host": job.host,
            "size": job.size if batch.finished else -1,
            "modified": job.modified,
            "position": job.offset,
            "checksum": batch.checksum,
            "progress": state,
            "session": place.session or os.fsencode(Path(job.path).stem).decode(errors="replace"),
            "branch": place.branch,
            "started": job.progress.started or None,
            "ended": place.time,
            "compactions": job.progress.compactions,
        }
        if job.progress.counts_only:
            self.note_only_counted(job.path)
        self.add_rows(job.path, batch.events, batch.responses, values)

    def trails(self) -> Iterator["Trail"]:
        """One session at a time, so that memory does not grow with the number of logs."""
        from msgspec import msgpack

        from byway.transcripts.events import Event, Trail
        from byway.transcripts.sources import SHELL_HISTORY

        decode = msgpack.Decoder(Event).decode
        for host, session, bodies in self.events_by_session():
            events = list(map(decode, bodies))
            starts = [0] if events else []
            if host == SHELL_HISTORY:
                gaps = (abs(after.time - before.time) for before, after in pairwise(events))
                starts += [number for number, gap in enumerate(gaps, 1) if gap > _SITTING_GAP]
            for start, end in pairwise([*starts, len(events)]):
                name = f"{session}@{events[start].time}" if start else session
                yield Trail(name, host, events[start:end])
