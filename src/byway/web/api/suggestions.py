"""Filing, listing and reading suggestions."""

from typing import Annotated, TypedDict

from msgspec import Meta, Struct

from byway.core.errors import InvalidInput
from byway.core.record import Draft, Filed, Suggestion
from byway.inbox import filing, intake, queries
from byway.inbox.preview import PreviewReport, preview
from byway.web.call import Call
from byway.web.routing import Routes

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


class Shown(Struct, forbid_unknown_fields=True):
    ids: Ids


@routes.get("/api/suggestions", query=Filters, returns=Listing)
def list_suggestions(call: Call) -> Listing:
    """List suggestions, best first."""
    return listing(call, call.query(Filters))


def listing(call: Call, filters: Filters) -> Listing:
    paths = [filters.file, *queries.split_list(filters.file)]  # A name may itself hold a comma.
    query = queries.build_query(
        status=filters.status,
        priority=filters.priority,
        type=filters.type,
        agent=filters.agent,
        files=sorted({intake.relative_path(call.desk.project, path) for path in paths if path}),
        text=filters.q or filters.search,
        limit=filters.limit,
        offset=filters.offset,
    )
    found = queries.search(call.desk, query)
    is_all = not filters.offset and len(found) < filters.limit
    return {"items": found, "total": len(found) if is_all else call.desk.store.count(query)}


@routes.post("/api/suggestions", body=Draft | list[Draft], returns=Filed | list[Filed])
def add(call: Call) -> Filed | list[Filed]:
    """File a suggestion, or a list of them: all or none."""
    given = call.json()
    if not isinstance(given, list):
        return filing.file(call.desk, [given])[0]
    if len(given) > MOST_AT_ONCE:
        raise InvalidInput(f"A list holds at most {MOST_AT_ONCE} suggestions.", "Split it.")
    return filing.file(call.desk, given)


@routes.post("/api/questions", body=Question, returns=Filed)
def ask(call: Call) -> Filed:
    """Ask the person a question."""
    asked = call.body(Question)
    context = {"related_files": asked.files} if asked.files else {}
    draft = intake.question_draft(asked.question, asked.assumption, asked.options, context=context)
    return filing.file(call.desk, [draft])[0]


@routes.get("/api/suggestions/{id}", returns=Suggestion)
def show(call: Call) -> Suggestion:
    """Get one suggestion with its audit trail."""
    return queries.get(call.desk, call.path("id"))


@routes.get("/api/suggestions/{id}/preview", returns=PreviewReport)
def show_preview(call: Call) -> PreviewReport:
    """See the diff or command that accepting would apply."""
    return preview(call.desk, queries.find(call.desk, call.path("id"))).report()


@routes.post("/api/shown", body=Shown, returns=dict)
def mark_shown(call: Call) -> dict[str, object]:
    """Report that a person has seen these items, which starts their expiry clock."""
    ids = [name for name in call.body(Shown).ids if name.isascii() and name.isprintable()]
    queries.mark_shown(call.desk, call.desk.store.get_many(ids))
    return {}
