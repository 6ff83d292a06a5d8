"""`byway share`: lets a card that was made from one person's logs leave their machine."""

from byway.core import actors
from byway.core.errors import ContentChanged, Refused
from byway.core.record import Suggestion
from byway.inbox import ledger, lookup
from byway.inbox.desk import Desk
from byway.inbox.review import listing
from byway.store import erasure

# Earlier versions of the card, which may hold what its owner has since taken out.
_LEFT_BEHIND = ("was", "proposed")


def to_share(desk: Desk, reference: str) -> Suggestion:
    """The record and its history: all that would be sent."""
    actors.require_person(desk.actor, "share a private item")
    record = lookup.find(desk, reference)
    if not record["metadata"].get("private"):
        raise Refused(
            f"{record['suggestion_id']} is not private.", "Everyone who uses the store can see it."
        )
    trail = desk.store.trail(record["suggestion_id"])
    for entry in trail:
        entry["details"] = {k: v for k, v in entry["details"].items() if k not in _LEFT_BEHIND}
    return {**record, "audit_trail": trail}


def share(desk: Desk, shown: Suggestion) -> Suggestion:
    """The shared copy commits before the private one goes, so a crash loses nothing."""
    identifier, (shared, *private) = shown["suggestion_id"], desk.store.parts
    team = desk.on(shared)
    with team.transaction():
        record = to_share(desk, identifier)
        if record["updated_at"] != shown["updated_at"]:
            raise ContentChanged(f"{identifier} changed since it was shown.", "Share it again.")
        if not (private and shared.get(identifier)):
            for entry in record["audit_trail"] if private else ():
                shared.append(identifier, entry, imported=True)
            del record["metadata"]["private"]
            record["metadata"]["shared_by"] = shared.login or desk.actor.name
            ledger.write(team, record, "shared")
    for part in private:
        erasure.erase(part, [identifier])
    return listing.get(desk, identifier)
