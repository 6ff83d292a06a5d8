"""The files that make a run survive a crash.

A run holds its item's lock, which the system frees if it dies, and keeps a marker in `running/`
from before the item leaves `accepted` until its result is stored. For an edit the marker is the
journal of the old bytes, and for a commit that of the branch and the index. A marker whose lock
is free was therefore left by a crash.
"""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from byway.actions import journal
from byway.actions.apply import apply, roll_back
from byway.actions.committing import attempt, scratch
from byway.actions.plan import Plan
from byway.actions.undo import plan_undo
from byway.core import runs
from byway.core.actors import SYSTEM
from byway.core.errors import BywayError, Refused
from byway.core.record import Suggestion
from byway.inbox import claims, event_log
from byway.inbox.desk import Desk
from byway.project.files import Busy, locked, names_in, sync_folder, write_atomic
from byway.project.options.execution import TIMEOUT
from byway.store.local import notices

Kind = Literal["apply", "undo", "command", "commit", "uncommit"]
_TRIAL = ".trial"


def undo_journal(desk: Desk, identifier: str) -> Path:
    return desk.project.home / "undo" / f"{identifier}.json"


def applied(desk: Desk, record: Suggestion) -> Plan | None:
    """The edit as it was made, while its undo record is kept. A delete has no other copy."""
    if record["status"] in ("completed", "undone") and desk.has_checkout:
        with contextlib.suppress(Refused):
            return journal.load(undo_journal(desk, record["suggestion_id"]))
    return None


def _lock(desk: Desk, identifier: str) -> Path:
    return desk.project.home / "locks" / f"{identifier}.lock"


@contextlib.contextmanager
def claim(desk: Desk, identifier: str, *, edits_files: bool) -> Iterator[None]:
    """Be the one process that runs this item. Edits also take turns, so each is checked alone."""
    if not desk.has_checkout:
        raise Refused(
            "The shared server edits no files and runs nothing.",
            "Do this with `byway` in a checkout of the project.",
        )
    with contextlib.ExitStack() as stack:
        try:
            desk.project.make_home()
            stack.enter_context(locked(_lock(desk, identifier), timeout=0.5))
        except Busy:
            raise Refused(f"{identifier} is already running.", "Wait for it to finish.") from None
        except OSError as error:
            raise _unwritable(desk, error) from None
        if edits_files:
            wait = desk.project.settings.get(TIMEOUT)
            stack.enter_context(locked(_lock(desk, "edits"), timeout=wait))
        for marker in desk.project.running_folder.glob(f"{identifier}.*"):
            settle(desk, marker)
        yield


@contextlib.contextmanager
def marked(desk: Desk, identifier: str, kind: Kind, plan: Plan | None = None) -> Iterator[Path]:
    """However the body ends, the files and the item agree afterwards."""
    marker = desk.project.running_folder / f"{identifier}.{kind}"
    try:
        if not marker.parent.is_dir():
            marker.parent.mkdir(exist_ok=True)
            sync_folder(desk.project.home)
        if plan is None:
            write_atomic(marker, b"")
        else:
            journal.save(plan, marker)
    except OSError as error:
        raise _unwritable(desk, error) from None
    try:
        yield marker
    finally:
        settle(desk, marker)


@contextlib.contextmanager
def trial_checkout(desk: Desk, commit: str) -> Iterator[scratch.Scratch]:
    """A worktree for a preview, which holds no item. Its marker is its own lock."""
    marker = desk.project.running_folder / f"{scratch.new_name()}{_TRIAL}"
    try:
        with locked(marker), scratch.checkout(desk.project.root, commit, marker.stem) as copy:
            yield copy
    finally:
        with contextlib.suppress(OSError):
            marker.unlink()


def _unwritable(desk: Desk, error: OSError) -> Refused:
    return Refused(
        f"Cannot keep recovery data in {desk.project.home}: {error.strerror}. Nothing was done.",
        "Check the folder's permissions and free space.",
    )


def unclaimed(desk: Desk, identifier: str) -> contextlib.AbstractContextManager[None]:
    """Hold the lock of an item that no process runs. Raises `Busy` if one does."""
    return locked(_lock(desk, identifier), timeout=0)


