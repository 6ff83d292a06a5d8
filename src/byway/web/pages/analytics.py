"""Charts of the analytics report, and what is muted."""

from starlette.responses import Response

from byway.inbox.monitoring import analytics
from byway.web.api.insight import Window, mutes_of, report
from byway.web.call import Call
from byway.web.routing import Routes

routes = Routes()


@routes.get("/analytics", spans=True)
def charts(call: Call, query: Window) -> Response:
    found = report(call, query)
    muted = call.view.each(lambda it: [(it, mute) for mute in mutes_of(it.counted)])
    return call.page("analytics.html", report=found, mutes=[it for own in muted for it in own])


@routes.get("/analytics.csv", spans=True)
def spreadsheet(call: Call, query: Window) -> Response:
    headers = {"Content-Disposition": 'attachment; filename="byway-analytics.csv"'}
    return Response(analytics.as_csv(report(call, query)), headers=headers, media_type="text/csv")
