"""Charts of the analytics report, and what is muted."""

from typing import get_args

from starlette.responses import Response

from byway.inbox import analytics, mutes, trust
from byway.web.api.insight import Window, report
from byway.web.call import Call
from byway.web.routing import Routes

routes = Routes()


@routes.get("/analytics")
def charts(call: Call) -> Response:
    learned = trust.track_record(call.desk)
    return call.page(
        "analytics.html",
        report=report(call),
        days=call.query(Window).days,
        mutes=mutes.listed(call.desk),
        quiet=[(kind, name) for kind in get_args(trust.Kind) for name in learned.quiet_names(kind)],
    )


@routes.get("/analytics.csv")
def spreadsheet(call: Call) -> Response:
    headers = {"Content-Disposition": 'attachment; filename="byway-analytics.csv"'}
    return Response(analytics.as_csv(report(call)), headers=headers, media_type="text/csv")
