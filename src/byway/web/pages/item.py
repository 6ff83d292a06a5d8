"""The open card: everything about one item, and what can be done with it."""

import functools
import json
from collections.abc import Callable

from starlette.responses import Response

from byway.core import items, lifecycle, priority
from byway.core.clock import parse_time
from byway.core.record import Suggestion
from byway.inbox import queries, recall
from byway.inbox.preview import Preview, preview
from byway.web import diffs
from byway.web.call import Call
from byway.web.cards import card_of, event_of
from byway.web.routing import Routes, modules_of

routes = Routes()
_MOST_EVENTS = 100
ItemLink = Callable[[Call, Suggestion], tuple[str, str] | None]


@routes.get("/parts/items/{id}")
def item(call: Call) -> Response:
    desk = call.desk
    record = queries.get(desk, call.path("id"))
    recalled = recall.about(desk, record)
    can_run = record["status"] in lifecycle.OPEN and record["status"] != "in-progress"
    shown = preview(desk, record) if can_run else _as_filed(record)
    return call.page(
        "item.html",
        card=card_of(desk, record, recalled["similar"]),
        shown=shown,
        diff=_diff(shown),
        brief=_brief(record),
        files=items.files(record),
        evidence=items.further_evidence(record),
        links=[link for make in _link_makers() if (link := make(call, record))],
        recalled=recalled,
        learned=recall.learned_sentences(recalled),
        factors=priority.factors_as_filed(record),
        urgency=priority.urgency(desk.now() - parse_time(record["created_at"])),
        events=[event_of(entry) for entry in record["audit_trail"][-_MOST_EVENTS:]],
        reopenable=(*lifecycle.REOPENABLE, "deferred"),
    )


def _as_filed(record: Suggestion) -> Preview:
    effect = items.effect(record["action"])
    return Preview(record, effect, command=record["action"].get("command"))


def _diff(shown: Preview) -> diffs.Diff | None:
    if shown.plan:
        return diffs.planned(shown.plan.diff())
    return diffs.proposed(shown.record["action"]) if shown.effect == "files" else None


def _brief(record: Suggestion) -> str:
    """What an agent would be told."""
    task = record["action"].get("task_template", {})
    if list(task) == ["brief"]:
        return str(task["brief"])
    return json.dumps(task, ensure_ascii=False, indent=2) if task else ""


@functools.cache
def _link_makers() -> list[ItemLink]:
    """A page module with an `item_link` function can put a link to itself on a card."""
    modules = modules_of("byway.web.pages")
    return [module.item_link for module in modules if hasattr(module, "item_link")]
