"""What would be committed or sent, for the dialog that asks first."""

from msgspec import Struct
from starlette.responses import Response

from byway.core.record import Destination
from byway.inbox.publishing import wording
from byway.inbox.publishing.proposal import propose
from byway.inbox.review.filters import split_list
from byway.web import diffs
from byway.web.api.publishing import desk_holding
from byway.web.call import Call
from byway.web.routing import Routes

routes = Routes()


class Choice(Struct):
    ids: str
    to: Destination
    branch: str = ""
    there: bool = False


@routes.get("/parts/outgoing", spans=True, needs_checkout=True)
def outgoing(call: Call, query: Choice) -> Response:
    ids = split_list(query.ids)
    out = propose(desk_holding(call, ids), ids, query.to, query.branch, query.there)
    commits = [
        (record["suggestion_id"], wording.message(record), diffs.planned(plan))
        for record, plan in zip(out.records, out.plans, strict=False)
    ]
    return call.page("outgoing.html", out=out, commits=commits)
