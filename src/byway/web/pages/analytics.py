"""Charts of the analytics report, and what is muted."""

from starlette.responses import Response

from byway.inbox.monitoring import analytics
from byway.web.api.insight import Window, list_mutes, report
from byway.web.call import Call
from byway.web.routing import Routes

routes = Routes()


@routes.get("/analytics")
def charts(call: Call, query: Window) -> Response:
    return call.page("analytics.html", report=report(call, query), mutes=list_mutes(call))


@routes.get("/analytics.csv")
def spreadsheet(call: Call, query: Window) -> Response:
    headers = {"Content-Disposition": 'attachment; filename="byway-analytics.csv"'}
    return Response(analytics.as_csv(report(call, query)), headers=headers, media_type="text/csv")
