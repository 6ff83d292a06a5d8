"""Which checkout approved an item and which one runs it, where several share a store."""

import os

from byway.core import actors, runs
from byway.core.clock import parse_time, span_text, stamp
from byway.core.errors import Refused
from byway.core.record import AuditEntry, Status, Suggestion
from byway.inbox import ledger
from byway.inbox.desk import Desk
from byway.project.files import locked, write_atomic
from byway.project.options.execution import TIMEOUT
from byway.project.options.shortlist import BUILD_TIMEOUT
from byway.project.project import Project

_ID_FILE = "checkout"


def here(desk: Desk) -> str:
    return _checkout_id(desk.project) if desk.has_checkout else ""


def last_ran_elsewhere(desk: Desk, identifier: str) -> bool:
    started = _last_move(desk, identifier, "in-progress")
    return started is not None and started["details"].get("checkout", here(desk)) != here(desk)


def was_accepted_elsewhere(desk: Desk, record: Suggestion) -> bool:
    """Whoever accepted it did not see it against these files."""
    accepted = _last_move(desk, record["suggestion_id"], "accepted", decided=True)
    details = accepted["details"] if accepted else {}
    return "token" in details or details.get("checkout", here(desk)) != here(desk)


def ran_since_accepted(desk: Desk, identifier: str) -> bool:
    accepted = _last_move(desk, identifier, "accepted")
    details = accepted["details"] if accepted else {}
    return details.get("from") == "in-progress" and "build" not in details


def release(desk: Desk, record: Suggestion) -> None:
    """Give up on a run whose machine has gone. Only that machine could tell that it crashed."""
    identifier = record["suggestion_id"]
    actors.require_person(desk.actor, "give up on a run")
    started = _last_move(desk, identifier, "in-progress")
    began = parse_time(started["timestamp"] if started else record["updated_at"])
    limit = BUILD_TIMEOUT if runs.building(record) else TIMEOUT
    left = began + desk.project.settings.get(limit) - desk.now()
    if left > 0:
        raise Refused(
            f"{identifier} is running in another checkout.",
            f"Wait for it to finish. If that machine has gone, try again in {span_text(left)}.",
        )
    requeue(desk, record, "The run was given up. It may have run in part, in another checkout.")


def requeue(desk: Desk, record: Suggestion, reason: str, *, failed: bool = False) -> None:
    run = record.setdefault("execution", {})
    run["result"] = "failed" if failed else "cancelled"
    run.update({"error": reason, "completed_at": stamp(desk.now())})
    if runs.building(record):
        end_build(desk, record, runs.status_without(record), "build_ended", reason=reason)
    else:
        ledger.move(desk, record, "accepted", "requeue", reason=reason)


def end_build(desk: Desk, record: Suggestion, target: Status, action: str, **details: str) -> None:
    """A build carried out no action, so it is not the item's last run in that sense."""
    runs.set_aside(record)
    ledger.move(desk, record, target, "build", action, build=True, **details)


def _last_move(
    desk: Desk, identifier: str, target: Status, *, decided: bool = False
) -> AuditEntry | None:
    for entry in desk.store.trail(identifier)[::-1]:
        details = entry["details"]
        if details.get("to") == target and not (decided and details.get("from") == "in-progress"):
            return entry
    return None


def _checkout_id(project: Project) -> str:
    """Random, since host names change and paths repeat. Empty if it cannot be kept."""
    path = project.home / _ID_FILE
    try:
        if not path.exists():
            with locked(project.make_home() / f"{_ID_FILE}.lock"):
                if not path.exists():
                    write_atomic(path, os.urandom(6).hex())
        return path.read_text("ascii", "replace").strip()
    except OSError:
        return ""
