"""The caller's projects, and what has changed in one. Pages poll this to stay live."""

import re
from typing import Annotated, NotRequired, TypedDict

from msgspec import Meta, Struct

from byway.core import news
from byway.core.errors import Refused
from byway.core.record import AuditEntry, ProjectLabel
from byway.inbox import lookup
from byway.inbox.delivery import notifications
from byway.inbox.review.overview import Member
from byway.runtime.projects import Projects
from byway.web.api.suggestions import Ids, LeftOut, left_out
from byway.web.call import Call
from byway.web.routing import Routes

routes = Routes()
_CURSOR = r"^([0-9a-f]{8}-[0-9]{1,15},?)*$"


class Since(Struct):
    after: Annotated[int, Meta(ge=0, le=2**53, description="The last `seq` you have.")] = 0
    cursor: Annotated[
        str, Meta(pattern=_CURSOR, description="For all projects: that of the last reply.")
    ] = ""
    notice: Annotated[bool, Meta(description="Add what a notification would say.")] = False


class Change(TypedDict):
    seq: int
    suggestion_id: str
    entry: AuditEntry
    project: NotRequired[ProjectLabel]


class Notice(TypedDict):
    title: str
    body: str


class Feed(TypedDict):
    """Up to 500 changes, oldest first. `last` is the newest `seq`; a restore can lower it.

    For all projects, there are up to 500 from each, `last` is the sum, and `cursor` is the place.
    """

    changes: list[Change]
    last: int
    cursor: NotRequired[str]
    left_out: NotRequired[list[LeftOut]]
    notice: NotRequired[Notice]


class ProjectName(TypedDict):
    id: str
    name: str
    root: NotRequired[str]


class Dropped(Struct, forbid_unknown_fields=True):
    projects: Ids


@routes.get("/api/changes", spans=True)
def changes(call: Call, query: Since) -> Feed:
    """Follow the audit trail of the whole project, or of all projects."""
    places = {key: int(seq) for key, seq in re.findall(r"(\w{8})-(\d+)", query.cursor)}
    feed: Feed = {"changes": [], "last": 0}
    worth_telling: list[news.News] = []

    def follow(member: Member) -> None:
        after = places.get(member.id, 0) if call.view.merged else query.after
        found, last = lookup.changes_after(member.counted, after)
        for seq, identifier, entry, _ in found:
            change: Change = {"seq": seq, "suggestion_id": identifier, "entry": entry}
            feed["changes"].append(
                {**change, "project": member.label} if call.view.merged else change
            )
        places[member.id] = found[-1].seq if found else last
        feed["last"] += last
        if query.notice:
            worth_telling.extend(notifications.among(member.counted, member.name, found))

    call.view.each(follow)
    if message := news.message(worth_telling):
        feed["notice"] = {"title": message[0], "body": message[1]}
    if not call.view.merged:
        return feed
    return {**feed, "cursor": cursor_of(places), "left_out": left_out(call)}


def cursor_of(places: dict[str, int]) -> str:
    return ",".join(f"{project}-{seq}" for project, seq in sorted(places.items()))


@routes.get("/api/projects", spans=True)
def projects(call: Call) -> list[ProjectName]:
    """List the projects that you may see."""
    if call.caller.sees_all:
        return [{"id": it.id, "name": it.name, "root": it.root} for it in _own(call).known()]
    return [{"id": key, "name": name} for key, name in call.caller.projects.items()]


@routes.post("/api/projects/drop", spans=True)
def drop_projects(call: Call, body: Dropped) -> list[ProjectName]:
    """Take projects off your list until they are used again. Their inboxes are kept."""
    dropped = _own(call).drop(call.caller.actor, body.projects)
    return [{"id": it.id, "name": it.name, "root": it.root} for it in dropped]


def _own(call: Call) -> Projects:
    found: Projects | None = call.request.app.state.site.projects
    if found is None:
        raise Refused("This server does not serve your list of projects.", "Use `byway projects`.")
    return found
