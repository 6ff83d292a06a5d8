"""How an entry of the audit trail reads, in the terminal and on the page alike."""

from collections.abc import Sequence

from byway.core.actors import USER
from byway.core.record import AuditEntry

_REMARKS = ("reason", "notes", "answer", "error", "fields", "assigned_to")
_REDECIDED = ("answered", "deferred_again", "muted")


def new_status(entry: AuditEntry) -> str:
    """The status that the entry moved its item to, or nothing."""
    moved = entry["action"] in ("status_change", "executed")
    return str(entry["details"].get("to") or "") if moved else ""


def what(entry: AuditEntry) -> str:
    """What happened, in words that "by" and the actor's name can follow."""
    if entry["action"] in ("repeat", "suppressed"):
        return "filed again"
    if entry["action"] == "revision_requested":
        return "sent back"
    return new_status(entry) or entry["action"].replace("_", " ")


def who(entry: AuditEntry) -> str:
    """Everyone at a terminal is `user`, so a team's store also records their login."""
    return str(entry["details"].get("login", USER)) if entry["actor"] == USER else entry["actor"]


def decider(entries: Sequence[AuditEntry]) -> str:
    """Who left the item as it now stands."""
    moves = [each for each in entries if "to" in each["details"] or each["action"] in _REDECIDED]
    return who(moves[-1]) if moves else ""


def channel(entry: AuditEntry) -> str:
    """For a decision that an agent's client relayed, words to follow the actor's name."""
    details = entry["details"]
    if "verified" not in details:
        return ""
    return f" through {details.get('host')}{'' if details['verified'] else ', unverified'}"


def remark(entry: AuditEntry) -> str:
    details = entry["details"]
    if entry["action"] == "suppressed":
        return f"Absorbed, because it was {details.get('because', 'rejected or muted')}."
    said = next((details[name] for name in _REMARKS if details.get(name)), "")
    return ", ".join(map(str, said)) if isinstance(said, list) else str(said)
