"""The scaffold's graph."""

from starlette.responses import Response

from byway.core import items
from byway.core.record import Suggestion
from byway.detectors.graph import scaffold_graph
from byway.documents.context_files import SCAFFOLD_FOLDERS
from byway.web import graph_layout
from byway.web.call import Call
from byway.web.routing import Routes

routes = Routes()


@routes.get("/graph", needs_checkout=True)
def graph(call: Call) -> Response:
    found = scaffold_graph(call.desk.project)
    return call.page(
        "graph.html",
        graph=found,
        drawing=graph_layout.draw(found) if found["nodes"] else None,
        width=graph_layout.NODE_WIDTH,
        height=graph_layout.NODE_HEIGHT,
    )


def item_link(call: Call, record: Suggestion) -> tuple[str, str] | None:
    for path in items.files(record) if call.desk.has_checkout else ():
        if path.endswith(".md") and not set(path.split("/")).isdisjoint(SCAFFOLD_FOLDERS):
            return "Show in graph", call.url("/graph", focus=path)
    return None
