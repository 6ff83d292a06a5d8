"""The list of architecture decisions, and the page of each."""

import posixpath
import re
from functools import partial
from urllib.parse import quote

from markupsafe import Markup
from msgspec import Struct
from starlette.responses import Response

from byway.core.errors import Refused
from byway.core.record import Suggestion
from byway.decisions import card, engine, lookup, sensitivity, slugs, summary
from byway.decisions.answers import COVERS
from byway.decisions.files.folder import DecisionFolder
from byway.decisions.steps import LAST
from byway.documents.decision_files import FOLDER
from byway.documents.decision_records import Decision, read_decisions
from byway.documents.tree import FileTree
from byway.project.files import names_in
from byway.web import documents
from byway.web.call import Call
from byway.web.routing import Routes

routes = Routes()

# The page draws these parts of the summary as the matrix.
_DRAWN = ("Scores", "What would flip it")


_GROUPS = {
    "confirmed": "Confirmed",
    "draft": "Proposed",
    "deferred": "Deferred",
    "closed": "Ruled out",
    "superseded": "Superseded",
}
_PAPERS = {"evaluation": "Scores and evidence", "constraints": "Constraints", "log": "Log"}


class Search(Struct):
    q: str = ""


@routes.get("/decisions", needs_checkout=True)
def index(call: Call, query: Search) -> Response:
    decisions = read_decisions(call.desk.project.root)
    found = lookup.search(decisions, query.q) if query.q.strip() else decisions
    begun = DecisionFolder(call.desk).under_way()
    groups = {
        title: [
            each
            for each in found
            if each.standing == standing and (each.is_recorded or each.slug not in begun)
        ]
        for standing, title in _GROUPS.items()
    }
    return call.page(
        "decisions.html",
        search=query.q,
        under_way=[(each, _progress(call, each)) for each in found if each.slug in begun],
        groups={title: members for title, members in groups.items() if members},
        address=partial(_address, call),
    )


def _progress(call: Call, decision: Decision) -> tuple[str, str]:
    """The next step, and the recommendation or what is wrong."""
    try:
        case = engine.resume(call.desk, decision.slug)
    except Refused as error:
        return "repair", error.cause
    step, defence = engine.step_name(case), case.dossier.defence
    return (
        step,
        f"{case.dossier.defended}: {defence.summary}" if defence and step == LAST.name else "",
    )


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
    if record and all(slug not in (each.slug, each.papers) for each in decisions):
        worktree = record["metadata"].get("worktree")
        elsewhere = worktree if worktree != str(root) else None
        return call.page("decision_gone.html", slug=slug, record=record, elsewhere=elsewhere)
    abandoned = record and card.was_abandoned(call.desk, record)
    decision = slugs.find(decisions, slug)
    papers = _papers(FileTree(root), decision)
    targets = {each.path: _address(call, each.slug) for each in decisions}
    targets |= {path: f"#paper-{number}" for number, path in enumerate(papers)}

    def shown(path: str, text: str) -> Markup:
        return documents.rendered(text, posixpath.dirname(path), targets)

    return call.page(
        "decision_record.html",
        decision=decision,
        abandoned=abandoned,
        successor=next((each for each in decisions if each.slug == decision.superseded_by), None),
        address=partial(_address, call),
        record=shown(decision.path, "\n".join(decision.outline.lines)),
        papers=[(title, shown(path, text)) for path, (title, text) in papers.items()],
    )


def _papers(tree: FileTree, decision: Decision) -> dict[str, tuple[str, str]]:
    """By path, the title and text of the working papers of this version, and of earlier ones."""
    folder = f"{FOLDER}/{decision.papers or decision.slug}"
    text, titles = "\n".join(decision.outline.lines), {}
    for kind, title in _PAPERS.items():
        names = [n for n in names_in(tree.root / folder) if re.fullmatch(rf"{kind}(-v\d+)?\.md", n)]
        # Without a link, a paper may be that of the evaluation which replaced this record.
        unlinked = kind == "log" or (decision.in_own_folder and not decision.marked_unevaluated)
        linked = [name for name in names if f"{name})" in text]
        for name in linked or (names[-1:] if unlinked else []):
            titles[f"{folder}/{name}"] = title
    titles |= {path: f"Earlier version: {posixpath.basename(path)}" for path in decision.earlier}
    return {path: (title, tree.read(path) or "") for path, title in titles.items()}


def _address(call: Call, slug: str) -> str:
    return call.url(f"/decisions/{quote(slug, safe='')}")


def item_link(call: Call, record: Suggestion) -> tuple[str, str] | None:
    slug = dict(record["metadata"]).get("decision")
    if record["metadata"].get("detector") != card.SOURCE or not isinstance(slug, str):
        return None
    if not call.desk.has_checkout or card.PROPOSAL in record["metadata"]:
        return None
    return "Open the decision", _address(call, slug)
