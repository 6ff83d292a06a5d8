"""What a reviewer and an author said over an item's versions."""

from typing import NamedTuple

from byway.core import trail
from byway.core.record import Suggestion

ASKED = "asked for a revision"


class Turn(NamedTuple):
    timestamp: str
    who: str
    did: str
    text: str


def turns(record: Suggestion) -> list[Turn]:
    """Oldest first. The record must have its audit trail."""
    found = []
    for entry in record.get("audit_trail", ()):
        details = entry["details"]
        if entry["action"] in ("revision_requested", "revised"):
            made = f"{'built' if 'build' in details else 'filed'} version {details.get('version')}"
            did = ASKED if entry["action"] == "revision_requested" else made
            found.append(Turn(entry["timestamp"], trail.who(entry), did, trail.remark(entry)))
    return found
