"""The work that a daemon would do, done by whichever command comes next.

Each job costs a look at a folder or an index when there is nothing to do, and one that cannot
get at the store waits for a later command.
"""

import contextlib
import os
from collections.abc import Callable

from byway.core.errors import StoreUnavailable
from byway.inbox import expiry
from byway.inbox.desk import Desk
from byway.project.files import names_in
from byway.store import spool

_PATIENCE = 0.5
_REPLAYED_BY_A_FILING = 20  # the backlog of a long outage must not hold an agent up
RUNNING = "running"


def run(desk: Desk) -> None:
    jobs = (_replay_spool, _recover_crashes, expiry.sweep, _reconcile_atoms, _back_up)
    with desk.impatient(_PATIENCE):
        _run_jobs(desk, *jobs)


def before_filing(desk: Desk) -> None:
    """Only what must come first. If that finds the store locked, the filing will too."""
    _run_jobs(desk, _replay_oldest, _recover_crashes, stop_when_unavailable=True)


def after_decision(desk: Desk) -> None:
    _run_jobs(desk, _reconcile_atoms)


def _run_jobs(
    desk: Desk, *jobs: Callable[[Desk], object], stop_when_unavailable: bool = False
) -> None:
    if desk.store.in_upkeep or desk.store.uncommitted is not None:
        return
    if not desk.has_checkout:
        jobs = tuple(job for job in jobs if job in (expiry.sweep, _back_up))
    desk.store.in_upkeep = True
    ignored = () if stop_when_unavailable else (StoreUnavailable,)
    try:
        with contextlib.suppress(*ignored):
            for job in jobs:
                job(desk)
    finally:
        desk.store.in_upkeep = False


def _replay_oldest(desk: Desk) -> None:
    _replay_spool(desk, _REPLAYED_BY_A_FILING)


def _replay_spool(desk: Desk, limit: int | None = None) -> None:
    if waiting := spool.waiting(desk.project)[:limit]:
        from byway.inbox.replay import replay

        replay(desk, waiting)


def _recover_crashes(desk: Desk) -> None:
    if names_in(desk.project.home / RUNNING) and not desk.project.is_foreign():
        from byway.inbox.runs import recover

        recover(desk)


def _reconcile_atoms(desk: Desk) -> None:
    project = desk.project
    if os.path.exists(project.home / "atoms.json") or os.path.isdir(
        project.root / "brain/suggestions"
    ):
        from byway.inbox import atoms

        atoms.reconcile(desk)


def _back_up(desk: Desk) -> None:
    desk.store.driver.backup_daily(only_if_quick=False)
