"""The page of one architecture decision."""

from urllib.parse import quote

from starlette.responses import Response

from byway.core.record import Suggestion
from byway.decisions import card, engine, sensitivity, slugs, summary
from byway.decisions.answers import COVERS
from byway.decisions.files.folder import DecisionFolder
from byway.decisions.steps import LAST
from byway.documents.decision_records import read_decisions
from byway.web.call import Call
from byway.web.routing import Routes

routes = Routes()

# The page draws these parts of the summary as the matrix.
_DRAWN = ("Scores", "What would flip it")


@routes.get("/decisions/{slug}", needs_checkout=True)
def show(call: Call, slug: str) -> Response:
    if slug not in DecisionFolder(call.desk).under_way():
        return _not_under_way(call, slug)
    case = engine.resume(call.desk, slug)
    step, matrix = engine.step_name(case), case.dossier.matrix()
    facts = summary.defence(case) if step == LAST.name else {}
    parts = [(title, lines) for title, lines in facts.items() if lines and title not in _DRAWN]
    return call.page(
        "decision.html",
        dossier=case.dossier,
        step=step,
        ready=step == LAST.name,
        matrix=matrix,
        flips=sensitivity.describe(matrix) if matrix.singles else [],
        covers=COVERS,
        parts=parts,
        rejection=card.rejection(case),
    )


def _not_under_way(call: Call, slug: str) -> Response:
    """A slug that a card links to is whole: it must not be taken for the start of another."""
    root, record = call.desk.project.root, card.latest(call.desk, slug)
    decisions = read_decisions(root)
    if record and all(each.slug != slug for each in decisions):
        worktree = record["metadata"].get("worktree")
        elsewhere = worktree if worktree != str(root) else None
        return call.page("decision_gone.html", slug=slug, record=record, elsewhere=elsewhere)
    abandoned = record and card.was_abandoned(call.desk, record)
    decision = slugs.find(decisions, slug)
    return call.page("decision_record.html", decision=decision, abandoned=abandoned)


def item_link(call: Call, record: Suggestion) -> tuple[str, str] | None:
    slug = dict(record["metadata"]).get("decision")
    if record["metadata"].get("detector") != card.SOURCE or not isinstance(slug, str):
        return None
    if not call.desk.has_checkout:
        return None
    return "Open the decision", call.url(f"/decisions/{quote(slug, safe='')}")
