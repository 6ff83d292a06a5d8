"""How an entry of the audit trail reads, in the terminal and on the page alike."""

from byway.core.record import AuditEntry

_REMARKS = ("reason", "notes", "answer", "error", "fields", "assigned_to")


def new_status(entry: AuditEntry) -> str:
    """The status that the entry moved its item to, or nothing."""
    moved = entry["action"] in ("status_change", "executed")
    return str(entry["details"].get("to") or "") if moved else ""


def channel(entry: AuditEntry) -> str:
    """For a decision that an agent's client relayed, words to follow the actor's name."""
    details = entry["details"]
    if "verified" not in details:
        return ""
    return f" through {details.get('host')}{'' if details['verified'] else ', unverified'}"


def remark(entry: AuditEntry) -> str:
    details = entry["details"]
    said = next((details[name] for name in _REMARKS if details.get(name)), "")
    return ", ".join(map(str, said)) if isinstance(said, list) else str(said)
