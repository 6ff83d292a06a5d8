"""The caller's projects, and what has changed in one. Pages poll this to stay live."""

from typing import Annotated, TypedDict

from msgspec import Meta, Struct

from byway.core.record import AuditEntry
from byway.inbox import lookup
from byway.web.call import Call
from byway.web.routing import Routes

routes = Routes()


class Since(Struct):
    after: Annotated[int, Meta(ge=0, le=2**53, description="The last `seq` you have.")] = 0


class Change(TypedDict):
    seq: int
    suggestion_id: str
    entry: AuditEntry


class Feed(TypedDict):
    """Up to 500 changes, oldest first. `last` is the newest `seq`; a restore can lower it."""

    changes: list[Change]
    last: int


class ProjectName(TypedDict):
    id: str
    name: str


@routes.get("/api/changes")
def changes(call: Call, query: Since) -> Feed:
    """Follow the audit trail of the whole project."""
    found, last = lookup.changes_after(call.desk, query.after)
    return {
        "changes": [
            {"seq": change.seq, "suggestion_id": change.suggestion_id, "entry": change.entry}
            for change in found
        ],
        "last": last,
    }


@routes.get("/api/projects")
def projects(call: Call) -> list[ProjectName]:
    """List the projects that you may see."""
    return [{"id": key, "name": name} for key, name in call.caller.projects.items()]
