"""Answers one event. Each part runs by itself, so that a fault in one silences no other."""

from byway.hooks import guard
from byway.hooks.visit import Visit, begin
from byway.hosts.events import CONTEXT_EVENTS, ERROR_FILE, STOP_EVENTS, Event, Reply

_EVENTS = (*CONTEXT_EVENTS, *STOP_EVENTS, "PreCompact", "SessionEnd", "FileChanged")
_DAY = 24 * 3600


def respond(event: Event) -> Reply:
    if event.name not in _EVENTS:
        return Reply()
    reply = guard.check(event)
    # What an unknown host does with a reply is unknown too, so messages wait for a known one.
    visit = begin(event) if event.host else None
    if visit is None or visit.is_in_a_build():
        return reply
    # The inbox comes last: what it returns counts as delivered.
    for part in (_daily_scan, _watchdog, _inbox):
        try:
            part(visit, reply)
        except Exception as error:
            _record(visit, error)
    return reply


def _daily_scan(visit: Visit, _: Reply) -> None:
    wanted = visit.event.name == "SessionStart" and visit.settings["scan.daily"]
    if wanted and visit.has_store() and not visit.happened_within("last-daily-scan", _DAY):
        from byway.project.background import start

        visit.note("last-daily-scan")
        start("byway", ["scan", "--json"], visit.location.root)


def _watchdog(visit: Visit, reply: Reply) -> None:
    from byway.watchdog.hook import Watchdog

    reply.add(Watchdog(visit.event, visit.location, visit.settings).respond())


def _inbox(visit: Visit, reply: Reply) -> None:
    if visit.event.name == "SessionStart" and (bell := visit.bell()):
        with open(bell, "ab"):
            reply.watch = bell
    if visit.has_store() and visit.event.name != "PreCompact":
        from byway.hooks.delivering import deliver

        reply.add(deliver(visit, call_goes_ahead=not (reply.deny or reply.ask)))


def _record(visit: Visit, error: Exception) -> None:
    """Keep the latest fault for `byway doctor`."""
    import contextlib
    import traceback

    with contextlib.suppress(OSError):
        visit.note(ERROR_FILE, "".join(traceback.format_exception(error)))