def recover(desk: Desk) -> None:
    folder = desk.project.running_folder
    for marker in folder.glob(f"*{_TRIAL}"):
        with contextlib.suppress(BywayError, OSError):
            with locked(marker, timeout=0):
                scratch.remove(desk.project.root, marker.stem)
            marker.unlink()
    for marker in (folder / name for name in names_in(folder) if name.startswith("sug-")):
        with contextlib.suppress(Busy, OSError), unclaimed(desk, marker.stem):
            if marker.exists() and (reason := settle(desk, marker)):
                record = desk.store.get(marker.stem)
                retry = f"To run it again: {runs.retry(record)}" if record else ""
                notices.post(desk.project.store_folder, f"{marker.stem}: {reason} {retry}")


def settle(desk: Desk, marker: Path) -> str | None:
    """Keep a finished run's undo data, or take back an edit and requeue its item, saying why."""
    identifier, kind = marker.stem, marker.suffix[1:]
    record = desk.store.get(identifier)
    # Another checkout may have won the item. Its run is not ours to finish or to take back.
    ours = record and not claims.last_ran_elsewhere(desk, identifier)
    status = record["status"] if record and ours else None
    if kind in ("commit", "uncommit"):
        done = "completed" if kind == "commit" else "undone"
        attempt.settle(marker, desk.project.worktrees(), keep=status == done)
        if marker.with_suffix(".apply").exists():
            status = None  # that marker requeues the item, once the files are back
    if kind == "apply" and status == "completed":
        undo_journal(desk, identifier).parent.mkdir(exist_ok=True)
        marker.replace(undo_journal(desk, identifier))
        return None
    if kind == "undo" and status == "undone":
        undo_journal(desk, identifier).unlink(missing_ok=True)
    elif (kind, status) in (("apply", "in-progress"), ("undo", "completed")):
        _restore_from(desk, marker)
    reason = _requeue(desk, identifier, kind) if status == "in-progress" else None
    marker.unlink(missing_ok=True)
    return reason


def _restore_from(desk: Desk, marker: Path) -> None:
    try:
        plan = journal.load(marker)
        if plan.root not in desk.project.worktrees():
            raise Refused(f"{plan.root} is not a worktree of this project.")
        restore(desk, plan)
    except BywayError as error:
        kept = marker.replace(desk.project.home / f"{marker.name}.unreadable")
        event_log.error(desk.project, "recovery_failed", reason=error.cause)
        notices.post(desk.project.store_folder, f"Check the files of {marker.stem}: see {kept}.")


def restore(desk: Desk, plan: Plan) -> list[str]:
    """Take an edit back. Returns the files that others have changed too much since."""
    stuck = []
    changed_since = roll_back(plan)
    for change in (change for change in plan.changes if change.path in changed_since):
        try:
            apply(plan_undo(Plan(plan.root, [change]), plan.root))
        except Refused:
            stuck.append(change.path)
            kept = desk.project.home / "rescued" / plan.digest()[:8] / change.path
            write_atomic(kept, change.before or b"", 0o600)
            notices.post(
                desk.project.store_folder,
                f"{change.path} changed while an edit to it was being taken back, so it was left "
                f"as it is. Its earlier content is in {kept}.",
            )
    return stuck


def _requeue(desk: Desk, identifier: str, kind: str) -> str:
    outcome = "The edit was taken back." if kind == "apply" else "It may have run in part."
    if kind == "command" and sys.platform == "win32":
        outcome = "It may have run in part, or still be running."
    with desk.transaction():
        record = desk.store.get(identifier)
        if record and (sent := record.get("execution", {}).get("published")):
            pushed = "The branch may be on the remote: a retry takes it up."
            outcome = pushed if sent.get("pushed") else "Nothing was committed."
        stopper = record and record.get("execution", {}).get("stopped_by")
        reason = f"The run was interrupted{f' by {stopper}' if stopper else ''}. {outcome}"
        if record and record["status"] == "in-progress":
            claims.requeue(desk.acting_as(SYSTEM), record, reason)
    return reason
