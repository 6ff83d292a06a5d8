"""The scaffold's graph."""

from msgspec import Struct
from starlette.responses import Response

from byway.core import items
from byway.core.record import Suggestion
from byway.detectors.graph import scaffold_graph
from byway.documents.context_files import SCAFFOLD_FOLDERS
from byway.inbox import lookup
from byway.web import graph_layout
from byway.web.call import Call
from byway.web.routing import Routes

routes = Routes()
# These are about a page that nothing leads to. Their fix edits another, which should.
_UNREACHED = ("GRAPH_ISLAND", "INDEX_MISSING_ENTRY")


class Marking(Struct):
    item: str = ""


@routes.get("/graph", needs_checkout=True)
def graph(call: Call, query: Marking) -> Response:
    found = scaffold_graph(call.desk.project)
    marked = _pages_of(lookup.find(call.desk, query.item)) if query.item else []
    return call.page(
        "graph.html",
        graph=found,
        drawing=graph_layout.draw(found) if found["nodes"] else None,
        marked=marked,
        absent=sorted(set(marked).difference(node["id"] for node in found["nodes"])),
        width=graph_layout.NODE_WIDTH,
        height=graph_layout.NODE_HEIGHT,
    )


def item_link(call: Call, record: Suggestion) -> tuple[str, str] | None:
    if call.desk.has_checkout and _pages_of(record):
        return "Show in graph", call.url("/graph", item=record["suggestion_id"])
    return None


def _pages_of(record: Suggestion) -> list[str]:
    paths = items.files(record)
    if record["metadata"].get("kind") in _UNREACHED:
        paths = [path for path in paths if path != record["action"].get("file_path")]
    return [
        path
        for path in paths
        if path.endswith(".md") and not set(path.split("/")).isdisjoint(SCAFFOLD_FOLDERS)
    ]
