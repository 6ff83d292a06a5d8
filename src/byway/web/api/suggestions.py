"""Filing, listing and reading suggestions."""

from typing import Annotated, Any, NotRequired, TypedDict

from msgspec import Meta, Struct

from byway.core.errors import InvalidInput
from byway.core.record import Draft, Filed, Labelled, Suggestion
from byway.inbox import lookup
from byway.inbox.desk import Desk
from byway.inbox.filing import prepare, submit
from byway.inbox.review import listing
from byway.inbox.review.filters import build_query, paths_from
from byway.inbox.review.overview import Found
from byway.inbox.running.preview import PreviewReport, preview
from byway.store.query import Query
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


class LeftOut(TypedDict):
    """A project that cannot be read now."""

    id: str
    name: str
    problem: str


class Listing(TypedDict):
    """One page, and how many items match in all."""

    items: list[Labelled]
    total: int
    left_out: NotRequired[list[LeftOut]]


class Question(Struct, forbid_unknown_fields=True):
    """`assumption` is what the asker proceeds on meanwhile."""

    question: str
    assumption: str = ""
    options: list[str] = []
    files: list[str] = []
    revises: str | None = None


class Shown(Struct, forbid_unknown_fields=True):
    ids: Ids


@routes.get("/api/suggestions", spans=True)
def list_suggestions(call: Call, query: Filters) -> Listing:
    """List suggestions, best first."""
    found, total = ranked_page(call, query)
    page: Listing = {"items": call.view.labelled(found), "total": total}
    return {**page, "left_out": left_out(call)} if call.view.merged else page


def ranked_page(call: Call, query: Filters) -> tuple[list[Found], int]:
    def narrow(desk: Desk, wanted: Query) -> Query:
        return wanted._replace(files=tuple(paths_from(desk.project, query.file)))

    wanted = build_query(
        status=query.status,
        priority=query.priority,
        type=query.type,
        agent=query.agent,
        text=query.q or query.search,
        limit=query.limit,
        offset=query.offset,
    )
    found = call.view.search(wanted, narrow)
    is_all = not query.offset and len(found) < query.limit
    return found, len(found) if is_all else call.view.count(wanted, narrow)


def left_out(call: Call) -> list[LeftOut]:
    return [{"id": it.id, "name": it.name, "problem": it.problem} for it in call.view.troubles]


@routes.post("/api/suggestions", files=True, takes=Draft | list[Draft])
def add(call: Call) -> Filed | list[Filed]:
    """File a suggestion, or a list of them: all or none."""
    given = call.json()
    if not isinstance(given, list):
        return submit.file(call.desk, [given])[0]
    if len(given) > MOST_AT_ONCE:
        raise InvalidInput(f"A list holds at most {MOST_AT_ONCE} items.", "Split it.")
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


@routes.post("/api/shown", spans=True)
def mark_shown(call: Call, body: Shown) -> dict[str, Any]:
    """Report that a person has seen these items, which starts their expiry clock."""
    call.view.each(lambda member: listing.mark_shown_by_id(member.desk, body.ids))
    return {}
