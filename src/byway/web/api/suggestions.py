"""Filing, listing and reading suggestions."""

from typing import Annotated, Any, TypedDict

from msgspec import Meta, Struct

from byway.core.errors import InvalidInput
from byway.core.record import Draft, Filed, Suggestion
from byway.inbox import lookup
from byway.inbox.filing import prepare, submit
from byway.inbox.review import listing
from byway.inbox.review.filters import build_query, paths_from
from byway.inbox.running.preview import PreviewReport, preview
from byway.web.call import Call
from byway.web.routing import ITEM, Routes

routes = Routes()
MOST_AT_ONCE = 500
Ids = Annotated[list[str], Meta(max_length=MOST_AT_ONCE)]


class Filters(Struct):
    status: Annotated[str, Meta(description="A comma list, `open` or `all`.")] = "pending"
    priority: str = ""
    type: str = ""
    agent: str = ""
    file: Annotated[str, Meta(description="A comma list of files or folders in the project.")] = ""
    q: Annotated[str, Meta(description="Words that must all occur.")] = ""
    search: Annotated[str, Meta(description="The same as `q`.")] = ""
    limit: Annotated[int, Meta(ge=1, le=MOST_AT_ONCE)] = 20
    offset: Annotated[int, Meta(ge=0, le=10**9)] = 0


class Listing(TypedDict):
    """One page, and how many items match in all."""

    items: list[Suggestion]
    total: int


class Question(Struct, forbid_unknown_fields=True):
    """`assumption` is what the asker proceeds on meanwhile."""

    question: str
    assumption: str = ""
    options: list[str] = []
    files: list[str] = []
    revises: str | None = None


class Shown(Struct, forbid_unknown_fields=True):
    ids: Ids


@routes.get("/api/suggestions")
def list_suggestions(call: Call, query: Filters) -> Listing:
    """List suggestions, best first."""
    wanted = build_query(
        status=query.status,
        priority=query.priority,
        type=query.type,
        agent=query.agent,
        files=paths_from(call.desk.project, query.file),
        text=query.q or query.search,
        limit=query.limit,
        offset=query.offset,
    )
    found = listing.search(call.desk, wanted)
    is_all = not query.offset and len(found) < query.limit
    return {"items": found, "total": len(found) if is_all else lookup.count(call.desk, wanted)}


@routes.post("/api/suggestions", files=True, takes=Draft | list[Draft])
def add(call: Call) -> Filed | list[Filed]:
    """File a suggestion, or a list of them: all or none."""
    given = call.json()
    if not isinstance(given, list):
        return submit.file(call.desk, [given])[0]
    if len(given) > MOST_AT_ONCE:
        raise InvalidInput(f"A list holds at most {MOST_AT_ONCE} suggestions.", "Split it.")
    return submit.file(call.desk, given)


@routes.post("/api/questions", files=True)
def ask(call: Call, body: Question) -> Filed:
    """Ask the person a question."""
    context = {"related_files": body.files} if body.files else {}
    draft = prepare.question_draft(body.question, body.assumption, body.options, context=context)
    return submit.file(call.desk, [draft | {"revises": body.revises}])[0]


@routes.get(ITEM)
def show(call: Call, item: str) -> Suggestion:
    """Get one suggestion with its audit trail."""
    return listing.get(call.desk, item)


@routes.get(f"{ITEM}/preview")
def show_preview(call: Call, item: str) -> PreviewReport:
    """See the diff or command that accepting would apply."""
    return preview(call.desk, lookup.find(call.desk, item)).report()


@routes.post("/api/shown")
def mark_shown(call: Call, body: Shown) -> dict[str, Any]:
    """Report that a person has seen these items, which starts their expiry clock."""
    listing.mark_shown_by_id(call.desk, body.ids)
    return {}
