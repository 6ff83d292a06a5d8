"""The inbox's part in an event: keep track of the agent, then hand over what waits."""

import os

from byway.hooks import alerts, file_items, freshness, messages, presence
from byway.hooks.visit import Visit
from byway.hosts.events import CONTEXT_EVENTS, STOP_EVENTS, Reply
from byway.store.local.outbox import DAMAGED, Locked, Outbox


def deliver(visit: Visit, call_goes_ahead: bool) -> Reply:
    event, reply = visit.event, Reply()
    is_compactor = event.name == "SubagentStop" and not (event.subagent_id and event.subagent_type)
    if is_compactor or not event.session_id:
        return reply
    outbox = Outbox(visit.home)
    try:
        _fill(reply, visit, outbox, call_goes_ahead)
    except DAMAGED:
        outbox.discard()
    except Locked:
        pass  # What was not taken waits for the next event.
    finally:
        outbox.close()
    return reply


def _fill(reply: Reply, visit: Visit, outbox: Outbox, call_goes_ahead: bool) -> None:
    event = visit.event
    if event.name == "FileChanged":
        is_rung = os.path.realpath(event.text("file_path")) == visit.bell()
        if is_rung and presence.is_idle(visit, outbox):
            freshness.ensure(visit, outbox)
            reply.wake = messages.take(visit, outbox)
        return
    presence.arrive(visit, outbox)
    if event.name == "SessionEnd":
        return
    freshness.ensure(visit, outbox)
    reply.notice = alerts.take(visit, outbox) if event.shows_notice else ""
    if not event.shows_context:
        return
    if event.name in CONTEXT_EVENTS and call_goes_ahead:
        reply.context = file_items.take(visit, outbox)
        reply.add(Reply(messages.take(visit, outbox)))
    elif event.name in STOP_EVENTS:
        reply.context = messages.take(visit, outbox)
        if reply.context:
            presence.carry_on(visit, outbox)
