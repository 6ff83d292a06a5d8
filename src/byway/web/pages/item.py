"""The open card: everything about one item, and what can be done with it."""

import json

from starlette.responses import Response

from byway.core import exchange, items, lifecycle, runs, trail
from byway.core.actors import SYSTEM, USER, Actor
from byway.core.record import Suggestion
from byway.core.text import plural
from byway.inbox import claims, lookup
from byway.inbox.delivery import audience
from byway.inbox.desk import Desk
from byway.inbox.memory import recall
from byway.inbox.review import differences, listing, modify, order
from byway.inbox.running.preview import Preview, preview
from byway.inbox.running.recovery import applied
from byway.inbox.staleness.origin import Origins
from byway.web import diffs
from byway.web.call import Call
from byway.web.cards import card_of, event_of
from byway.web.pages import decisions, graph
from byway.web.routing import Routes

routes = Routes()
_MOST_EVENTS = 100
_MOST_FOLDED = 100


@routes.get("/parts/items/{id}")
def open_card(call: Call, item: str) -> Response:
    desk = call.desk
    record = listing.get(desk, item)
    recalled = recall.about(desk, record)
    shown = (
        preview(desk, record) if record["status"] in lifecycle.RESOLVABLE else _past(desk, record)
    )
    decider = trail.decider(record["audit_trail"])
    origins = Origins(desk)
    project = call.caller.projects[call.project] if call.caller.sees_all else ""
    return call.page(
        "item.html",
        card=card_of(desk, record, recalled["similar"], origins)._replace(project=project),
        where_it_ran=origins.where_it_ran(record),
        shown=shown,
        may=_offered(desk.actor, record),
        by="" if decider in ("", USER, SYSTEM.name) else f" by {decider}",
        diff=_diff(shown),
        diff_there=_diff(shown.there) if shown.there and shown.differs_there else None,
        turns=exchange.turns(record),
        differences=differences.since_last_version(record),
        build_offer=audience.build_offer(desk, record),
        can_build=desk.has_checkout and desk.project.in_git,
        building=runs.building(record),
        built=runs.build_of(record),
        build_facts=runs.build_facts(record),
        build_progress=runs.progress,
        brief=_brief(record),
        places=items.places(record),
        without_line=items.without_line,
        standing=order.standing(desk, record),
        asker_words=order.ASKER,
        evidence=items.further_evidence(record),
        links=[link for page in (decisions, graph) if (link := page.item_link(call, record))],
        recalled=recalled,
        learned=recall.learned_sentences(recalled),
        events=[event_of(entry) for entry in record["audit_trail"][-_MOST_EVENTS:]],
        reopenable=(*lifecycle.REOPENABLE, "deferred"),
        revocable=_can_take_back(desk, record),
        repeats=modify.told_by_question(record),
        sent=runs.published(record),
        all_runs=runs.of(record),
        run_summary=runs.summary,
    )


@routes.get("/parts/items/{id}/output")
def output_so_far(call: Call, item: str) -> Response:
    run = lookup.find(call.desk, item).get("execution", {})
    step = runs.progress(run["build"]) if "build" in run else ""
    return call.page("item_output.html", run=run, step=step)


def _can_take_back(desk: Desk, record: Suggestion) -> bool:
    if record["status"] == "accepted":
        return not claims.ran_since_accepted(desk, record["suggestion_id"])
    return record["status"] == "completed" and items.is_question(record)


def _past(desk: Desk, record: Suggestion) -> Preview:
    effect = items.effect(record["action"])
    return Preview(record, effect, applied(desk, record), command=record["action"].get("command"))


def _diff(shown: Preview) -> diffs.Diff | None:
    if shown.plan:
        return diffs.planned(shown.plan)
    return diffs.proposed(shown.record["action"]) if shown.effect == "files" else None


def _brief(record: Suggestion) -> str:
    """What an agent would be told, without repeating the findings that the card lists."""
    task = record["action"].get("task_template", {})
    if list(task) != ["brief"]:
        return f"```\n{json.dumps(task, ensure_ascii=False, indent=2)}\n```" if task else ""
    evidence = f" {' '.join(record.get('rationale', {}).get('evidence', ()))} "
    lines = str(task["brief"]).split("\n")
    told = 0
    while lines and told < _MOST_FOLDED and _is_listed(lines[-1], evidence):
        lines.pop()
        told += 1
    return "\n".join([*lines, f"[{plural(told, 'finding')}, as on this card]"] if told else lines)


def _is_listed(line: str, evidence: str) -> bool:
    return line.startswith("- ") and f"{line[1:]} " in evidence


def _offered(actor: Actor, record: Suggestion) -> set[str]:
    """What the caller's role lets them do, by route, so that the page offers nothing else."""
    own = items.is_by(record, actor.name)
    undecided = record["status"] in lifecycle.UNDECIDED
    impartial = actor.is_person or not own
    edits = items.effect(record["action"]) == "files"
    rules = {
        "accept answer": actor.may_review and impartial,
        "execute undo stop": (actor.is_person or actor.is_executor) and impartial,
        "build land": actor.is_person and not items.is_question(record),
        "publish": actor.is_person,
        "revise reject defer": actor.may_review,
        "reopen": actor.may_review or (own and record["status"] == "withdrawn"),
        "modify": actor.may_review or (own and undecided),
        # On a shared server, an agent's word for an edit cannot be checked against the files.
        "done": actor.is_person or not (edits and actor.token),
    }
    return {verb for verbs, allowed in rules.items() if allowed for verb in verbs.split()}
