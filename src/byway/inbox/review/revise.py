"""Sends an item back to its author with a comment. That is no verdict on it."""

from byway.core import actors, lifecycle, runs
from byway.core.clock import stamp
from byway.core.errors import InvalidInput
from byway.core.record import Suggestion
from byway.inbox import ledger, lookup
from byway.inbox.desk import Desk
from byway.inbox.memory import mutes
from byway.inbox.review import respond


def request(desk: Desk, reference: str, comment: str, *, expect: str | None = None) -> Suggestion:
    """An acceptance or a snooze ends here. An earlier comment that is unanswered still stands."""
    if not (comment := comment.strip()):
        raise InvalidInput("The comment is empty.", "Say what the author should change.")
    with respond.changing(desk, reference, expect) as record:
        actors.require_reviewer(desk.actor, "send back")
        if record["status"] not in (*lifecycle.RESOLVABLE, "undone"):
            raise lifecycle.refusal(record, "revise")
        metadata = record["metadata"]
        earlier = [metadata["revision_request"]["text"]] if "revision_request" in metadata else []
        text = "\n".join([*earlier, comment]) if earlier != [comment] else comment
        respond.check_length(text)
        metadata["revision_request"] = {
            "text": text,
            "requested_by": desk.actor.name,
            "requested_at": stamp(desk.now()),
        }
        if altered := record.pop("user_response", {}).get("modified_action"):
            record["user_response"] = {"action_taken": "modified", "modified_action": altered}
        record.pop("expires_at", None)
        runs.set_aside(record)
        if "muted" in metadata:
            mutes.lift_for(desk, record)
        if record["status"] == "pending":
            ledger.write(desk, record, "revision_requested", notes=comment)
        else:
            ledger.move(desk, record, "pending", "revise", "revision_requested", notes=comment)
    return lookup.detailed(desk, record)
