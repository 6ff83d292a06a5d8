"""Finishes an import or a batch that was cut off after a part of it had been saved."""

import contextlib
from pathlib import Path

from byway.core.errors import InvalidInput
from byway.inbox.admin import import_
from byway.inbox.desk import Desk
from byway.inbox.filing.replay import replay
from byway.store.local import notices, spool, unfinished


def finish_all(desk: Desk) -> None:
    abandoned = unfinished.abandoned(desk.project)
    # On a full disk, the command that makes room must still run.
    with contextlib.suppress(OSError), contextlib.closing(abandoned):
        for path in abandoned:
            if path.suffix == unfinished.BATCH:
                replay(desk, [path])
            elif desk.actor.is_person:
                notices.post(desk.project.store_folder, _finish_import(desk, path))


def _finish_import(desk: Desk, path: Path) -> str:
    try:
        import_.import_entries(desk, import_.entries_at(path), resumed=True)
    except InvalidInput as error:
        spool.set_aside(path)
        return f"An import was cut off, and cannot be finished. Run it again. {error.cause}"
    path.unlink()
    return "An import was cut off. It has now been finished."
