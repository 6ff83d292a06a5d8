"""The work that a daemon would do, done by whichever call comes next.

Each job costs a look at a folder or an index when there is nothing to do, and one that cannot
get at the store waits for a later call.
"""

import contextlib
import os
from collections.abc import Iterator

from byway.core.errors import StoreUnavailable
from byway.inbox.desk import Desk
from byway.project import register
from byway.project.files import names_in
from byway.project.locate import STORE_WENT_BACK
from byway.project.options.notify import URLS
from byway.store.local import spool

_PATIENCE = 0.5
_QUICK_PATIENCE = 0.1


@contextlib.contextmanager
def around(desk: Desk, *, quick: bool = False) -> Iterator[Desk]:
    """Every door wraps a call in this. A filing asks for `quick`, since an agent is waiting."""
    if quick:
        _quick(desk)  # first: a backup that finds damage replaces the store, and all that is in it
        yield desk
        _quick(desk)  # the filing may have created the store
        make_known(desk)
        return
    had_store = desk.has_checkout and desk.store.exists()
    run(desk)
    try:
        yield desk
    finally:
        with contextlib.suppress(StoreUnavailable):
            _mirror_atoms(desk)
            if not had_store:
                make_known(desk)


def make_known(desk: Desk) -> None:
    """A project is on its user's list from when it has an inbox."""
    if desk.has_checkout and not desk.project.is_visited and desk.store.exists():
        register.remember(desk.project)


def run(desk: Desk) -> None:
    """All that is due. A door that keeps its desk open for long repeats it."""
    from byway.inbox.review import expiry

    make_known(desk)
    _resume_notifications(desk)
    with desk.store.impatient(_PATIENCE), contextlib.suppress(StoreUnavailable):
        _finish_long_writes(desk)
        replay_spool(desk)
        _recover_applied_edits(desk)
        _recover_crashes(desk)
        _recover_builds(desk)
        expiry.sweep(desk)
        _mirror_atoms(desk)
        desk.store.backup_daily(only_if_quick=desk.project.is_visited)


def _quick(desk: Desk) -> None:
    with (
        desk.store.hurried(),
        desk.store.impatient(_QUICK_PATIENCE),
        contextlib.suppress(StoreUnavailable, OSError),
    ):
        desk.store.backup_daily(only_if_quick=True)
        _recover_crashes(desk)


def replay_spool(desk: Desk) -> None:
    if desk.has_checkout and (waiting := spool.waiting(desk.project)):
        from byway.inbox.filing.replay import replay

        replay(desk, waiting)


def _finish_long_writes(desk: Desk) -> None:
    if names_in(desk.project.unfinished_folder) and not desk.project.is_foreign():
        from byway.inbox.admin.resume import finish_all

        finish_all(desk)


def _resume_notifications(desk: Desk) -> None:
    """A sandbox, or a restart, may have ended the process that was to send them."""
    if os.path.isdir(f"{desk.project.home}/notify") and not desk.project.is_foreign():
        from byway.inbox.delivery import unsent

        if desk.project.settings.get_or_default(URLS) and unsent.waiting(desk.project):
            unsent.start_sender(desk.project)


def _recover_applied_edits(desk: Desk) -> None:
    if os.path.isdir(f"{desk.project.home}/undo"):
        desk.store.last_change()  # opening a damaged store is what replaces it
    if os.path.exists(f"{desk.project.home}/{STORE_WENT_BACK}"):
        from byway.inbox.admin.applied_edits import recover

        recover(desk)


def _recover_crashes(desk: Desk) -> None:
    if names_in(desk.project.running_folder) and not desk.project.is_foreign():
        from byway.inbox.running.recovery import recover

        recover(desk)


def _recover_builds(desk: Desk) -> None:
    if names_in(desk.project.builds_folder) and not desk.project.is_foreign():
        from byway.building.places import recover

        recover(desk)


def _mirror_atoms(desk: Desk) -> None:
    home, root = desk.project.home, desk.project.root
    if os.path.exists(f"{home}/atoms.json") or os.path.isdir(f"{root}/brain/suggestions"):
        from byway.shortlist.atoms import mirror

        mirror.reconcile(desk)
