"""What a caller's role lets them do to an item, so that the page offers nothing else."""

from byway.core import items, lifecycle
from byway.core.actors import Actor
from byway.core.record import Suggestion


def offered(actor: Actor, record: Suggestion) -> set[str]:
    """By the names of the routes."""
    own = items.is_by(record, actor.name)
    undecided = record["status"] in lifecycle.UNDECIDED
    impartial = actor.is_person or not own
    edits = items.effect(record["action"]) == "files"
    rules = {
        "accept answer": actor.may_review and impartial,
        "execute undo stop": (actor.is_person or actor.is_executor) and impartial,
        "build land": actor.is_person and not items.is_question(record),
        "publish": actor.is_person,
        "revise reject defer": actor.may_review,
        "reopen": actor.may_review or (own and record["status"] == "withdrawn"),
        "modify": actor.may_review or (own and undecided),
        # On a shared server, an agent's word for an edit cannot be checked against the files.
        "done": actor.is_person or not (edits and actor.token),
    }
    return {verb for verbs, allowed in rules.items() if allowed for verb in verbs.split()}
