"""Accepting into a commit, a branch, a pull request or an issue."""

from collections.abc import Sequence
from dataclasses import replace

from msgspec import Struct

from byway.core.errors import InvalidInput
from byway.core.record import Destination, Suggestion
from byway.inbox.desk import Desk
from byway.inbox.publishing import publish as publishing
from byway.inbox.publishing.outgoing import OutgoingReport
from byway.inbox.publishing.proposal import propose
from byway.inbox.running.execute import Approval
from byway.web.api.running import followed
from byway.web.api.suggestions import Ids
from byway.web.call import Call
from byway.web.routing import Routes

routes = Routes()


class Proposal(Struct, forbid_unknown_fields=True):
    """`branch` names a new branch or a pull request's. By default it is made from the title.

    With `there`, a commit is made in the worktree where the items were filed.
    """

    ids: Ids
    to: Destination
    branch: str = ""
    there: bool = False


class Publication(Proposal):
    """`expect` is the preview's digest. `confirm` says that what it showed may be sent."""

    notes: str = ""
    expect: str | None = None
    confirm: bool = False


def desk_holding(call: Call, ids: Sequence[str]) -> Desk:
    desks = {call.view.holder(name).desk for name in ids}
    if len(desks) != 1:
        raise InvalidInput("These are not the items of one project.", "Choose those of one.")
    return desks.pop()


@routes.post("/api/publish/preview", spans=True, needs_checkout=True)
def preview_publish(call: Call, body: Proposal) -> OutgoingReport:
    """All that would be committed or sent. It changes nothing."""
    return propose(
        desk_holding(call, body.ids), body.ids, body.to, body.branch, body.there
    ).report()


@routes.post("/api/publish", spans=True, streams=True, needs_checkout=True)
def publish(call: Call, body: Publication) -> list[Suggestion]:
    """Accept into git or GitHub. If a hook or a push fails, the status is `failed`."""
    call = replace(call, desk=desk_holding(call, body.ids))
    approval = Approval(body.confirm, body.expect)
    return followed(
        call,
        body.ids[0],
        lambda listen: publishing.publish(
            call.desk,
            body.ids,
            body.to,
            approval,
            branch=body.branch,
            there=body.there,
            notes=body.notes,
            on_output=listen,
        ),
    )
