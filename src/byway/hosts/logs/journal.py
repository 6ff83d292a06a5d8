"""What has been read from logs: batches go in, and each session's trail of events comes out."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from byway.store.log_tables import LogTables

if TYPE_CHECKING:
    from byway.hosts.logs.events import Trail
    from byway.hosts.logs.reading import Batch

_SITTING_GAP = 30 * 60


class Journal(LogTables):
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
        self.add_rows(job.path, batch.events, batch.responses, values)

    def trails(self) -> Iterator["Trail"]:
        """One session at a time, so that memory does not grow with the number of logs."""
        from msgspec import msgpack

        from byway.hosts.logs.events import Event, Trail
        from byway.hosts.logs.sources import HISTORY

        decode = msgpack.Decoder(Event).decode
        for host, session, bodies in self.events_by_session():
            trail = Trail(session, host, [])
            for event in map(decode, bodies):
                last = trail.events[-1].time if trail.events else event.time
                if host == HISTORY and abs(event.time - last) > _SITTING_GAP:
                    yield trail
                    trail = Trail(f"{session}@{event.time}", host, [])
                trail.events.append(event)
            if trail.events:
                yield trail
