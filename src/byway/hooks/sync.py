"""The process that fills the outbox: `python -m byway.hooks.sync [--all]`."""

import contextlib
import sys
import traceback

from byway.core.actors import SYSTEM
from byway.core.errors import StoreUnavailable
from byway.hooks import freshness
from byway.hosts.events import ERROR_FILE
from byway.inbox.delivery import bell, dispatch
from byway.project.files import Busy, locked, write_atomic
from byway.project.project import Project
from byway.runtime import upkeep
from byway.runtime.desks import desk_for
from byway.store.local.outbox import DAMAGED, Outbox


def sync(project: Project, everything: bool = False) -> None:
    with (
        desk_for(project, SYSTEM) as desk,
        contextlib.closing(Outbox(project.home, patience=5)) as outbox,
    ):
        try:
            with contextlib.suppress(StoreUnavailable), desk.store.impatient(0.2):
                upkeep.replay_spool(desk)
            upkeep.make_known(desk)
            before = outbox.facts().get("cursor")
            dispatch.catch_up(desk, outbox)
            if everything and outbox.facts()["cursor"] != before:
                bell.ring(project.home)  # Another machine's change rang none here.
            if everything:
                dispatch.clear_backlog(desk, outbox)
        except DAMAGED:  # The store's driver turns its own into Byway's errors.
            outbox.discard()


def main(*flags: str) -> None:
    project = Project.find()
    try:
        if "--all" in flags:
            # One at a time, however long a server takes to answer. An outage is no fault of
            # the hook's, and the next sync makes up for it.
            with (
                contextlib.suppress(Busy, StoreUnavailable),
                locked(project.home / "sync.lock", timeout=0),
            ):
                sync(project, everything=True)
        else:
            sync(project)
            # The hook may have stopped waiting. Its pause would now only hold news back.
            (project.home / freshness.FAILED).unlink(missing_ok=True)
    except Exception:
        write_atomic(project.home / ERROR_FILE, traceback.format_exc())
        raise


if __name__ == "__main__":
    main(*sys.argv[1:])
