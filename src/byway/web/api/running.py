"""Accepting, and carrying out, stopping and undoing what was accepted."""

import threading
from collections.abc import Callable
from typing import TypeVar

from msgspec import Struct

from byway.building import do
from byway.core.record import Suggestion
from byway.inbox import lookup
from byway.inbox.delivery import audience
from byway.inbox.publishing import undo as undoing
from byway.inbox.running import execute as running
from byway.inbox.running import runs
from byway.inbox.running.safe_output import SafeStream
from byway.web.api.responses import Accepted, Bound, decided
from byway.web.call import Call
from byway.web.routing import ITEM, Routes
from byway.web.wording import terminal_text

T = TypeVar("T")
routes = Routes()
# For each item whose command this process is running, the event by which Ctrl-C stops it.
stops: dict[str, threading.Event] = {}


class Approval(Struct, forbid_unknown_fields=True):
    """`expect` is a preview's digest. `confirm` says that its warnings were seen.

    `there` runs it in the worktree where it was filed, with the digest in the preview's `there`.
    """

    expect: str | None = None
    confirm: bool = False
    there: bool = False


class Acceptance(Approval):
    """With `run` false, the decision is recorded and nothing is applied."""

    notes: str = ""
    run: bool = True


@routes.post(f"{ITEM}/accept", streams=True)
def accept(call: Call, item: str, body: Acceptance) -> Accepted:
    """Accept, and apply an edit or run a command. A run that fails has the status `failed`."""
    approval = running.Approval(body.confirm, body.expect)
    record = followed(
        call,
        item,
        lambda listen: running.accept(
            call.desk,
            item,
            approval,
            notes=body.notes,
            run=body.run,
            there=body.there,
            on_output=listen,
        ),
    )
    return {**decided(record), "taken_by": audience.build_offer(call.desk, record)}


@routes.post(f"{ITEM}/execute", streams=True, needs_checkout=True)
def execute(call: Call, item: str, body: Approval) -> Suggestion:
    """Run an accepted suggestion, or retry one that failed."""
    approval = running.Approval(body.confirm, body.expect)
    return followed(
        call,
        item,
        lambda listen: running.execute(call.desk, item, approval, listen, there=body.there),
    )


def followed(call: Call, item: str, run: Callable[[Callable[[str], None]], T]) -> T:
    identifier, event = lookup.find(call.desk, item)["suggestion_id"], threading.Event()
    stream = SafeStream()

    def listen(text: str) -> None:
        stops[identifier] = event  # only here, as a second attempt is refused before it runs
        if event.is_set():
            raise runs.Stopped
        if text:  # even with no whole line yet, as the page starts to follow at the first event
            call.report({"output": terminal_text(stream.take(text))})

    try:
        return run(listen)
    finally:
        if rest := stream.rest():
            call.report({"output": terminal_text(rest)})
        if stops.get(identifier) is event:
            del stops[identifier]


class Building(Bound):
    """With `land`, the change is also committed to the branch that it was built from."""

    land: bool = False


@routes.post(f"{ITEM}/build", needs_checkout=True)
def build(call: Call, item: str, body: Building) -> Suggestion:
    """Have an agent build it, in the background. The change comes back as its next version."""
    return do.start(call.desk, item, body.expect, land=body.land)


@routes.post(f"{ITEM}/stop", needs_checkout=True)
def stop(call: Call, item: str) -> dict[str, str]:
    """Ask its command or build to end, wherever it was started."""
    runs.stop(call.desk, item)
    return {}


@routes.post(f"{ITEM}/undo", needs_checkout=True)
def undo(call: Call, item: str, body: Bound) -> Suggestion:
    """Restore the files from before an applied edit, and take back its commit or branch."""
    return undoing.undo(call.desk, item, expect=body.expect)
