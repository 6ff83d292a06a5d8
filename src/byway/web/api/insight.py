"""Analytics, mutes, scanning and the scaffold's graph."""

from typing import Annotated, Any, TypedDict

from msgspec import Meta, Struct

from byway.core.record import Suggestion
from byway.core.text import one_line
from byway.detectors.graph import scaffold_graph
from byway.detectors.scan import Progress, scan
from byway.inbox.desk import Desk
from byway.inbox.memory import mutes
from byway.inbox.monitoring import analytics
from byway.web.api.suggestions import Ids
from byway.web.call import Call
from byway.web.routing import Routes

routes = Routes()


class Window(Struct):
    days: Annotated[int, Meta(ge=0, le=analytics.MOST_DAYS, description="0 is all time.")] = 0


class MuteTargets(Struct, forbid_unknown_fields=True):
    """Each target is a suggestion's id or a key."""

    targets: Ids


class NewMutes(MuteTargets):
    reason: str = ""


class ScanResult(TypedDict):
    """`failures` and `skipped` say why, for each detector that did not finish.

    `standing` counts the records by where they are, such as `snoozed`.
    """

    records: list[Suggestion]
    resolved: list[Suggestion]
    standing: dict[str, int]
    failures: dict[str, str]
    skipped: dict[str, str]


@routes.get("/api/analytics", spans=True)
def report(call: Call, query: Window) -> analytics.Report:
    """Get acceptance rates, response times and the trend."""
    return analytics.report(call.view, query.days or None)


@routes.get("/api/mutes")
def list_mutes(call: Call) -> list[mutes.Mute]:
    """List the muted keys, then the sources that no longer notify."""
    return mutes_of(call.desk)


def mutes_of(desk: Desk) -> list[mutes.Mute]:
    return [*mutes.listed(desk), *mutes.quiet_sources(desk)]


@routes.post("/api/mutes")
def mute(call: Call, body: NewMutes) -> list[mutes.Mute]:
    """Mute suggestions or keys."""
    return mutes.add(call.desk, body.targets, body.reason)


@routes.post("/api/mutes/lift")
def lift_mutes(call: Call, body: MuteTargets) -> list[mutes.Mute]:
    """Lift mutes. The items that they silenced come back."""
    return mutes.lift(call.desk, body.targets)


@routes.post("/api/scan", streams=True, needs_checkout=True)
def run_scan(call: Call) -> ScanResult:
    """Run every detector and file what they find."""

    def tell(progress: Progress) -> None:
        call.report({"progress": progress._replace(note=one_line(progress.note))._asdict()})

    found = scan(call.desk, progress=tell)
    return {
        "records": found.records,
        "resolved": found.resolved,
        "standing": dict(found.standing()),
        "failures": found.failures,
        "skipped": found.skipped,
    }


@routes.get("/api/graph", needs_checkout=True)
def graph(call: Call) -> dict[str, list[Any]]:
    """Get the scaffold's `nodes`, `edges`, `islands`, `dead_ends`, `cycles` and `dead_edges`."""
    return scaffold_graph(call.desk.project)
